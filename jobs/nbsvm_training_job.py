"""NB-SVM training."""

from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.formulas.nbsvm import SvmPlan
from mrclassify.jobs.base import Groups, Pair
from mrclassify.jobs.text import WeightingJob
from mrclassify.mappers.weighting import shard_for_svm
from mrclassify.reducers.nbsvm import fit_svm
from mrclassify.spool import Spool
from mrclassify.stats.class_sums import ClassSums


class NbSvmTrainingJob(WeightingJob):
    """Reads blocks; writes ``weights -> WeightPiece`` and ``held-back -> HeldBackScores``."""

    TITLE = "Fitting the SVM"
    SIDE_INPUTS = {**WeightingJob.SIDE_INPUTS, "class_sums": "the output of the NB training job"}

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.weigh_and_shard, reducer=self.fit)]

    @property
    def plan(self) -> SvmPlan:
        return SvmPlan.of(self.vocabulary, self.settings.svm_shards)

    def weigh_and_shard(self, values: Iterator[Any]) -> Iterator[Pair]:
        return shard_for_svm(self.blocks(values), self.vectorizer, self.plan, self.held_share)

    def fit(self, groups: Groups) -> Iterator[Pair]:
        for key, values in groups:
            # Only the default runner hands them over by rank.
            pieces = (
                values if self.is_in_process else Spool(((key, value) for value in values), 0).values(key)
            )
            entry_sums = ClassSums.assemble(self.side_records("class_sums", ClassSums), self.vocabulary)
            table = ClassTable.of(self.vocabulary, entry_sums, self.settings.weighting)
            yield from fit_svm(pieces, table, self.plan, self.settings.cost, self.held_share, self.threads)


if __name__ == "__main__":
    NbSvmTrainingJob.run()
