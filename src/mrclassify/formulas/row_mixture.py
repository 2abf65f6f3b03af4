"""The finest grid: every distinct row is a cell, and its Gaussian is as wide as the query's neighbourhood.

The neighbourhood is the nearest cells that hold k rows, with any that tie. A cell's term is
copies * exp(-2 (d^2 - nearest d^2) / (farthest d^2 - nearest d^2)), d being measured in the voter's metric.
"""

import math
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Int32s, Int64s
from mrclassify.formulas.kd_tree import KdTree
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.stats.cells import FARTHEST, Scaling
from mrclassify.stats.distinct_rows import DistinctRows

_SPARE = 4  # cells searched beyond k, for ties and for the row that is left out


@record
class Metric:
    """Euclidean distance after scaling and a linear map."""

    name: str
    scaling: Scaling
    matrix: Float64s  # attributes by attributes

    def apply(self, values: Float64s) -> Float32s:
        points = np.empty(values.shape, np.float32)
        _project(self.scaling.apply(values), self.matrix, np.empty(values.shape[1]), points)
        return points


class RowMixture:
    def __init__(self, rows: DistinctRows, classes: Sequence[str], metric: Metric) -> None:
        self._rows, self._metric, self._classes = rows, metric, len(classes)
        self._class_ids = rows.class_ids(classes)
        self._tree = KdTree(metric.apply(rows.values))

    def supports(self, values: Float64s, neighbours: int) -> Float64s:
        """Rows by classes, as logarithms."""
        found, distances = self._nearest(values, neighbours)
        return self._sum(found, _terms(distances, self._rows.copies[found], neighbours))

    def terms(self, values: Float64s, neighbours: int) -> tuple[Int64s, Float64s]:
        """For one row: the cells that support any class, and the logarithms of their terms."""
        found, distances = self._nearest(values[None], neighbours)
        terms = _terms(distances, self._rows.copies[found], neighbours)
        return found[terms > 0].astype(np.int64), np.log(terms[terms > 0])

    def supports_without(self, rows: DistinctRows, removed: Int64s, sizes: Sequence[int]) -> list[Float64s]:
        """For training rows, each without ``removed`` copies of itself; one result for each value of k."""
        found, distances = self._nearest(rows.values, max(sizes))
        copies = self._rows.copies[found] - removed[:, None] * (self._rows.keys[found] == rows.keys[:, None])
        return [self._sum(found, _terms(distances, copies, size)) for size in sizes]

    def _nearest(self, values: Float64s, neighbours: int) -> tuple[Int32s, Float32s]:
        return self._tree.nearest(self._metric.apply(values), neighbours + _SPARE)

    def _sum(self, found: Int32s, terms: Float64s) -> Float64s:
        places = np.arange(len(found))[:, None] * self._classes + self._class_ids[found]
        sums = np.bincount(places.ravel(), terms.ravel(), len(found) * self._classes)
        with np.errstate(divide="ignore"):
            return np.log(sums).reshape(len(found), self._classes)


def _terms(distances: Float32s, copies: Int64s, neighbours: int) -> Float64s:
    terms = np.zeros(distances.shape)
    _weigh(distances, copies, neighbours, min(neighbours + _SPARE, distances.shape[1]), terms)
    return terms


@kernel
def _weigh(distances: Float32s, copies: Int64s, neighbours: int, searched: int, terms: Float64s) -> None:
    for row in range(len(terms)):
        nearest, farthest, held, stop = 0.0, 0.0, 0, 0
        while stop < searched and (held < neighbours or distances[row, stop] <= farthest):
            if not held:
                nearest = float(distances[row, stop])
            farthest, held, stop = float(distances[row, stop]), held + copies[row, stop], stop + 1
        rate = 2 / (farthest - nearest) if farthest > nearest else 0.0
        for place in range(stop):
            if copies[row, place]:
                terms[row, place] = copies[row, place] * math.exp(rate * (nearest - distances[row, place]))


@kernel
def _project(scaled: Float64s, matrix: Float64s, sums: Float64s, points: Float32s) -> None:
    # Not BLAS, whose last bits depend on a row's place in the batch.
    for row in range(len(points)):
        for column in range(len(sums)):
            sums[column] = 0.0
        for attribute in range(len(sums)):
            value = scaled[row, attribute]
            for column in range(len(sums)):
                sums[column] += value * matrix[attribute, column]
        for column in range(len(sums)):
            points[row, column] = min(max(sums[column], -FARTHEST), FARTHEST)
