"""From a grid's moments to Gaussians that are sound however few or flat their rows are.

With S a component's co-moments, n its count and v the shrinkage:

    covariance = (S + v * P) / (n - 1 + v) + ridge * D

P is the class's pooled within-component covariance, shrunk in the same way toward that of all classes.
D is diagonal: each attribute's variance over all rows, divided by the square of its number of intervals.
"""

import math

import numpy as np

from mrclassify.arrays import Float64s, Int32s
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.stats.cells import Grid
from mrclassify.stats.moments import CellMoments, add_comoments

_RIDGE = 1e-4
_UNINFORMATIVE = 1e80  # the variance of a constant attribute: no value of it can favour a class


@record
class Smoothing:
    shrinkage: float
    ridge: float


def smoothings(attributes: int, shrinkage: float | None) -> list[Smoothing]:
    """Those worth trying, the usual one first."""
    if shrinkage is not None:
        return [Smoothing(shrinkage, ridge) for ridge in (_RIDGE, 0.03, 0.3)]
    rows = attributes + 2.0
    pairs = (rows, _RIDGE), (rows, 0.1), (10 * rows, 0.01), (rows / 4, 0.01)
    return [Smoothing(*pair) for pair in pairs]


def _cell_variances(grid: Grid, moments: CellMoments) -> Float64s:
    """The diagonal of D; exactly 0 for a constant attribute."""
    offsets = moments.means - moments.means[0]
    offsets -= np.average(offsets, axis=0, weights=moments.counts)
    rows, columns = np.triu_indices(moments.attributes)
    within = moments.comoments.sum(axis=0)[rows == columns]
    variances = (within + (moments.counts[:, None] * offsets**2).sum(axis=0)) / moments.counts.sum()
    variances[grid.attributes] /= grid.sizes**2
    return variances


def factorize(
    grid: Grid, moments: CellMoments, class_ids: Int32s, smoothing: Smoothing
) -> tuple[Float64s, Float64s, Float64s]:
    """Each component's factor, its n - 1 + v, and how many times its own S counts, given that P holds S too.

    A factor is -ln(det) / 2, the mean, and the upper Cholesky triangle with its diagonal inverted.
    """
    shrinkage, size = smoothing.shrinkage, moments.attributes
    variances = _cell_variances(grid, moments)
    class_freedom = np.bincount(class_ids, moments.counts - 1)
    by_class = np.zeros((len(class_freedom), moments.comoments.shape[1]))
    add_comoments(by_class, class_ids.astype(np.int64), moments.table, by_class.shape[1])
    total_freedom = class_freedom.sum()
    pooled = (
        by_class.sum(axis=0) / total_freedom if total_freedom else np.diag(variances)[np.triu_indices(size)]
    )
    class_weights = 1 / np.maximum(class_freedom + shrinkage, 1)
    priors = shrinkage * (by_class + shrinkage * pooled) * class_weights[:, None]
    freedom = np.maximum(moments.counts - 1 + shrinkage, 1)
    floors = np.where(variances > 0, np.maximum(smoothing.ridge * variances, 1e-100), _UNINFORMATIVE)
    factors = moments.table.copy()
    _factorize(factors, class_ids, priors, freedom, floors)
    leverage = 1 + shrinkage * class_weights * (1 + shrinkage / max(total_freedom, 1))
    return factors, freedom, leverage[class_ids]


@kernel
def _factorize(
    table: Float64s, class_ids: Int32s, priors: Float64s, freedom: Float64s, floors: Float64s
) -> None:
    size = len(floors)
    for component in range(len(table)):
        matrix = table[component, 1 + size :]
        for place in range(len(matrix)):
            matrix[place] = (matrix[place] + priors[class_ids[component], place]) / freedom[component]
        log_scale, start = 0.0, 0
        for first in range(size):
            # What is left of a variance is never negative but for rounding.
            inverse = 1 / math.sqrt(max(matrix[start], 0.0) + floors[first])
            log_scale += math.log(inverse)
            matrix[start] = inverse
            length = size - first
            for offset in range(1, length):
                matrix[start + offset] *= inverse
            below = start + length
            for second in range(1, length):
                multiple = matrix[start + second]
                for offset in range(length - second):
                    matrix[np.uint64(below + offset)] -= multiple * matrix[np.uint64(start + second + offset)]
                below += length - second
            start += length
        table[component, 0] = log_scale
