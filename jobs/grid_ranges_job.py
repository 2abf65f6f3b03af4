"""The first pass over a table of numbers: class sizes, attribute ranges and a bounded sample."""

from mrjob.step import MRStep

from mrclassify.jobs.grid import GridJob
from mrclassify.mappers.grid import survey
from mrclassify.reducers.grid import merge_in_pieces


class GridRangesJob(GridJob):
    """Reads rows; writes ``survey -> Survey``, in pieces that merge into one."""

    TITLE = "Finding ranges"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=survey, reducer=merge_in_pieces)]


if __name__ == "__main__":
    GridRangesJob.run()
