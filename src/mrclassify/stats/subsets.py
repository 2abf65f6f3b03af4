"""Parts of the input chosen by content, so that identical rows always fall on the same side."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from mrclassify.arrays import Hashes, Int64s
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.rows import Labels, Rows
from mrclassify.stats.hashes import FOLDS, TEST_SPLIT, distinct, remix, uniform
from mrclassify.text.hashing import mix, term_keys
from mrclassify.text.terms import TokenBlock

DEALT_PER_CLASS = 2000


class Subset(Protocol):
    def apply(self, batch: Any) -> Any:
        """Batches of other kinds are an earlier job's output, cut already, and pass unchanged."""


def row_hashes(batch: Rows | TokenBlock) -> Hashes:
    """Of each row's exact text, its words, or its values, whatever its label."""
    if isinstance(batch, TokenBlock):
        return batch.fingerprints
    if batch.texts is not None:
        return term_keys(batch.texts)
    assert batch.values is not None
    hashes = np.empty(len(batch), np.uint64)
    # Adding 0 makes -0 equal 0.
    _hash_values(np.add(batch.values, 0.0, order="C").view(np.uint64), hashes)
    return hashes


@kernel
def _hash_values(bits: Hashes, hashes: Hashes) -> None:
    for row in range(len(hashes)):
        state = np.uint64(0)
        for word in bits[row]:
            missing = word << np.uint64(1) > np.uint64(0xFFE << 52)  # any NaN, whatever its sign and payload
            state = mix(
                (state ^ (np.uint64(0x7FF8 << 48) if missing else word)) + np.uint64(0x9E3779B97F4A7C15)
            )
        hashes[row] = state


@record
class Holdout:
    """About ``share`` of the rows, for testing; or the others, for training."""

    share: float
    testing: bool

    def apply(self, batch: Any) -> Any:
        """Text is cut only once it is tokenized: rows with the same words must fall on one side."""
        if isinstance(batch, TokenBlock) or (isinstance(batch, Rows) and batch.texts is None):
            return batch.take(self.members(batch))
        return batch

    def members(self, batch: Rows | TokenBlock) -> Int64s:
        return np.flatnonzero((uniform(row_hashes(batch), TEST_SPLIT) < self.share) == self.testing)


@record
class ClassSample:
    """Each class's size, and its lowest distinct row hashes."""

    sizes: dict[str, int]
    hashes: dict[str, Hashes]

    @staticmethod
    def of(batch: Rows | TokenBlock) -> "ClassSample":
        assert batch.labels is not None
        sizes = np.bincount(batch.labels.codes, minlength=len(batch.labels.names))
        by_class = np.split(row_hashes(batch)[np.argsort(batch.labels.codes)], np.cumsum(sizes)[:-1])
        present = {
            name: hashes for name, hashes in zip(batch.labels.names, by_class, strict=True) if len(hashes)
        }
        return ClassSample(
            {name: len(hashes) for name, hashes in present.items()},
            {name: _lowest([hashes]) for name, hashes in present.items()},
        )

    @staticmethod
    def merge(parts: Sequence["ClassSample"]) -> "ClassSample":
        names = sorted({name for part in parts for name in part.sizes})
        return ClassSample(
            {name: sum(part.sizes.get(name, 0) for part in parts) for name in names},
            {name: _lowest([part.hashes[name] for part in parts if name in part.hashes]) for name in names},
        )


@record
class Folds:
    """Stratified folds. Each class's sampled rows are shuffled and dealt out in turn, so small classes are
    spread evenly; the further rows of large classes fall by hash. The sample gives every fold a row."""

    count: int
    seed: int
    dealt_hashes: Hashes
    dealt_folds: Int64s

    @staticmethod
    def deal(sample: ClassSample, count: int, seed: int) -> "Folds":
        shuffled = [
            hashes[np.argsort(remix(hashes, FOLDS + seed))] for _, hashes in sorted(sample.hashes.items())
        ]
        hashes, first_places = np.unique(np.concatenate(shuffled), return_index=True)
        return Folds(count, seed, hashes, np.argsort(np.argsort(first_places)) % count)

    def of(self, batch: Rows | TokenBlock) -> Int64s:
        hashes = row_hashes(batch)
        places = np.searchsorted(self.dealt_hashes, hashes).clip(max=len(self.dealt_hashes) - 1)
        by_hash = (uniform(hashes, FOLDS + self.seed) * self.count).astype(np.int64)
        return np.where(self.dealt_hashes[places] == hashes, self.dealt_folds[places], by_hash)


@record
class Fold:
    """One fold, for testing; or the others, for training."""

    folds: Folds
    number: int
    testing: bool

    def apply(self, batch: Any) -> Any:
        if not isinstance(batch, Rows | TokenBlock):
            return batch
        return batch.take(np.flatnonzero((self.folds.of(batch) == self.number) == self.testing))


@record
class FoldClasses:
    """Every row, relabelled by class and fold, so that one pass counts all folds apart.

    The new labels are numbers of equal width: class * folds + fold.
    """

    folds: Folds
    classes: list[str]

    def apply(self, batch: Any) -> Any:
        codes = batch.labels.codes_in(self.classes) * self.folds.count + self.folds.of(batch)
        names = [f"{code:09}" for code in range(len(self.classes) * self.folds.count)]
        return dataclasses.replace(batch, labels=Labels(names, codes.astype(np.int32)))


def _lowest(parts: Sequence[Hashes]) -> Hashes:
    return distinct(np.concatenate(parts))[:DEALT_PER_CLASS].copy()
