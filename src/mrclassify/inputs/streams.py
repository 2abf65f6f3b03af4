"""An input file, here or on a cluster, as a stream of bytes."""

import bz2
import codecs
import contextlib
import io
import lzma
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple, Protocol, cast

from isal import igzip, isal_zlib

from mrclassify.errors import InputError

_COMPRESSED = re.compile(rb"\x1f\x8b|\xfd7zXZ\x00|BZh[1-9](1AY&SY|\x17rE8P\x90)")
_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f": igzip.open, b"\xfd": lzma.open, b"B": bz2.open}
_HADOOP_CODECS: dict[str, type] = {".gz": igzip.IGzipFile, ".bz2": bz2.BZ2File}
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


class InputFile(NamedTuple):
    name: str
    relative: str  # its path under the folder that was given; "" if it was named itself
    size: int
    stamp: float | str
    opener: Callable[[], BinaryIO] | None = None  # unless the name is a local path
    remote: bool = False
    hidden: bool = False  # counted, but never opened

    @property
    def extension(self) -> str:
        return os.path.splitext(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower()))[1]

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file's bytes, decompressed."""
        try:
            with self.opener() if self.opener else open(self.name, "rb") as stored:
                stream = io.BufferedReader(cast(io.RawIOBase, stored))
                packing = _COMPRESSED.match(stream.peek(10))
                yield _OPENERS[packing[0][:1]](stream) if packing else stream
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"{self.name}: cannot be read: {error.strerror}.") from None
            raise InputError(f"{self.name}: is cut short or damaged ({error}). Copy it again.") from None

    def read(self, limit: int) -> bytes:
        """The file's first bytes, decompressed, with as few system calls as a small file allows."""
        if self.opener is None and self.size < limit:
            with contextlib.suppress(OSError), io.FileIO(self.name) as raw:
                stored = raw.read(self.size + 1)
                if len(stored) == self.size and not _COMPRESSED.match(stored):
                    return stored
        with self.open() as stream:
            return stream.read(limit)

    def start(self, size: int) -> tuple[bytes, bool]:
        """The first bytes, and whether Hadoop, which goes by the name, would decompress them alike."""
        with self.open() as stream:
            named = _HADOOP_CODECS.get(os.path.splitext(self.name)[1], io.BufferedReader)
            return stream.read(size), isinstance(stream, named)

    @contextlib.contextmanager
    def open_text(self, encoding: str, errors: str) -> Iterator[Callable[[int], bytes]]:
        """A function that reads about so many more bytes, as UTF-8, and nothing only at the end."""
        with self.open() as stream:
            if is_utf8(encoding):
                yield stream.read
                return
            text = io.TextIOWrapper(stream, encoding, "mrclassify.mark" if errors == "strict" else errors, "")
            try:
                yield lambda size: text.read(size).encode(errors="surrogateescape")
            except UnicodeError as error:
                raise InputError(f"{self.name}: is not {encoding} ({error}). Correct --encoding.") from None

    @contextlib.contextmanager
    def open_seekable(self) -> Iterator[BinaryIO]:
        with self.open() as stream:
            if isinstance(stream, io.BufferedReader) and stream.seekable():  # a decompressor seeks slowly
                yield stream
                return
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                yield copy


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
