"""Many strings in two arrays, so that blocks of them move without Python objects."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from mrclassify.arrays import Bytes, Int64s, join_offsets, offsets_of
from mrclassify.kernels import kernel
from mrclassify.records import record

A = TypeVar("A", bound=np.ndarray)


@record
class Strings:
    """String ``i`` is the valid UTF-8 in ``data[offsets[i]:offsets[i + 1]]``; offsets span all of data."""

    data: Bytes
    offsets: Int64s

    @staticmethod
    def of(strings: Iterable[str]) -> "Strings":
        encoded = [string.encode(errors="replace") for string in strings]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return Strings(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(lengths))

    @staticmethod
    def concatenate(parts: Sequence["Strings"]) -> "Strings":
        return Strings(
            np.concatenate([part.data for part in parts]), join_offsets([part.offsets for part in parts])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def tolist(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    def take(self, indices: Int64s) -> "Strings":
        offsets, data = take_runs(self.offsets, indices, self.data)
        return Strings(data, offsets)

    def slice(self, start: int, stop: int) -> "Strings":
        offsets = self.offsets[start : stop + 1]
        return Strings(self.data[offsets[0] : offsets[-1]], offsets - offsets[0])


def take_runs(offsets: Int64s, indices: Int64s, values: A) -> tuple[Int64s, A]:
    """Gather runs ``values[offsets[i]:offsets[i + 1]]`` for each index: their new offsets and values."""
    starts = offsets[indices]
    new_offsets = offsets_of(offsets[indices + 1] - starts)
    taken = np.empty_like(values, shape=(new_offsets[-1], *values.shape[1:]))
    # As bytes, so that one compiled kernel serves every type.
    width = values.itemsize * math.prod(values.shape[1:])
    _copy_runs(
        values.reshape(-1).view(np.uint8), starts, taken.reshape(-1).view(np.uint8), new_offsets, width
    )
    return new_offsets, taken


@kernel
def _copy_runs(source: Bytes, starts: Int64s, target: Bytes, offsets: Int64s, width: int) -> None:
    for run in range(len(starts)):
        read, write = np.uint64(starts[run] * width), np.uint64(offsets[run] * width)
        for step in range(np.uint64((offsets[run + 1] - offsets[run]) * width)):
            target[write + np.uint64(step)] = source[read + np.uint64(step)]
