"""The KNN model: the training vectors themselves, in shards that are read one at a time."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.formulas.neighbours import Neighbours, ShardIndex, ballots, nearest, vote_shares
from mrclassify.models.base import Gap, Scores
from mrclassify.models.text import TextModel
from mrclassify.records import record
from mrclassify.rows import Rows
from mrclassify.stats.vectors import Vectors
from mrclassify.text.lookup import find_terms
from mrclassify.text.terms import TokenBlock

_KEPT_INDEX_SHARDS = 16
_SHARED_TERMS = 5
_BYTES_PER_WORD = 6
_MULTIPLICATIONS_PER_SECOND = 1e9


@record
class KnnModel(TextModel):
    """``parts`` are ``Vectors``, in order of fingerprint."""

    shards: int
    work_per_word: float  # multiplications for each word of a document like the training ones

    def seconds_for(self, input_bytes: int) -> float:
        return input_bytes / _BYTES_PER_WORD * self.work_per_word / _MULTIPLICATIONS_PER_SECOND

    def vectorize(self, block: TokenBlock) -> Vectors:
        if self.settings.query_terms is not None:
            known = find_terms(block.terms.keys, self.terms.keys) >= 0
            counts = block.counts * known[block.term_ids]
            rows = block.rows_of_entries()
            order = np.lexsort((-counts, rows))  # of equal counts, the term that comes first in the text
            counts[order[np.arange(len(order)) - block.offsets[rows] >= self.settings.query_terms]] = 0
            block = dataclasses.replace(block, counts=counts)
        return super().vectorize(block)

    def neighbours(self, vectors: Vectors, leave_out: bool = False) -> Neighbours:
        indexes = self._kept_indexes if self.shards <= _KEPT_INDEX_SHARDS else self._indexes()
        return nearest(vectors, indexes, self.settings.neighbours, leave_out)

    def score_vectors(self, vectors: Vectors, leave_out: bool = False) -> Scores:
        found = self.neighbours(vectors, leave_out)
        shares = vote_shares(found, self.settings.vote, len(self.classes))
        return Scores(shares, found.similarities[:, 0] > 0, vectors.fingerprints)

    def uncalibrated(self, scores: Float64s) -> Float64s:
        return scores.copy()

    def explain(self, rows: Rows, best: Int64s, second: Int64s) -> Iterator[Gap]:
        vectors = self.vectorize(self.tokenize(rows))
        found = self.neighbours(vectors)
        signs = (found.class_ids == best[:, None]).astype(int) - (found.class_ids == second[:, None])
        gains = ballots(found, self.settings.vote) * signs
        shared = self._shared_terms(vectors, found)
        for row in range(len(vectors)):
            parts = [
                {
                    "name": f"{self.classes[found.class_ids[row, rank]]}: {shared[row, rank]}",
                    "similarity": float(found.similarities[row, rank]),
                    "contribution": float(gains[row, rank]),
                }
                for rank in range(np.count_nonzero(found.similarities[row]))
            ]
            yield Gap.of(float(gains[row].sum()), parts)

    def describe(self, terms: int) -> dict[str, Any]:
        """A class's best terms are those whose mean weight in it most exceeds that in the average class."""
        means = np.zeros((len(self.classes), len(self.terms)), np.float32)
        for shard in self.parts:
            class_ids = np.repeat(shard.class_ids, np.diff(shard.offsets))
            np.add.at(means, (class_ids, shard.term_ids), shard.weights / self.class_sizes[class_ids])
        means -= means.mean(axis=0)
        best_terms = {
            label: self.top_terms(row, terms) for label, row in zip(self.classes, means, strict=True)
        }
        return {"terms": len(self.terms), "shards": self.shards, "best_terms": best_terms}

    def _indexes(self) -> Iterable[ShardIndex]:
        return (ShardIndex.of(shard, len(self.terms)) for shard in self.parts)

    @functools.cached_property
    def _kept_indexes(self) -> Iterable[ShardIndex]:
        return list(self._indexes())

    def _shared_terms(self, queries: Vectors, found: Neighbours) -> dict[tuple[int, int], str]:
        """For each query and rank, the terms that add most to the similarity: the model keeps no text."""
        shared, first = {}, 0
        for shard in self.parts:
            here = (found.similarities > 0) & (found.places >= first) & (found.places < first + len(shard))
            for row, rank in np.argwhere(here).tolist():
                own_terms, own_weights = queries.row(row)
                their_terms, their_weights = shard.row(found.places[row, rank] - first)
                terms, own, their = np.intersect1d(own_terms, their_terms, True, return_indices=True)
                strongest = np.argsort(-own_weights[own] * their_weights[their])[:_SHARED_TERMS]
                shared[row, rank] = ", ".join(self.terms.texts[term] for term in terms[strongest])
            first += len(shard)
        return shared
