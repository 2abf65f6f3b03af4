"""Naive Bayes variants: each is one function from class sums to log weights. Logarithms are natural.

S is a class's sum of a term's weights, V the vocabulary's size, and delta the smoothing.
"""

import dataclasses
from collections.abc import Callable
from functools import cached_property

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Int64s
from mrclassify.formulas.weighting import WEIGHTINGS
from mrclassify.settings.training import Settings
from mrclassify.stats.class_sums import add_class_sums
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors


@dataclasses.dataclass(frozen=True)
class ClassTable:
    """Class sums, with the counts of the same documents. Terms may be missing from all of those."""

    vocabulary: TermStatistics
    entry_sums: Int64s
    unit: float

    @staticmethod
    def of(vocabulary: TermStatistics, entry_sums: Int64s, weighting: str) -> "ClassTable":
        return ClassTable(vocabulary, entry_sums, WEIGHTINGS[weighting].unit)

    def including(self, vectors: Vectors) -> "ClassTable":
        entry_sums = self.entry_sums.copy()
        add_class_sums(entry_sums, self.vocabulary, vectors, self.unit)
        return ClassTable(self.vocabulary, entry_sums, self.unit)

    def sums(self, term_ids: Int64s) -> Float64s:
        return self.vocabulary.dense(self.entry_sums, term_ids) / self.unit

    @cached_property
    def term_totals(self) -> Float64s:
        return self.vocabulary.sum_by_term(self.entry_sums) / self.unit

    @cached_property
    def class_totals(self) -> Float64s:
        return self._by_class(self.entry_sums) / self.unit

    @cached_property
    def class_vocabulary_sizes(self) -> Float64s:
        return np.maximum(self._by_class(self.vocabulary.document_counts > 0), 1)

    @cached_property
    def size(self) -> int:
        return max(int(np.count_nonzero(self.vocabulary.document_frequencies)), 1)

    def _by_class(self, entry_values: np.ndarray) -> np.ndarray:
        return np.bincount(self.vocabulary.class_ids, entry_values, len(self.vocabulary.classes))


def multinomial(table: ClassTable, term_ids: Int64s, settings: Settings) -> Float64s:
    """ln((S + delta) / (the class's total + delta * V))."""
    delta = settings.smoothing
    return np.log((table.sums(term_ids) + delta) / (table.class_totals + delta * table.size))


def complement(table: ClassTable, term_ids: Int64s, settings: Settings) -> Float64s:
    """Minus the multinomial weight of all the other classes together."""
    delta = settings.smoothing
    outside = (table.term_totals[term_ids, None] + delta) - table.sums(term_ids)
    return np.log((table.class_totals.sum() - table.class_totals + delta * table.size) / outside)


def inbcs(table: ClassTable, term_ids: Int64s, settings: Settings) -> Float64s:
    """The INBCS paper's eq. 11: ln of within^alpha * sqrt(overall * spread)^(1 - alpha).

    ``within`` and ``overall`` are the term's smoothed shares of the class's and of all classes' sums;
    ``spread`` is (A + delta) / (df + delta * the mean class size), for A of the class's documents with it.
    """
    delta, vocabulary = settings.smoothing, table.vocabulary
    size = table.class_vocabulary_sizes if settings.class_vocabulary else table.size
    smoothed = table.sums(term_ids) + delta
    within = smoothed / (table.class_totals + delta * size)
    overall = smoothed / (table.class_totals.sum() + delta * size)
    spread = (vocabulary.dense(vocabulary.document_counts, term_ids) + delta) / (
        vocabulary.document_frequencies[term_ids, None] + delta * vocabulary.class_documents.mean()
    )
    return settings.alpha * np.log(within) + (1 - settings.alpha) / 2 * np.log(overall * spread)


VARIANTS: dict[str, Callable[[ClassTable, Int64s, Settings], Float64s]] = {
    "nb": multinomial,
    "complement-nb": complement,
    "inbcs": inbcs,
}


def bayes_weights(table: ClassTable, settings: Settings, term_ids: Int64s | None = None) -> Float32s:
    """The given terms, or all, by classes."""
    vocabulary = table.vocabulary
    weights = np.empty(
        (len(vocabulary if term_ids is None else term_ids), len(vocabulary.classes)), np.float32
    )
    start = 0
    for slab in vocabulary.slabs(term_ids):
        weights[start : start + len(slab)] = VARIANTS[settings.method](table, slab, settings)
        start += len(slab)
    return weights


def log_prior(vocabulary: TermStatistics, prior: str) -> Float64s:
    """A class with no documents or words left counts half of one, which keeps scores finite."""
    by_name = {"documents": vocabulary.class_documents, "words": vocabulary.class_words}
    shares = np.maximum(by_name.get(prior, np.ones(len(vocabulary.classes))), 0.5)
    return np.log(shares / shares.sum())
