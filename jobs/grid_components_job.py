"""k-means components for each cell and class."""

from collections.abc import Iterator

from mrjob.step import MRStep

from mrclassify.jobs.base import Groups, Pair
from mrclassify.jobs.grid import PlannedJob
from mrclassify.mappers.grid import sample_cells
from mrclassify.reducers.grid import cluster
from mrclassify.rows import Rows


class GridComponentsJob(PlannedJob):
    """Reads rows; shuffles ``samples-GRID-SHARD -> CellSamples``; writes the same keys ``-> Centres``."""

    TITLE = "Clustering cells"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.sample, reducer=self.cluster)]

    def sample(self, batches: Iterator[Rows]) -> Iterator[Pair]:
        return sample_cells(self.fitting(batches), self.plan)

    def cluster(self, groups: Groups) -> Iterator[Pair]:
        return cluster(groups, self.plan, self.settings)


if __name__ == "__main__":
    GridComponentsJob.run()
