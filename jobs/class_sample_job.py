"""Sampling each class's rows, from which stratified folds are dealt."""

from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.jobs.base import BlockJob, Pair
from mrclassify.reducers.merging import merge_by_key
from mrclassify.stats.subsets import ClassSample


class ClassSampleJob(BlockJob):
    """Reads rows or token blocks; writes ``classes -> ClassSample``."""

    TITLE = "Sampling classes"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.sample, reducer=merge_by_key)]

    def sample(self, batches: Iterator[Any]) -> Iterator[Pair]:
        sample = ClassSample({}, {})
        for batch in filter(len, batches):
            sample = ClassSample.merge([sample, ClassSample.of(batch)])
        yield "classes", sample


if __name__ == "__main__":
    ClassSampleJob.run()
