"""The model of every naive Bayes variant and of the NB-SVM: a weight for each term and class."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Int64s
from mrclassify.formulas.calibration import softmax
from mrclassify.formulas.linear import linear_scores
from mrclassify.models.base import Gap, Scores
from mrclassify.models.text import TextModel
from mrclassify.records import record
from mrclassify.rows import Rows
from mrclassify.settings.training import BAYES_METHODS
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors

_BIAS = -1
_MARGIN_SCALE = 3  # an SVM's margins are not log-odds; where a slope is fitted, it is about 2 to 4


@record
class LinearModel(TextModel):
    weights: Float32s  # terms by classes
    bias: Float64s
    statistics: TermStatistics | None = None  # only where they are all that training needs, for `update`

    @functools.cached_property
    def prior(self) -> Float64s:
        return softmax(self.bias[None])[0] if self.settings.method in BAYES_METHODS else super().prior

    def uncalibrated(self, scores: Float64s) -> Float64s:
        return softmax(scores * _MARGIN_SCALE if self.settings.method == "nbsvm" else scores)

    def score_vectors(self, vectors: Vectors) -> Scores:
        known = vectors.offsets[1:] > vectors.offsets[:-1]
        return Scores(linear_scores(vectors, self.weights, self.bias), known, vectors.fingerprints)

    def explain(self, rows: Rows, best: Int64s, second: Int64s) -> Iterator[Gap]:
        vectors = self.vectorize(self.tokenize(rows))
        scores = self.score_vectors(vectors).values
        for row, (winner, rival) in enumerate(zip(best, second, strict=True)):
            term_ids, values = vectors.row(row)
            leads = self.weights[term_ids, winner].astype(np.float64) - self.weights[term_ids, rival]
            gains = np.append(values * leads, self.bias[winner] - self.bias[rival])
            order = np.argsort(-np.abs(gains), kind="stable")
            contributions = gains[order].tolist()
            parts = map(self._part, np.append(term_ids, _BIAS)[order], contributions)
            yield Gap(float(scores[row, winner] - scores[row, rival]), contributions, parts)

    def _part(self, term: int, gain: float) -> dict[str, Any]:
        return {"name": "(bias)" if term == _BIAS else self.terms.texts[term], "contribution": gain}

    def describe(self, terms: int) -> dict[str, Any]:
        """A class's best terms are those that favour it most over the average class."""
        mean = self.weights.mean(axis=1)
        best_terms = {
            label: self.top_terms(self.weights[:, column] - mean, terms)
            for column, label in enumerate(self.classes)
        }
        return {"terms": len(self.terms), "best_terms": best_terms}
