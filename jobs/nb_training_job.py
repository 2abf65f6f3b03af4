"""Naive Bayes training: each class's sums of term weights."""

from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.jobs.base import Groups, Pair
from mrclassify.jobs.text import WeightingJob
from mrclassify.mappers.weighting import HELD_BACK_KEY, sum_by_class
from mrclassify.reducers.merging import merge_all


class NbTrainingJob(WeightingJob):
    """Reads blocks; writes ``sums-N -> ClassSums``, and ``held-back -> HeldBackRows`` for rows left out."""

    TITLE = "Summing classes"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.weigh_and_sum, reducer=self.merge)]

    def weigh_and_sum(self, values: Iterator[Any]) -> Iterator[Pair]:
        return sum_by_class(self.blocks(values), self.vocabulary, self.vectorizer, self.held_share)

    def merge(self, groups: Groups) -> Iterator[Pair]:
        for key, values in groups:
            yield from ((key, value) for value in (values if key == HELD_BACK_KEY else [merge_all(values)]))


if __name__ == "__main__":
    NbTrainingJob.run()
