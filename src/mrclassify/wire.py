"""The one line format between tasks: ``key TAB base64(record)``, all ASCII.

Hadoop ends a line at CR or LF, splits at the first TAB and may append another; Spark re-encodes
text. None of that can touch such a line.
"""

import re
from typing import Any

import pybase64

from mrclassify import records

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
