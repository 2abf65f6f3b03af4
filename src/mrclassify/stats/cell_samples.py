"""A bounded sample of each cell and class, for k-means."""

from collections.abc import Iterator, Sequence

import numpy as np

from mrclassify.arrays import Int64s
from mrclassify.records import record
from mrclassify.stats.distinct_rows import DistinctRows, piece_indices
from mrclassify.stats.hashes import run_starts

ROWS_PER_GROUP = 512


@record
class CellSamples:
    """Once merged, each cell and class has only its distinct rows with the lowest keys."""

    grid: int  # its place in the plan
    cells: Int64s
    rows: DistinctRows

    @staticmethod
    def merge(parts: Sequence["CellSamples"]) -> "CellSamples":
        _, first = np.unique(np.concatenate([part.rows.keys for part in parts]), return_index=True)
        cells = np.concatenate([part.cells for part in parts])[first]
        merged = CellSamples(parts[0].grid, cells, DistinctRows.merge([part.rows for part in parts]))
        order, starts = merged.groups()
        ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
        return merged.take(np.sort(order[ranks < ROWS_PER_GROUP]))

    def groups(self) -> tuple[Int64s, Int64s]:
        """The rows in order of cell, label and key, and where each cell and label starts in that order."""
        order = np.lexsort((self.rows.labels.codes, self.cells))
        return order, run_starts(self.cells[order], self.rows.labels.codes[order])

    def take(self, indices: Int64s) -> "CellSamples":
        return CellSamples(self.grid, self.cells[indices], self.rows.take(indices))

    def pieces(self) -> Iterator["CellSamples"]:
        return map(self.take, piece_indices(self, len(self.cells)))
