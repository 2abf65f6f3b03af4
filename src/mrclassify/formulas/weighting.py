"""Term weights: counts and three kinds of TF-IDF. N is the documents, df those with the term."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Hashes, Int32s, Int64s
from mrclassify.kernels import kernel
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors
from mrclassify.text.lookup import find_terms
from mrclassify.text.terms import TokenBlock


class Weighting(NamedTuple):
    of_count: Callable[[Float64s], Float64s]
    of_frequency: Callable[[int, Int64s], Float64s]  # of N and df
    unit_length: bool
    unit: float  # fixed-point steps in a weight of 1: fine, yet 10^10 documents do not overflow a sum


WEIGHTINGS = {
    "counts": Weighting(lambda count: count, lambda n, df: np.ones(len(df)), False, 1.0),
    # The chi-nb paper's eq. 7.
    "tfidf": Weighting(lambda count: count, lambda n, df: np.log10(n / (df + 1)), False, 2.0**20),
    # The INBCS paper's eq. 8.
    "log-tfidf": Weighting(np.log1p, lambda n, df: np.log(n / (df + 1)), True, 2.0**28),
    "sublinear-tfidf": Weighting(
        lambda count: 1 + np.log(count), lambda n, df: 1 + np.log((1 + n) / (1 + df)), True, 2.0**28
    ),
}


class Vectorizer(NamedTuple):
    keys: Hashes
    idf: Float32s
    weighting: str
    classes: Sequence[str]

    @staticmethod
    def of(vocabulary: TermStatistics, weighting: str) -> "Vectorizer":
        """An IDF below 0 is 0."""
        idf = WEIGHTINGS[weighting].of_frequency(vocabulary.documents, vocabulary.document_frequencies)
        return Vectorizer(
            vocabulary.terms.keys, np.maximum(idf, 0).astype(np.float32), weighting, vocabulary.classes
        )

    def vectorize(self, block: TokenBlock) -> Vectors:
        """Terms outside the vocabulary, or with a count of 0, are left out before the length is taken."""
        positions = find_terms(block.terms.keys, self.keys)
        table = _count_weights(self.weighting, int(block.counts.max(initial=255)).bit_length())
        offsets = np.zeros_like(block.offsets)
        term_ids, weights = np.empty_like(block.term_ids), np.empty(len(block.counts), np.float32)
        rows = (block.offsets, block.term_ids, block.counts)
        unit_length = WEIGHTINGS[self.weighting].unit_length
        _weigh(*rows, positions, self.idf[positions], table, unit_length, offsets, term_ids, weights)
        class_ids = (
            np.full(len(block), -1, np.int32) if block.labels is None else block.labels.codes_in(self.classes)
        )
        entries = (offsets, term_ids[: offsets[-1]], weights[: offsets[-1]])
        return Vectors(*entries, block.fingerprints, class_ids, np.ones(len(block), np.int64))


@functools.lru_cache(maxsize=16)
def _count_weights(weighting: str, bits: int) -> Float32s:
    table = np.zeros(1 << bits, np.float32)
    table[1:] = WEIGHTINGS[weighting].of_count(np.arange(1.0, len(table)))
    return table


@kernel
def _weigh(
    offsets: Int64s,
    block_terms: Int32s,
    counts: Int32s,
    positions: Int32s,
    idf: Float32s,
    count_weights: Float32s,
    unit_length: bool,
    new_offsets: Int64s,
    term_ids: Int32s,
    weights: Float32s,
) -> None:
    end = np.uint64(0)
    for row in range(len(offsets) - 1):
        start = end
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            term, count = np.uint32(block_terms[entry]), np.uint32(counts[entry])
            term_ids[end] = positions[term]
            weights[end] = count_weights[count] * idf[term]
            end += np.uint64((positions[term] >= 0) & (count > 0))
        new_offsets[row + 1] = end
        if unit_length:
            squares = 0.0
            for entry in range(start, end):
                squares += weights[entry] * weights[entry]
            scale = np.float32(1 / math.sqrt(squares) if squares > 0 else 0)
            for entry in range(start, end):
                weights[entry] *= scale
