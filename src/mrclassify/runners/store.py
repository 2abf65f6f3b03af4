"""A place that holds files, and the one on this machine."""

import abc
import contextlib
import io
import os
import shutil
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from mrclassify.inputs.source import RemoteFile
from mrclassify.runners.paths import hidden_beside

SUCCESS = "_SUCCESS"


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
        """Fetch what ``replace_file`` wrote."""
        with self.open(path) as stream, open(local, "wb") as copy:
            shutil.copyfileobj(stream, copy)

    @abc.abstractmethod
    def open(self, path: str) -> BinaryIO: ...

    @abc.abstractmethod
    def put(self, local: Path, path: str) -> None:
        """Hand over a file, of which readers never see a part, or a flat folder, to a new name."""

    def replace_file(self, local: Path, path: str) -> None:
        """Whenever this stops, ``get`` finds the old file or the new one."""
        self.put(local, path)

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
        self._swap(draft, folder, hidden_beside(folder))

    def _swap(self, draft: str, path: str, aside: str) -> None:
        """What is at ``path`` moves aside, and goes only once the draft has its name."""
        try:
            with contextlib.suppress(FileNotFoundError):
                self.rename(path, aside)
            self.rename(draft, path)
        except BaseException:
            with contextlib.suppress(OSError):
                if not self.list(path):
                    self.rename(aside, path)
            raise
        self.remove(aside)


class Disk(RenamingStore):
    def list(self, path: str) -> Sequence[RemoteFile]:
        names = []
        for folder, inner, plain in os.walk(path):  # a link counts as a file, wherever it leads
            links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
            names += [os.path.join(folder, name) for name in plain + links]
        files = []
        for name in [path] if os.path.isfile(path) else sorted(names):
            with contextlib.suppress(FileNotFoundError):  # another run may be clearing up
                files.append(RemoteFile(name, (status := os.lstat(name)).st_size, status.st_mtime_ns))
        return files

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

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
