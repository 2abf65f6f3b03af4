"""The term statistics of all rows but one fold's, by subtraction."""

import numpy as np

from mrclassify.arrays import offsets_of
from mrclassify.stats.hashes import run_starts
from mrclassify.stats.subsets import FoldClasses
from mrclassify.stats.term_statistics import DOCUMENTS, LARGEST, TermStatistics


class FoldStatistics:
    def __init__(self, counted: TermStatistics, labels: FoldClasses) -> None:
        """``counted`` has a class for each class and fold, as ``labels`` names them."""
        self._counted, self._classes = counted, labels.classes
        self._class_of, self._fold_of = np.divmod(
            np.array(counted.classes).astype(np.int32), labels.folds.count
        )
        terms, class_ids = counted.terms_of_entries(), self._class_of[counted.class_ids]
        self._starts = run_starts(terms, class_ids)  # of the entries of one term and real class: a cell
        self._cell_of = np.repeat(np.arange(len(self._starts)), np.diff(self._starts, append=len(terms)))
        self._cell_terms, self._cell_classes = terms[self._starts], class_ids[self._starts]
        self._totals = np.add.reduceat(counted.counts, self._starts)
        self._entry_folds = self._fold_of[counted.class_ids]

    def without(self, fold: int) -> TermStatistics:
        """Equal to counting the other folds: terms and classes found only in this one are gone."""
        counted, inside = self._counted, self._entry_folds == fold
        counts, entries = self._totals.copy(), np.flatnonzero(inside)
        counts[self._cell_of[entries]] -= counted.counts[entries]
        counts[:, LARGEST] = np.maximum.reduceat(np.where(inside, 0, counted.largest_counts), self._starts)
        cells = np.flatnonzero(counts[:, DOCUMENTS] > 0)
        lengths = np.bincount(self._cell_terms[cells])
        term_ids = np.flatnonzero(lengths > 0)

        outside = self._fold_of != fold
        documents, words = (
            np.bincount(self._class_of, totals * outside).astype(np.int64)
            for totals in (counted.class_documents, counted.class_words)
        )
        present = np.flatnonzero(documents)
        class_ids = (np.cumsum(documents > 0, dtype=np.int32) - 1)[self._cell_classes[cells]]
        return TermStatistics(
            [self._classes[class_id] for class_id in present],
            documents[present],
            words[present],
            counted.terms.take(term_ids),
            offsets_of(lengths[term_ids]),
            class_ids,
            counts.take(cells, axis=0),
        )
