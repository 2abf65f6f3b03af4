"""Decisions made by content hash, so that they do not depend on the order or the split of the input."""

from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Bools, Float64s, Hashes, Int64s
from mrclassify.records import record

HELD_BACK_SHARE = 0.1
MAX_HELD_BACK = 3000
MIN_HELD_BACK = 20
SAMPLE_SIZE = 1 << 17

# Decisions with different salts are independent.
HOLD_BACK, SVM_SAMPLE, TEST_SPLIT, FOLDS, SVM_ORDER = (purpose << 40 for purpose in range(1, 6))


def remix(hashes: Hashes, salt: int) -> Hashes:
    """Fresh hashes from old ones (the SplitMix64 output function)."""
    mixed = hashes + np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def uniform(hashes: Hashes, salt: int) -> Float64s:
    """A number in [0, 1) for each hash."""
    return (remix(hashes, salt) >> np.uint64(11)) * 2.0**-53


def shard_of(hashes: Hashes, shards: int) -> Int64s:
    """Equal ranges of hashes, so that sorted hashes fall into sorted shards."""
    return ((hashes >> np.uint64(32)) * np.uint64(shards) >> np.uint64(32)).astype(np.int64)


def held_back_share(rows: int, wanted: bool = True) -> float:
    """A tenth of the rows, at most a few thousand; none when that would be too few to fit anything."""
    if not wanted or rows * HELD_BACK_SHARE < MIN_HELD_BACK:
        return 0.0
    return min(HELD_BACK_SHARE, MAX_HELD_BACK / rows)


def is_held_back(fingerprints: Hashes, share: float) -> Bools:
    return uniform(fingerprints, HOLD_BACK) < share


def distinct(hashes: Hashes) -> Hashes:
    """Sorted, without repeats; several times faster than ``np.unique``."""
    ordered = np.sort(hashes)
    return ordered[run_starts(ordered)]


def run_starts(*columns: np.ndarray) -> Int64s:
    """Where each run of equal rows starts."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(starts)


def among(hashes: Hashes, ordered: Hashes) -> Bools:
    """``np.isin`` for hashes that are sorted already."""
    if not len(ordered):
        return np.zeros(len(hashes), np.bool_)
    return ordered.take(np.searchsorted(ordered, hashes), mode="clip") == hashes


@record
class RowSample:
    """The lowest distinct fingerprints of the training rows: all of them, up to ``SAMPLE_SIZE``."""

    fingerprints: Hashes

    @staticmethod
    def of(fingerprints: Hashes) -> "RowSample":
        return RowSample(distinct(fingerprints)[:SAMPLE_SIZE].copy())

    @staticmethod
    def merge(parts: Sequence["RowSample"]) -> "RowSample":
        return RowSample.of(np.concatenate([np.empty(0, np.uint64), *(part.fingerprints for part in parts)]))

    def add(self, fingerprints: Hashes) -> "RowSample":
        return RowSample.merge([self, RowSample(self._covered(fingerprints))])

    def overlap(self, fingerprints: Hashes) -> tuple[int, int]:
        """How many of these rows the sample can judge, and how many of those are training rows."""
        covered = self._covered(fingerprints)
        return len(covered), int(among(covered, self.fingerprints).sum())

    def _covered(self, fingerprints: Hashes) -> Hashes:
        full = len(self.fingerprints) == SAMPLE_SIZE
        return fingerprints[fingerprints <= self.fingerprints[-1]] if full else fingerprints
