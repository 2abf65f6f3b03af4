"""A job's output as a folder of part files."""

import contextlib
import functools
import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from mrclassify import wire
from mrclassify.errors import JobError
from mrclassify.runners.paths import is_uri
from mrclassify.runners.store import SUCCESS, Store

PART_BYTES = 256 << 20


class Folder:
    def __init__(self, store: Store, path: str, size: int) -> None:
        self.store, self.path, self.size = store, path, size

    def pairs(self) -> Iterator[tuple[str, Any]]:
        return map(self._read, self.store.lines(self.path))

    def batches(self) -> Iterator[Callable[[], Any]]:
        """As the default runner takes its input."""
        return (functools.partial(self._value, line) for line in self.store.lines(self.path))

    def _value(self, line: bytes) -> Any:
        return self._read(line)[1]

    def _read(self, line: bytes) -> tuple[str, Any]:
        with contextlib.suppress(ValueError):
            key, value = wire.read_line(line)
            if key is not None:
                return key, value
        raise JobError(f"{self.path} is not what the job wrote there. Remove it, and run again.")


@contextlib.contextmanager
def new_folder(store: Store, path: str, mark: bool = True) -> Iterator[Path]:
    """Yield a local folder to fill, which then becomes ``path``, and last of all its ``mark`` of success."""
    beside = None if is_uri(path) else Path(path).parent
    with tempfile.TemporaryDirectory(prefix="_mrclassify-", dir=beside) as scratch:
        (local := Path(scratch, "parts")).mkdir()
        yield local
        store.put(local, path)
        if mark:
            (empty := Path(scratch, SUCCESS)).touch()
            store.put(empty, f"{path}/{SUCCESS}")


def write_parts(folder: Path, lines: Iterable[bytes]) -> None:
    """There is always a first part, even if it is empty."""
    remaining = iter(lines)
    for number in itertools.count():
        with open(folder / f"part-{number:05}", "wb") as part:
            for line in remaining:
                part.write(line + b"\n")
                if part.tell() >= PART_BYTES:
                    break
            else:
                return
