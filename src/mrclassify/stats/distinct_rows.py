"""Distinct labelled rows of numbers in order of content hash: the first few are a sample that merges."""

from collections.abc import Iterator, Sequence

import numpy as np

from mrclassify.arrays import Float64s, Hashes, Int32s, Int64s
from mrclassify.records import record, size_of
from mrclassify.rows import Labels, Rows
from mrclassify.stats.hashes import remix, run_starts
from mrclassify.strings import Strings
from mrclassify.text.hashing import term_keys

PIECE_BYTES = 2 << 20
LAST_KEY = 2**64 - 1


def labelled_keys(fingerprints: Hashes, labels: Labels) -> Hashes:
    """Equal for rows with the same values and label, and independent of the fingerprint's other uses."""
    return remix(fingerprints ^ term_keys(Strings.of(labels.names))[labels.codes], 1)


def join_labels(parts: Sequence[Labels]) -> Labels:
    """With sorted names, so that the codes do not depend on the order of the parts."""
    names = sorted({name for part in parts for name in part.names})
    return Labels(names, np.concatenate([part.codes_in(names) for part in parts]))


def piece_indices(value: object, length: int) -> list[Int64s]:
    """Cuts a record of ``length`` entries into pieces that each make a modest line."""
    return np.array_split(np.arange(length), size_of(value) // PIECE_BYTES + 1)


@record
class DistinctRows:
    keys: Hashes  # ascending
    values: Float64s
    labels: Labels
    copies: Int64s

    def __len__(self) -> int:
        return len(self.keys)

    @staticmethod
    def of(rows: Rows, keys: Hashes, last_key: int = LAST_KEY) -> "DistinctRows":
        assert rows.values is not None and rows.labels is not None
        kept = np.flatnonzero(keys <= np.uint64(last_key))
        values = rows.values[kept] + 0.0  # -0 and 0 share a key
        return DistinctRows.merge(
            [DistinctRows(keys[kept], values, rows.labels.take(kept), np.ones(len(kept), np.int64))]
        )

    @staticmethod
    def merge(parts: Sequence["DistinctRows"]) -> "DistinctRows":
        keys = np.concatenate([part.keys for part in parts])
        order = np.argsort(keys)
        starts = run_starts(keys[order])
        first = order[starts]
        return DistinctRows(
            keys[first],
            np.concatenate([part.values for part in parts]).take(first, axis=0),
            join_labels([part.labels for part in parts]).take(first),
            np.add.reduceat(np.concatenate([part.copies for part in parts])[order], starts),
        )

    def take(self, indices: Int64s) -> "DistinctRows":
        values = self.values.take(indices, axis=0)
        return DistinctRows(self.keys[indices], values, self.labels.take(indices), self.copies[indices])

    def first(self, count: int) -> "DistinctRows":
        return self if len(self) <= count else self.take(np.arange(count))

    def pieces(self) -> Iterator["DistinctRows"]:
        return map(self.take, piece_indices(self, len(self)))

    def class_ids(self, classes: Sequence[str]) -> Int32s:
        return self.labels.codes_in(classes)
