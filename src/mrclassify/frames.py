"""Records in a binary file, each behind its length and checksum."""

import struct
import threading
from typing import Any, BinaryIO

import numpy as np
from isal import isal_zlib

from mrclassify import records

_HEADER = struct.Struct("<QI")


class DamagedFrameError(OSError):
    pass


def write_frame(stream: BinaryIO, value: Any) -> None:
    pieces = list(records.encode(value))
    checksum = 0
    for piece in pieces:
        checksum = isal_zlib.crc32(piece, checksum)
    stream.write(_HEADER.pack(sum(map(len, pieces)), checksum))
    stream.writelines(pieces)


class FrameFile:
    """An open file of frames that threads may share. It closes when the last reference goes."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._lock = threading.Lock()

    def __del__(self) -> None:
        # Nothing will read what a failed flush (a full disk) leaves behind.
        self._file.raw.close()  # type: ignore[attr-defined]

    def append(self, value: Any) -> int:
        """Write a frame and return its position."""
        with self._lock:
            position = self._file.seek(0, 2)
            write_frame(self._file, value)
            self._file.flush()
        return position

    def read(self, position: int) -> Any:
        with self._lock:
            length, checksum = self._read_header(position)
            payload = np.empty(length, np.uint8)
            self._file.readinto(payload)  # type: ignore[attr-defined]
        if isal_zlib.crc32(payload.data) != checksum:
            raise DamagedFrameError("a checksum does not match")
        return records.decode(payload)

    def positions(self, start: int, count: int) -> list[int]:
        """Where each of ``count`` frames starts, the first being at ``start``."""
        found = []
        with self._lock:
            for _ in range(count):
                found.append(start)
                start += _HEADER.size + self._read_header(start)[0]
        return found

    def _read_header(self, position: int) -> tuple[int, int]:
        available = self._file.seek(0, 2) - position - _HEADER.size
        self._file.seek(position)
        if available >= 0:
            length, checksum = _HEADER.unpack(self._file.read(_HEADER.size))
            if 0 < length <= available:
                return length, checksum
        raise DamagedFrameError("it ends too early")
