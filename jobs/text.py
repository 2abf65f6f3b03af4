"""What the text training jobs share."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

from mrclassify.formulas.weighting import Vectorizer
from mrclassify.jobs.base import BlockJob
from mrclassify.mappers.tokenizing import token_blocks
from mrclassify.stats.hashes import held_back_share
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.text.terms import TokenBlock


class TextJob(BlockJob):
    """Reads the tokenize job's blocks, or labelled text, which it tokenizes itself."""

    def blocks(self, values: Iterable[Any]) -> Iterator[TokenBlock]:
        return token_blocks(values, self.settings)


class WeightingJob(TextJob):
    """Weighs blocks by TF-IDF as it reads them, which spares the cluster a step."""

    SIDE_INPUTS = {"vocabulary": "the output of a selection job or of the vocabulary job"}

    @functools.cached_property
    def vocabulary(self) -> TermStatistics:
        return TermStatistics.join(self.side_records("vocabulary", TermStatistics))

    @functools.cached_property
    def vectorizer(self) -> Vectorizer:
        return Vectorizer.of(self.vocabulary, self.settings.weighting)

    @property
    def held_share(self) -> float:
        return held_back_share(self.vocabulary.documents, self.settings.holds_back)
