"""Finding input files, here or on a cluster, and reading them as UTF-8."""

import bz2
import codecs
import contextlib
import functools
import glob
import hashlib
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple, Protocol, cast

from isal import igzip, isal_zlib

from mrclassify.errors import InputError

_COMPRESSED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": igzip.open, b"\xfd7zXZ\x00": lzma.open}
_COMPRESSED |= {b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)}
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, isal_zlib.error, lzma.LZMAError)

# Bytes that an encoding rejects travel on as invalid UTF-8, so that one check finds their rows.
codecs.register_error("mrclassify.mark", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


class RemoteFile(NamedTuple):
    uri: str
    size: int
    modified: float | str  # anything that changes when the file does


class RemoteFiles(Protocol):
    """A store such as HDFS or S3."""

    def list(self, uri: str) -> Iterable[RemoteFile]:
        """Every file at or under a URI or glob, at any depth, hidden ones too; none if nothing is there."""

    def open(self, uri: str) -> BinaryIO:
        """A file's stored bytes. It need not be seekable, and may be closed before its end."""


@dataclass(frozen=True)
class InputFile:
    name: str  # for messages
    relative: str  # its path under the folder that was given; "" if it was named itself
    size: int
    stamp: float | str
    open_stored: Callable[[], BinaryIO]
    remote: bool = False

    @property
    def extension(self) -> str:
        return os.path.splitext(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower()))[1]

    @property
    def hidden(self) -> bool:
        parts = self.relative.split("/")
        junk = parts[-1].lower() in ("thumbs.db", "desktop.ini") or parts[-1].endswith("_$folder$")
        return junk or any(part.startswith((".", "~$", "__MACOSX")) for part in parts)

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file's bytes, decompressed."""
        try:
            with self.open_stored() as stored:
                start = stored.read(10)
                if stored.seekable() and not self.remote:
                    stored.seek(0)
                    stream = stored
                else:
                    stream = io.BufferedReader(_Rejoined(start, stored))
                opener = next((_COMPRESSED[magic] for magic in _COMPRESSED if start.startswith(magic)), None)
                yield opener(stream) if opener else stream
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"{self.name}: cannot be read: {error.strerror}.") from None
            raise InputError(f"{self.name}: is cut short or damaged ({error}). Copy it again.") from None

    @contextlib.contextmanager
    def open_text(self, encoding: str, errors: str) -> Iterator[Callable[[int], bytes]]:
        """A function that reads about so many more bytes, as UTF-8, and nothing only at the end."""
        with self.open() as stream:
            if is_utf8(encoding):
                yield stream.read
                return
            decoder = codecs.getincrementaldecoder(encoding)(
                "mrclassify.mark" if errors == "strict" else errors
            )

            def read(size: int) -> bytes:
                while True:
                    stored = stream.read(size)
                    try:
                        text = decoder.decode(stored, final=not stored)
                    except UnicodeError as error:
                        raise InputError(
                            f"{self.name}: is not {encoding} ({error}). Correct --encoding."
                        ) from None
                    if text or not stored:
                        return text.encode(errors="surrogateescape")

            yield read

    @contextlib.contextmanager
    def open_seekable(self) -> Iterator[BinaryIO]:
        with self.open_stored() as stored, seekable(stored) as stream:
            yield stream


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._start = self._start[: len(buffer)], self._start[len(buffer) :]
        data = data or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextlib.contextmanager
def seekable(stream: BinaryIO) -> Iterator[BinaryIO]:
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def find_files(name: str, remote: RemoteFiles | None) -> list[list[InputFile]]:
    """For each file or folder that an INPUT names, its files in name order."""
    if name == "-":
        return [[_spooled("standard input", sys.stdin.buffer)]]
    if re.match(r"[a-z][a-z0-9]+://", name):
        return [_remote_files(name, remote)]
    paths = [name] if os.path.exists(name) else sorted(glob.glob(os.path.expanduser(name), recursive=True))
    if not paths:
        raise InputError(f"{name}: no such file or folder. Check the path.")
    if paths != [name]:  # a pattern also catches _SUCCESS, and with ** both a folder and its files
        paths = [path for path in paths if not os.path.basename(path).startswith("_")]
        paths = [path for path in paths if "**" not in name or not os.path.isdir(path)]
    try:
        return [list(_walk(path, "", ())) for path in paths]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from None


def _walk(path: str, relative: str, above: tuple[str, ...]) -> Iterator[InputFile]:
    if os.path.isdir(path):
        real = os.path.realpath(path)
        for name in sorted(os.listdir(path)) if real not in above else ():
            inner = f"{relative}/{name}" if relative else name
            if name.startswith("."):  # counted, but never opened
                yield InputFile(os.path.join(path, name), inner, 0, 0, _opener(os.devnull))
            else:
                yield from _walk(os.path.join(path, name), inner, (*above, real))
    elif relative or os.path.isfile(path):
        status = os.stat(path)
        yield InputFile(path, relative, status.st_size, status.st_mtime_ns, _opener(path))
    else:
        with open(path, "rb") as pipe:
            yield _spooled(path, pipe)


def _opener(path: str) -> Callable[[], BinaryIO]:
    return lambda: open(path, "rb")


def _spooled(name: str, stream: BinaryIO) -> InputFile:
    """A copy of a stream that can be read only once. It is removed with the last reference to it."""
    with tempfile.NamedTemporaryFile(prefix="mrclassify-", delete=False) as copy:
        opener = _opener(copy.name)
        weakref.finalize(opener, os.unlink, copy.name)
        digest = hashlib.sha256()
        while block := stream.read(1 << 20):
            digest.update(block)
            copy.write(block)
        return InputFile(name, "", copy.tell(), digest.hexdigest(), opener)


def _remote_files(uri: str, remote: RemoteFiles | None) -> list[InputFile]:
    if remote is None:
        raise InputError(f"{uri}: this command reads local files only. Copy the input here.")
    # A store may answer with its host's name filled in, so only paths are compared.
    depth = len(uri.rstrip("/").split("/")[3:]) - glob.has_magic(uri.rstrip("/").rsplit("/", 1)[-1])
    files = [
        InputFile(
            name,
            "/".join(name.split("/")[3 + depth :]),
            size,
            stamp,
            functools.partial(remote.open, name),
            True,
        )
        for name, size, stamp in sorted(remote.list(uri))
    ]
    if not files:
        raise InputError(f"{uri}: no such file or folder. Check the path.")
    return files
