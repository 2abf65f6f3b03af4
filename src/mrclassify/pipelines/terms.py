"""Each class's best terms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mrclassify.formulas.selection import ranking_for
from mrclassify.formulas.selectors import SELECTORS, TermTable
from mrclassify.settings.text import VocabularySettings
from mrclassify.stats.term_statistics import TermStatistics


class RankedTerm(NamedTuple):
    label: str
    term: str
    score: float
    A: int  # documents with the term, in the class
    B: int  # with the term, outside it
    C: int  # without the term, in the class
    D: int  # without the term, outside it


def ranked_terms(vocabulary: TermStatistics, settings: VocabularySettings) -> Iterator[RankedTerm]:
    """By class, best first. A score that is one for all classes is listed where the term is most common."""
    ranking = ranking_for(vocabulary, settings)
    if settings.total_features:
        ranking = ranking.first_turns()
    with_term, class_ids = [], []
    start = 0
    for slab in vocabulary.slabs(ranking.term_ids):
        table = TermTable.of(vocabulary, slab)
        columns = ranking.columns[start : start + len(slab)]
        if not SELECTORS[settings.select].per_class:
            columns = (table.with_term / table.class_documents).argmax(axis=1)
        with_term += table.with_term[np.arange(len(slab)), columns].astype(int).tolist()
        class_ids += columns.tolist()
        start += len(slab)
    texts = vocabulary.terms.texts.take(ranking.term_ids).tolist()
    frequencies = vocabulary.document_frequencies[ranking.term_ids].tolist()
    entries = zip(class_ids, (-ranking.scores).tolist(), texts, with_term, frequencies, strict=True)
    for class_id, negative_score, text, inside, frequency in sorted(entries):
        size, outside = int(vocabulary.class_documents[class_id]), frequency - inside
        table_cells = (inside, outside, size - inside, vocabulary.documents - size - outside)
        yield RankedTerm(vocabulary.classes[class_id], text, -negative_score, *table_cells)
