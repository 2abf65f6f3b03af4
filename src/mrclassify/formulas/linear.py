"""Scores of a linear model."""

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Int32s, Int64s
from mrclassify.intrinsics import prefetch
from mrclassify.kernels import kernel
from mrclassify.stats.vectors import Vectors


def linear_scores(vectors: Vectors, weights: Float32s, bias: Float64s) -> Float64s:
    """Rows by classes: each vector times ``weights`` (terms by classes), plus the bias."""
    scores = np.empty((len(vectors), len(bias)))
    scores[:] = bias
    _add_products(vectors.offsets, vectors.term_ids, vectors.weights, weights, scores)
    return scores


@kernel
def _add_products(
    offsets: Int64s, term_ids: Int32s, values: Float32s, weights: Float32s, scores: Float64s
) -> None:
    last = np.uint64(max(len(term_ids) - 1, 0))
    for row in range(len(scores)):
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            prefetch(weights, term_ids[min(entry + np.uint64(12), last)] * scores.shape[1])
            term, value = np.uint32(term_ids[entry]), np.float64(values[entry])
            for column in range(scores.shape[1]):
                scores[row, column] += value * weights[term, column]
