"""Token blocks and a vocabulary in; class sums or shards of weighted vectors out."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mrclassify.arrays import Int64s
from mrclassify.formulas.nbsvm import SvmPlan
from mrclassify.formulas.weighting import WEIGHTINGS, Vectorizer
from mrclassify.spool import Ranked
from mrclassify.stats.class_sums import ClassSums, add_class_sums
from mrclassify.stats.hashes import SVM_SAMPLE, is_held_back, shard_of, uniform
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import HeldBackRows, Vectors
from mrclassify.text.terms import TokenBlock

HELD_BACK_KEY = "held-back"


def sum_by_class(
    blocks: Iterable[TokenBlock], vocabulary: TermStatistics, vectorizer: Vectorizer, held_share: float
) -> Iterator[tuple[str, Any]]:
    """Held-back rows are emitted whole and left out of the sums. Memory: one integer a vocabulary entry."""
    entry_sums = np.zeros(len(vocabulary.class_ids), np.int64)
    for block in blocks:
        held = is_held_back(block.fingerprints, held_share)
        vectors = dataclasses.replace(vectorizer.vectorize(block), copies=(~held).astype(np.int64))
        add_class_sums(entry_sums, vocabulary, vectors, WEIGHTINGS[vectorizer.weighting].unit)
        if held.any():
            yield HELD_BACK_KEY, HeldBackRows.of(block, np.flatnonzero(held))
    for piece in ClassSums.pieces(entry_sums):
        yield f"sums-{piece.start:012}", piece


def shard_for_svm(
    blocks: Iterable[TokenBlock], vectorizer: Vectorizer, plan: SvmPlan, held_share: float
) -> Iterator[tuple[str, Ranked]]:
    """One key, since each shard's fit starts from the last one's. Held-back rows join the final shard."""
    for vectors in map(vectorizer.vectorize, blocks):
        shards = shard_of(vectors.fingerprints, plan.shards)
        shards[uniform(vectors.fingerprints, SVM_SAMPLE) >= plan.sampled_share] = -1
        shards[is_held_back(vectors.fingerprints, held_share)] = plan.shards - 1
        for number, shard in _split(vectors, shards):
            yield "documents", Ranked(number, shard)


def shard_for_knn(
    blocks: Iterable[TokenBlock], vectorizer: Vectorizer, shards: int
) -> Iterator[tuple[str, Vectors]]:
    for vectors in map(vectorizer.vectorize, blocks):
        for number, shard in _split(vectors, shard_of(vectors.fingerprints, shards)):
            yield f"shard-{number:07}", shard


def _split(vectors: Vectors, shards: Int64s) -> Iterator[tuple[int, Vectors]]:
    """Rows of shard -1 are dropped."""
    for number in np.unique(shards[shards >= 0]).tolist():
        rows = np.flatnonzero(shards == number)
        yield number, vectors if len(rows) == len(vectors) else vectors.take(rows)
