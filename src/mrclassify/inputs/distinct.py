"""The distinct values among many cells, so that Python looks at each only once."""

import numpy as np

from mrclassify.arrays import Bytes, Int32s, Int64s
from mrclassify.kernels import kernel


def distinct(data: Bytes, bounds: Int64s) -> tuple[list[str], Int32s]:
    """The distinct cells among these (start, end) pairs, and which of them each pair holds."""
    bounds = bounds.copy()
    slots = np.zeros(2 << len(bounds).bit_length(), np.int32)
    codes = np.empty(len(bounds), np.int32)
    firsts = bounds[: _number(data, bounds, slots, codes)]
    view = data.data
    return [str(view[start:end], "utf-8", "replace") for start, end in firsts.tolist()], codes


@kernel
def _number(data: Bytes, bounds: Int64s, slots: Int32s, codes: Int32s) -> int:
    """Give each cell its code, and move the first cell of each code to the front of ``bounds``."""
    count = 0
    for cell in range(len(bounds)):
        start, end = bounds[cell, 0], bounds[cell, 1]
        mixed = 0
        for at in range(start, end):
            mixed = (mixed + data[np.uint64(at)] + 1) * 0x2545F4914F6CDD1D
        slot = (mixed >> 32) & (len(slots) - 1)
        while slots[slot]:
            other, length = bounds[slots[slot] - 1, 0], end - start
            if bounds[slots[slot] - 1, 1] - other == length:
                while length and data[np.uint64(start + length - 1)] == data[np.uint64(other + length - 1)]:
                    length -= 1
                if length == 0:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == 0:
            bounds[count, 0], bounds[count, 1] = start, end
            count += 1
            slots[slot] = count
        codes[cell] = slots[slot] - 1
    return count
