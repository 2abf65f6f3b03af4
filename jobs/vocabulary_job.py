"""Term statistics, with no selection beyond the noise filters and the cap on the vocabulary."""

from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.arrays import Float64s
from mrclassify.formulas.dfrf_thresholds import DfrfScores
from mrclassify.jobs.base import Groups, Pair
from mrclassify.jobs.text import TextJob
from mrclassify.mappers.counting import count_terms
from mrclassify.reducers.selection import keep_all


class VocabularyJob(TextJob):
    """Reads blocks; writes ``terms-N -> TermStatistics`` for each shard and ``rows -> RowSample``."""

    TITLE = "Counting terms"
    SIDE_INPUTS = {"noise": "the output of the DFRF job"}

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.count, reducer=self.merge)]

    def count(self, values: Iterator[Any]) -> Iterator[Pair]:
        return count_terms(self.blocks(values), self.settings)

    def merge(self, groups: Groups) -> Iterator[Pair]:
        return keep_all(groups, self.settings, self.dfrf_thresholds())

    def dfrf_thresholds(self) -> Float64s | None:
        if not self.settings.filters_noise:
            return None
        (scores,) = self.side_records("noise", DfrfScores)
        theta = self.settings.dfrf_theta
        return scores.thresholds(
            scores.theta_keeping(self.settings.dfrf_keep or 0) if theta is None else theta
        )


if __name__ == "__main__":
    VocabularyJob.run()
