"""What the text models share: a tokenizer, a vocabulary and its weights."""

import dataclasses
import functools
from typing import Any

import numpy as np

from mrclassify.arrays import Float32s
from mrclassify.formulas.weighting import Vectorizer
from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.models.base import Model, Scores
from mrclassify.rows import Rows
from mrclassify.settings.training import Settings
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors
from mrclassify.text.terms import Terms, TokenBlock
from mrclassify.text.tokenizer import Tokenizer


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextModel(Model):
    terms: Terms
    idf: Float32s  # for documents to classify

    @staticmethod
    def fields_from(vocabulary: TermStatistics, settings: Settings) -> dict[str, Any]:
        vectorizer = Vectorizer.of(vocabulary, query_weighting(settings))
        totals = {"classes": vocabulary.classes, "class_sizes": vocabulary.class_documents}
        return {"settings": settings, **totals, "terms": vocabulary.terms, "idf": vectorizer.idf}

    @functools.cached_property
    def tokenizer(self) -> Tokenizer:
        return tokenizer_for(self.settings)

    @functools.cached_property
    def vectorizer(self) -> Vectorizer:
        return Vectorizer(self.terms.keys, self.idf, query_weighting(self.settings), self.classes)

    def tokenize(self, rows: Rows | TokenBlock) -> TokenBlock:
        if isinstance(rows, TokenBlock):  # cross-validation tokenizes once for all folds
            return rows
        assert rows.texts is not None
        return self.tokenizer.count(rows.texts)

    def vectorize(self, block: TokenBlock) -> Vectors:
        return self.vectorizer.vectorize(block)

    def scores(self, rows: Rows) -> Scores:
        return self.score_vectors(self.vectorize(self.tokenize(rows)))

    def score_vectors(self, vectors: Vectors) -> Scores:
        raise NotImplementedError

    def top_terms(self, strengths: np.ndarray, count: int) -> list[str]:
        """The terms of greatest positive strength, the strongest first."""
        floor = np.partition(strengths, -count)[-count] if count < len(strengths) else 0
        found = np.flatnonzero((strengths >= floor) & (strengths > 0))
        return self.terms.texts.take(found[np.argsort(-strengths[found], kind="stable")[:count]]).tolist()


def query_weighting(settings: Settings) -> str:
    return settings.weighting if settings.weigh_queries else "counts"
