"""Keyed records held in memory while they are few, and in nameless temporary files beyond that."""

import functools
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrclassify.frames import FrameFile
from mrclassify.records import record, size_of

MEMORY_BYTES = 96 << 20

Loader = Callable[[], Any]


@record
class Ranked:
    """A value with its place among those of one key."""

    rank: int
    value: Any


class Spool:
    """Threads may add at once. The files have no name, so even a killed process leaves nothing behind."""

    def __init__(self, pairs: Iterable[tuple[str, Any]] = (), memory_bytes: int = MEMORY_BYTES) -> None:
        self.size = 0
        self._memory_bytes = memory_bytes
        self._loaders: dict[str, list[tuple[int, Loader]]] = {}
        self._held: list[tuple[list[tuple[int, Loader]], int]] = []  # the places of the values in memory
        self._files: dict[int, FrameFile] = {}  # one a thread, since writes to one file take turns
        self._lock = threading.Lock()
        for key, value in pairs:
            self.add(key, value)

    def add(self, key: str, value: Any) -> None:
        with self._lock:
            self.size += size_of(value)
            loaders = self._loaders.setdefault(key, [])
            self._held.append((loaders, len(loaders)))
            loaders.append((value.rank if isinstance(value, Ranked) else 0, lambda: value))
            if self.size <= self._memory_bytes:
                return
            held, self._held = self._held, []
        for loaders, place in held:
            rank, load = loaders[place]
            loaders[place] = rank, self._write(load())

    def _write(self, value: Any) -> Loader:
        try:
            if (thread := threading.get_ident()) not in self._files:
                self._files[thread] = FrameFile(tempfile.TemporaryFile(prefix="mrclassify-"))  # noqa: SIM115
            return functools.partial(self._files[thread].read, self._files[thread].append(value))
        except OSError as error:
            place = f"scratch data in {tempfile.gettempdir()}"
            raise OSError(f"cannot write {place}: {error.strerror}. Make room, or set TMPDIR.") from error

    def keys(self) -> list[str]:
        return sorted(self._loaders)

    def values(self, key: str) -> Iterator[Any]:
        """As they came, but ``Ranked`` ones by rank."""
        return (load() for _, load in sorted(self._loaders.get(key, []), key=lambda loader: loader[0]))

    def pairs(self) -> Iterator[tuple[str, Any]]:
        """In order of key."""
        return ((key, value) for key in self.keys() for value in self.values(key))

    def batches(self) -> Iterator[Loader]:
        """A function for each value, which fetches it."""
        return (load for key in self.keys() for _, load in self._loaders[key])

    def __iter__(self) -> Iterator[Any]:
        return (load() for load in self.batches())

    def __len__(self) -> int:
        return sum(map(len, self._loaders.values()))
