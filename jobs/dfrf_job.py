"""The DFRF noise filter's scores, from which a selection job takes its thresholds."""

from collections.abc import Iterator

from mrjob.step import MRStep

from mrclassify.jobs.base import Groups, Pair
from mrclassify.jobs.vocabulary_job import VocabularyJob
from mrclassify.reducers.merging import merge_by_key
from mrclassify.reducers.selection import score_dfrf


class DfrfJob(VocabularyJob):
    """Reads blocks; writes ``dfrf -> DfrfScores``."""

    TITLE = "DFRF scoring"
    SIDE_INPUTS = {}

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.count, reducer=self.score), MRStep(reducer=merge_by_key)]

    def score(self, groups: Groups) -> Iterator[Pair]:
        return score_dfrf(groups, self.settings)


if __name__ == "__main__":
    DfrfJob.run()
