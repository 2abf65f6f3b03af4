"""Finding the entry of a term and a class in a sparse table, in one step.

The cells of the dense table are numbered ``term * classes + class``. For every 32 of them, one integer holds
a bit for each cell that has an entry, and above those bits the number of entries before them.
"""

import numpy as np

from mrclassify.arrays import Int32s, Int64s
from mrclassify.intrinsics import choose, count_ones
from mrclassify.kernels import kernel, subkernel


def index_entries(offsets: Int64s, class_ids: Int32s, classes: int) -> Int64s:
    index = np.zeros((len(offsets) - 1) * classes // 32 + 1, np.int64)
    _mark(offsets, class_ids, classes, index)
    return index


@subkernel
def find_entry(index: Int64s, cell: int) -> int:
    """-1 if the cell has none."""
    word, bit = index[np.uint64(cell >> 5)], 1 << (cell & 31)
    return choose(word & bit != 0, (word >> 32) + count_ones(word & bit - 1), -1)


@kernel
def _mark(offsets: Int64s, class_ids: Int32s, classes: int, index: Int64s) -> None:
    term = 0
    for entry in range(len(class_ids)):
        term += entry == offsets[term + 1]  # every term has an entry
        cell = term * classes + class_ids[entry]
        word = index[np.uint64(cell >> 5)]
        index[np.uint64(cell >> 5)] = choose(word != 0, word, entry << 32) | 1 << (cell & 31)
