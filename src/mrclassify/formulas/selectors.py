"""Scores for selecting terms. Each selector maps a table of terms by classes to their scores.

With N documents: A and B count those with the term inside and outside the class, C and D those without it.
A zero denominator scores 0.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.stats.term_statistics import TermStatistics


class TermTable(NamedTuple):
    """Some of the terms; floats, because N(AD - BC)^2 overflows 64-bit integers."""

    statistics: TermStatistics
    term_ids: Int64s
    with_term: Float64s  # A, terms by classes
    class_documents: Float64s  # A + C

    @staticmethod
    def of(statistics: TermStatistics, term_ids: Int64s) -> "TermTable":
        with_term = statistics.dense(statistics.document_counts, term_ids)
        return TermTable(statistics, term_ids, with_term, statistics.class_documents.astype(np.float64))

    @property
    def frequencies(self) -> Float64s:
        """A + B, as a column."""
        return self.statistics.document_frequencies[self.term_ids, None].astype(np.float64)

    @property
    def term_counts(self) -> Float64s:
        return self.statistics.dense(self.statistics.term_counts, self.term_ids)

    @property
    def largest_counts(self) -> Float64s:
        return self.statistics.dense(self.statistics.largest_counts, self.term_ids)


def chi_square(with_term: Float64s, frequency: Float64s, class_size: Float64s, documents: float) -> Float64s:
    """N(AD - BC)^2 / ((A+B)(C+D)(A+C)(B+D)), where AD - BC = NA - (A+B)(A+C)."""
    deviation = documents * with_term - frequency * class_size
    by_term = _ratio(documents, frequency * (documents - frequency))
    return deviation * deviation * by_term * _ratio(1.0, class_size * (documents - class_size))


def chi(table: TermTable) -> Float64s:
    return chi_square(table.with_term, table.frequencies, table.class_documents, table.class_documents.sum())


def improved_chi(table: TermTable) -> Float64s:
    """chi * Itf * (A - mean of A over classes)^3, Itf being the largest count in one of the class's rows."""
    excess = table.with_term - table.frequencies / len(table.class_documents)
    return chi(table) * table.largest_counts * excess * excess * excess


def improved_chi_scaled(table: TermTable) -> Float64s:
    """chi * ln(1 + Itf) * z^3, z being the rate A / (A + C) standardised over the classes."""
    rate = _ratio(table.with_term, table.class_documents)
    excess = rate - rate.mean(axis=1, keepdims=True)
    z = excess * _ratio(1.0, np.sqrt((excess * excess).mean(axis=1, keepdims=True)))
    return chi(table) * np.log1p(table.largest_counts) * z * z * z


def chi_f(table: TermTable) -> Float64s:
    """chi * the term's mean count in a document of the class."""
    return chi(table) * _ratio(table.term_counts, table.class_documents)


def information_gain(table: TermTable) -> Float64s:
    """H(class) - H(class | term present or not), in bits: a single column, for all classes."""
    sizes = table.class_documents[None, :]
    remaining = _total_entropy(table.with_term) + _total_entropy(sizes - table.with_term)
    return np.maximum(_total_entropy(sizes) - remaining, 0) / sizes.sum()


def dfrf(table: TermTable) -> Float64s:
    """log2(the term's share of the class's words * n / (N - n) * A / B), n being the class's documents.

    B is 1 for a term found in no other class; a term that is not in the class scores minus infinity.
    """
    share = _ratio(table.term_counts, table.statistics.class_words)
    odds = _ratio(table.class_documents, table.class_documents.sum() - table.class_documents)
    with np.errstate(divide="ignore"):
        return np.log2(share * odds * table.with_term / np.maximum(table.frequencies - table.with_term, 1))


class Selector(NamedTuple):
    score: Callable[[TermTable], Float64s]
    floor: float = -np.inf  # only scores above it are selected
    per_class: bool = True


SELECTORS = {
    "chi": Selector(chi),
    "improved-chi": Selector(improved_chi, floor=0.0),
    "improved-chi-scaled": Selector(improved_chi_scaled, floor=0.0),
    "chi-f": Selector(chi_f, floor=0.0),
    "ig": Selector(information_gain, per_class=False),
}


def _total_entropy(counts: Float64s) -> Float64s:
    """Each row's entropy in bits, times its sum."""
    total = counts.sum(axis=1, keepdims=True)
    return total * np.log2(np.maximum(total, 1)) - (counts * np.log2(np.maximum(counts, 1))).sum(
        1, keepdims=True
    )


def _ratio(numerator: Float64s | float, denominator: np.ndarray) -> Float64s:
    return numerator / np.where(denominator == 0, np.inf, denominator)
