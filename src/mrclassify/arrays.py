"""Names for the array types that records and kernels use, and helpers for ragged arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]


def offsets_of(lengths: NDArray[np.integer]) -> Int64s:
    """Where each of these runs starts when laid end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def join_offsets(parts: Sequence[Int64s]) -> Int64s:
    """The offsets of several ragged arrays laid end to end."""
    joined = np.zeros(sum(map(len, parts)) - len(parts) + 1, np.int64)
    start = 0
    for part in parts:
        np.add(part, joined[start], out=joined[start : start + len(part)])
        start += len(part) - 1
    return joined
