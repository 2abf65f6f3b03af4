"""What the selection jobs share: only the score differs, and ``--select`` names it."""

from collections.abc import Iterator

from mrjob.step import MRStep

from mrclassify.jobs.base import Groups, Pair
from mrclassify.jobs.vocabulary_job import VocabularyJob
from mrclassify.reducers.selection import keep_best, keep_candidates


class SelectionJob(VocabularyJob):
    """Reads blocks; writes ``vocabulary -> TermStatistics`` and ``rows -> RowSample``.

    Step 1 merges and scores each shard, and passes on its best terms. Step 2 keeps the best of those.
    """

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.count, reducer=self.merge_and_score), MRStep(reducer=self.keep_best)]

    def merge_and_score(self, groups: Groups) -> Iterator[Pair]:
        return keep_candidates(groups, self.settings, self.dfrf_thresholds())

    def keep_best(self, groups: Groups) -> Iterator[Pair]:
        return keep_best(groups, self.settings)
