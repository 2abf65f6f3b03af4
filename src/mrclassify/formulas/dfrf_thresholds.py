"""Setting the DFRF filter's threshold from the data."""

from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.formulas.selectors import TermTable, dfrf
from mrclassify.records import record
from mrclassify.stats.term_statistics import TermStatistics

KEPT_PER_CLASS = 10
_EDGES = np.arange(-128, 64, 1 / 64)


@record
class DfrfScores:
    histogram: Int64s  # of each term's best score; bin i holds scores above edge i, up to edge i + 1
    class_best: Float64s  # each class's few best scores, ascending: KEPT_PER_CLASS by classes

    @staticmethod
    def of(statistics: TermStatistics) -> "DfrfScores":
        histogram = np.zeros(len(_EDGES), np.int64)
        class_best = np.full((KEPT_PER_CLASS, len(statistics.classes)), -np.inf)
        for slab in statistics.slabs():
            scores = dfrf(TermTable.of(statistics, slab))
            bins = np.maximum(np.searchsorted(_EDGES, scores.max(axis=1)) - 1, 0)
            histogram += np.bincount(bins, minlength=len(_EDGES))
            class_best = _highest([class_best, scores])
        return DfrfScores(histogram, class_best)

    @staticmethod
    def merge(parts: Sequence["DfrfScores"]) -> "DfrfScores":
        """Of different terms."""
        histogram = np.sum([part.histogram for part in parts], axis=0)
        return DfrfScores(histogram, _highest([part.class_best for part in parts]))

    def theta_keeping(self, share: float) -> float:
        """The highest threshold, to 1/64, that at least this share of the terms pass."""
        passing = np.cumsum(self.histogram[::-1])[::-1]
        return float(_EDGES[np.flatnonzero(passing >= share * passing[0])[-1]])

    def thresholds(self, theta: float) -> Float64s:
        """Theta for each class, lowered where needed for its best few terms to pass.

        As printed the score grows with the class's size, so one threshold could leave a small class nothing.
        """
        return np.minimum(theta, self.class_best[0] - 1e-9)


def _highest(tables: Sequence[Float64s]) -> Float64s:
    return np.sort(np.concatenate(tables), axis=0)[-KEPT_PER_CLASS:].copy()
