"""A place that holds files, and the one on this machine."""

import abc
import contextlib
import io
import os
import re
import secrets
import shutil
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from mrclassify.inputs.source import RemoteFile

SUCCESS = "_SUCCESS"


def is_uri(path: str) -> bool:
    return "://" in path


def literal(path: str) -> str:
    """The Hadoop pattern that matches only this path. Outside braces, a comma would part two paths."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path).replace(",", r"{\,}")


def hidden_beside(path: str) -> str:
    """A new name in the same folder, which Hadoop and Hive pass over."""
    return f"{path.rpartition('/')[0]}/_mrclassify-{secrets.token_hex(6)}"


def stream_of(chunks: Generator[bytes, None, None]) -> BinaryIO:
    return io.BufferedReader(_Chunks(chunks), 1 << 20)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Generator[bytes, None, None]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size

    def close(self) -> None:
        self._chunks.close()
        super().close()


class Store(abc.ABC):
    """Paths are absolute, with no slash at the end. A failure is an ``OSError``."""

    @abc.abstractmethod
    def list(self, path: str) -> Sequence[RemoteFile]:
        """Every file at or under a path, in order of name; none if nothing is there."""

    def matching(self, pattern: str) -> Sequence[RemoteFile]:
        """As ``list``, for a user's input, which may be a glob."""
        return self.list(pattern)

    def is_folder(self, path: str) -> bool:
        return any(file.uri != path for file in self.list(path))

    def get(self, path: str, local: Path) -> None:
        with self.open(path) as stream, open(local, "wb") as copy:
            shutil.copyfileobj(stream, copy)

    @abc.abstractmethod
    def open(self, path: str) -> BinaryIO: ...

    @abc.abstractmethod
    def put(self, local: Path, path: str) -> None:
        """Hand over a file, of which readers never see a part; or a flat folder, to a new name."""

    @abc.abstractmethod
    def remove(self, *paths: str) -> None:
        """With all that is under them. A missing one is no error."""

    @abc.abstractmethod
    def replace_folder(self, draft: str, folder: str) -> None:
        """If this fails, the old folder is as it was."""

    def lines(self, folder: str) -> Iterator[bytes]:
        """Of a job's part files."""
        for file in self.list(folder):
            if file.uri.rpartition("/")[2].startswith("part-"):
                with self.open(file.uri) as stream:
                    yield from stream


class RenamingStore(Store):
    @abc.abstractmethod
    def rename(self, path: str, new_path: str) -> None: ...

    def replace_folder(self, draft: str, folder: str) -> None:
        """The old folder goes only once the new one has its name."""
        old, moved = hidden_beside(folder), False
        try:
            with contextlib.suppress(FileNotFoundError):
                self.rename(folder, old)
                moved = True
            self.rename(draft, folder)
        except BaseException:
            with contextlib.suppress(OSError):
                if not self.list(folder):
                    self.rename(old, folder)
            raise
        if moved:
            self.remove(old)


class Disk(RenamingStore):
    def list(self, path: str) -> Sequence[RemoteFile]:
        names = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
        files = []
        for name in [path] if os.path.isfile(path) else sorted(names):
            with contextlib.suppress(FileNotFoundError):  # another run may be clearing up
                files.append(RemoteFile(name, (status := os.stat(name)).st_size, status.st_mtime_ns))
        return files

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def put(self, local: Path, path: str) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        draft = hidden_beside(path)
        try:
            os.replace(shutil.move(local, draft), path)
        finally:
            self.remove(draft)

    def remove(self, *paths: str) -> None:
        for path in paths:
            if os.path.isdir(path):
                shutil.rmtree(path)
            else:
                Path(path).unlink(missing_ok=True)

    def rename(self, path: str, new_path: str) -> None:
        os.rename(path, new_path)
