"""Input that can be read only once, such as standard input, as a file that can be read many times."""

import hashlib
import io
import tempfile
import threading
import weakref
from typing import Any, BinaryIO, cast

from mrclassify.inputs.streams import InputFile


def copy_of(name: str, stream: BinaryIO) -> InputFile:
    """The copy has no name, so even a killed process leaves nothing behind."""
    copy, lock, digest = tempfile.TemporaryFile(prefix="mrclassify-"), threading.Lock(), hashlib.sha256()  # noqa: SIM115

    def opener() -> BinaryIO:
        return cast(BinaryIO, _Reader(copy, lock))

    weakref.finalize(opener, copy.close)
    while block := stream.read(1 << 20):
        digest.update(block)
        copy.write(block)
    copy.flush()
    return InputFile(name, "", copy.tell(), digest.hexdigest(), opener)


class _Reader(io.RawIOBase):
    """Keeps its own position in a shared file."""

    def __init__(self, file: Any, lock: threading.Lock) -> None:
        self._file, self._lock, self._position = file, lock, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._lock:
            self._file.seek(self._position)
            count = self._file.readinto(buffer)
        self._position += count
        return count
