"""The one line format between tasks: ``key TAB base64(record)``, all ASCII.

Hadoop ends a line at CR or LF, splits at the first TAB and may append another; Spark re-encodes
text. None of that can touch such a line.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pybase64

from mrclassify import records
from mrclassify.errors import InputError

_PREFIX = b"mrc1:"
_START = re.compile(rb"([\w.-]{1,64})\t" + _PREFIX)


def write_line(key: str, value: Any) -> bytes:
    """Encode a pair, without a line end. Keys are short runs of letters, digits, ``.``, ``-`` and ``_``."""
    return b"".join((key.encode(), b"\t", _PREFIX, pybase64.b64encode(b"".join(records.encode(value)))))


def read_line(line: bytes) -> tuple[str | None, Any]:
    """Decode a pair. Any other line is a user's raw record, and comes back as ``(None, line)``."""
    start = _START.match(line)
    if start is None:
        return None, line
    payload = memoryview(line.rstrip())[start.end() :]
    return start[1].decode(), records.decode(pybase64.b64decode_as_bytearray(payload, validate=True))


def write_file(path: str | Path, values: Iterable[Any]) -> None:
    with open(path, "wb") as stream:
        stream.writelines(write_line("side", value) + b"\n" for value in values)


def read_file(path: str | Path) -> list[Any]:
    """The records of a file of wire lines, such as a job's output."""
    with open(path, "rb") as stream:
        pairs = [read_line(line) for line in stream]
    if any(key is None for key, _ in pairs):
        raise InputError(f"{path} is not the output of an mrclassify job; give the file that the job wrote.")
    return [value for _, value in pairs]
