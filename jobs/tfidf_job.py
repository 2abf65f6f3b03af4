"""TF-IDF weighting on its own."""

from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.jobs.base import Pair
from mrclassify.jobs.text import WeightingJob


class TfIdfJob(WeightingJob):
    """Reads blocks; writes ``vectors -> Vectors``."""

    TITLE = "TF-IDF weighting"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.weigh)]

    def weigh(self, values: Iterator[Any]) -> Iterator[Pair]:
        return (("vectors", self.vectorizer.vectorize(block)) for block in self.blocks(values))


if __name__ == "__main__":
    TfIdfJob.run()
