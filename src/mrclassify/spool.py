"""Keyed records held in memory while they are few, and in a nameless temporary file beyond that."""

import functools
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrclassify.frames import FrameFile
from mrclassify.records import size_of

MEMORY_BYTES = 96 << 20


class Spool:
    """Threads may add at once. The file has no name, so even a killed process leaves nothing behind."""

    def __init__(self, pairs: Iterable[tuple[str, Any]] = (), memory_bytes: int = MEMORY_BYTES) -> None:
        self.size = 0
        self._memory_bytes = memory_bytes
        self._loaders: dict[str, list[Callable[[], Any]]] = {}
        self._file: FrameFile | None = None
        self._lock = threading.Lock()
        for key, value in pairs:
            self.add(key, value)

    def add(self, key: str, value: Any) -> None:
        with self._lock:
            self.size += size_of(value)
            if self.size > self._memory_bytes and self._file is None:
                self._file = FrameFile(tempfile.TemporaryFile(prefix="mrclassify-"))  # noqa: SIM115
                for loaders in self._loaders.values():
                    loaders[:] = [self._loader(load()) for load in loaders]
            self._loaders.setdefault(key, []).append(self._loader(value))

    def _loader(self, value: Any) -> Callable[[], Any]:
        if self._file is None:
            return lambda: value
        try:
            return functools.partial(self._file.read, self._file.append(value))
        except OSError as error:
            place = f"scratch data in {tempfile.gettempdir()}"
            raise OSError(f"cannot write {place}: {error.strerror}. Make room, or set TMPDIR.") from error

    def keys(self) -> list[str]:
        return sorted(self._loaders)

    def values(self, key: str) -> Iterator[Any]:
        return (load() for load in self._loaders.get(key, []))

    def pairs(self) -> Iterator[tuple[str, Any]]:
        """In order of key."""
        return ((key, value) for key in self.keys() for value in self.values(key))

    def batches(self) -> Iterator[Callable[[], Any]]:
        """A function for each value, which fetches it."""
        return (load for key in self.keys() for load in self._loaders[key])

    def __iter__(self) -> Iterator[Any]:
        return (load() for load in self.batches())

    def __len__(self) -> int:
        return sum(map(len, self._loaders.values()))
