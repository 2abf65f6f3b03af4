"""KNN training: the weighted documents, in shards small enough for any task."""

import math
from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.formulas.neighbours import SHARD_ENTRIES
from mrclassify.jobs.base import Pair
from mrclassify.jobs.text import WeightingJob
from mrclassify.mappers.weighting import shard_for_knn
from mrclassify.reducers.knn import order_shards


class KnnTrainingJob(WeightingJob):
    """Reads blocks; writes ``shard-N -> Vectors``."""

    TITLE = "Storing vectors"
    DEFAULTS = {"method": "knn"}

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.weigh_and_shard, reducer=order_shards)]

    def weigh_and_shard(self, values: Iterator[Any]) -> Iterator[Pair]:
        entries = self.vocabulary.document_frequencies.sum() + 4 * self.vocabulary.documents
        shards = self.settings.knn_shards or math.ceil(entries / SHARD_ENTRIES)
        return shard_for_knn(self.blocks(values), self.vectorizer, shards)


if __name__ == "__main__":
    KnnTrainingJob.run()
