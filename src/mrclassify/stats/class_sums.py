"""Each class's sum of each term's weights, as 64-bit fixed point: exact in any order."""

from collections.abc import Iterator, Sequence

import numpy as np

from mrclassify.arrays import Float32s, Int32s, Int64s
from mrclassify.intrinsics import prefetch
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.stats.entry_index import find_entry
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors

_PIECE_ENTRIES = 1 << 17


@record
class ClassSums:
    """A stretch of the vocabulary's entries, from ``start``. Sums of 0 are left out."""

    start: int
    places: Int32s
    sums: Int64s

    @staticmethod
    def pieces(entry_sums: Int64s) -> Iterator["ClassSums"]:
        for start in range(0, len(entry_sums), _PIECE_ENTRIES):
            yield _nonzero(start, entry_sums[start : start + _PIECE_ENTRIES])

    @staticmethod
    def merge(parts: Sequence["ClassSums"]) -> "ClassSums":
        """Of one stretch."""
        total = np.zeros(_PIECE_ENTRIES, np.int64)
        for part in parts:
            total[part.places] += part.sums
        return _nonzero(parts[0].start, total)

    @staticmethod
    def assemble(pieces: Sequence["ClassSums"], vocabulary: TermStatistics) -> Int64s:
        """A sum for each of the vocabulary's entries."""
        entry_sums = np.zeros(len(vocabulary.class_ids), np.int64)
        for piece in pieces:
            entry_sums[piece.start :][piece.places] = piece.sums
        return entry_sums


def add_class_sums(entry_sums: Int64s, vocabulary: TermStatistics, vectors: Vectors, unit: float) -> None:
    """Add training rows to ``entry_sums``, in multiples of 1 / ``unit``. Rows of 0 copies are skipped."""
    rows = (vectors.offsets, vectors.term_ids, vectors.weights, vectors.class_ids, vectors.copies)
    scratch = np.empty(len(vectors.term_ids), np.int32)
    _add(*rows, unit, vocabulary.entry_index, len(vocabulary.classes), scratch, entry_sums)


def _nonzero(start: int, sums: Int64s) -> ClassSums:
    places = np.flatnonzero(sums != 0)
    return ClassSums(start, places.astype(np.int32), sums[places])


@kernel
def _add(
    offsets: Int64s,
    term_ids: Int32s,
    weights: Float32s,
    row_classes: Int32s,
    copies: Int64s,
    unit: float,
    entry_index: Int64s,
    classes: int,
    entries: Int32s,
    sums: Int64s,
) -> None:
    for row in range(len(copies)):
        if copies[row] == 0 or row_classes[row] < 0:
            continue
        start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        # Two loops, so that a row's sums are on the way from memory together.
        for index in range(start, stop):
            entries[index] = find_entry(entry_index, term_ids[index] * classes + row_classes[row])
            prefetch(sums, entries[index])
        for index in range(start, stop):
            if entries[index] >= 0:
                sums[np.uint32(entries[index])] += np.int64(weights[index] * unit + 0.5) * copies[row]
