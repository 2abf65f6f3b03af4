"""The sufficient statistics of each cell, class and component."""

from collections.abc import Iterator

from mrjob.step import MRStep

from mrclassify.jobs.base import Pair
from mrclassify.jobs.grid import PlannedJob
from mrclassify.mappers.grid import gather
from mrclassify.reducers.grid import merge_in_pieces
from mrclassify.rows import Rows
from mrclassify.stats.cells import Centres


class GridStatisticsJob(PlannedJob):
    """Reads rows; writes ``moments-GRID-SHARD -> CellMoments``.

    Where the plan asks, also ``rows-SHARD -> DistinctRows`` and ``survey -> Survey``.
    """

    TITLE = "Summing cells"
    SIDE_INPUTS = {**PlannedJob.SIDE_INPUTS, "centres": "the output of grid_components_job"}

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.gather, combiner=merge_in_pieces, reducer=merge_in_pieces)]

    def gather(self, batches: Iterator[Rows]) -> Iterator[Pair]:
        centres = self.side_records("centres", Centres) if self.side_input("centres") else []
        return gather(self.fitting(batches), self.plan.with_centres(centres))


if __name__ == "__main__":
    GridStatisticsJob.run()
