"""The sufficient statistics of a grid: a count, a mean and centred co-moments for each component.

Raw sums of squares would cancel, so rows are added after Welford and parts merged after Chan, Golub and
LeVeque. Co-moments are the upper triangle, row by row, of sum((z - mean)(z - mean)^T).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.rows import Labels
from mrclassify.stats.cells import Grid
from mrclassify.stats.distinct_rows import DistinctRows, join_labels, piece_indices
from mrclassify.stats.hashes import run_starts

COMPONENT_BITS = 8


def moment_width(attributes: int) -> int:
    """The numbers that one component takes."""
    return (attributes + 1) * (attributes + 2) // 2


@record
class CellMoments:
    """Components; once merged, in order of cell, label and component."""

    grid: int  # its place in the plan
    cells: Int64s
    labels: Labels
    components: Int32s
    table: Float64s  # a row for each: the count, the mean, the co-moments

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def attributes(self) -> int:
        return int((2 * self.table.shape[1]) ** 0.5) - 1

    @property
    def counts(self) -> Float64s:
        return self.table[:, 0]

    @property
    def means(self) -> Float64s:
        return self.table[:, 1 : 1 + self.attributes]

    @property
    def comoments(self) -> Float64s:
        return self.table[:, 1 + self.attributes :]

    @staticmethod
    def of(rows: DistinctRows, grid: Grid) -> "CellMoments":
        accumulator = MomentAccumulator(0, grid, len(rows))
        flushed = accumulator.add(
            rows.values, grid.scaling.apply(rows.values), rows.labels, rows.copies.astype(np.float64)
        )
        return CellMoments.merge([*flushed, accumulator.flush()])

    @staticmethod
    def merge(parts: Sequence["CellMoments"]) -> "CellMoments":
        cells = np.concatenate([part.cells for part in parts])
        labels = join_labels([part.labels for part in parts])
        components = np.concatenate([part.components for part in parts])
        order = np.lexsort((components, labels.codes, cells))
        starts = run_starts(cells[order], labels.codes[order], components[order])
        targets = np.empty(len(order), np.int64)
        targets[order] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
        table, gaps = np.zeros((len(starts), parts[0].table.shape[1])), np.empty(parts[0].attributes)
        for part, places in zip(parts, np.split(targets, np.cumsum([len(p) for p in parts])), strict=False):
            _absorb(table, places, part.counts.copy(), part.means.copy(), gaps)
            add_comoments(table, places, part.table, part.comoments.shape[1])
        first = order[starts]
        return CellMoments(parts[0].grid, cells[first], labels.take(first), components[first], table)

    def take(self, indices: Int64s) -> "CellMoments":
        keys = self.cells[indices], self.labels.take(indices), self.components[indices]
        return CellMoments(self.grid, *keys, self.table.take(indices, axis=0))

    def pieces(self) -> Iterator["CellMoments"]:
        return map(self.take, piece_indices(self, len(self)))


def triangle_places(attributes: int) -> Int64s:
    """Where each entry of the full symmetric matrix lies among the co-moments."""
    rows, columns = np.triu_indices(attributes)
    places = np.empty((attributes, attributes), np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places


class MomentAccumulator:
    """A hash table of up to ``capacity`` components. Memory that it has not filled is never touched."""

    def __init__(self, number: int, grid: Grid, capacity: int) -> None:
        self._number, self._grid, self._capacity = number, grid, capacity
        self._codes: dict[str, int] = {}
        self._clear()

    def _clear(self) -> None:
        self._used = 0
        self._slots = np.zeros(2 << self._capacity.bit_length(), np.int32)
        self._keys = np.zeros((self._capacity, 2), np.int64)
        self._table = np.zeros((self._capacity, moment_width(self._grid.width)))

    def add(
        self, values: Float64s, scaled: Float64s, labels: Labels, copies: Float64s
    ) -> Iterator[CellMoments]:
        """Yields the table's contents whenever it is full."""
        codes = np.array([self._codes.setdefault(name, len(self._codes)) for name in labels.names], np.int64)
        cells = self._grid.cells_of(values)
        tags = (codes << COMPONENT_BITS)[labels.codes] + self._grid.components_of(scaled, cells, labels)
        places, gaps, start = np.empty(len(cells), np.int64), np.empty(scaled.shape[1]), 0
        while start < len(cells):
            stop, self._used = _place(cells, tags, start, self._slots, self._keys, self._used, places)
            _absorb(self._table, places[start:stop], copies[start:stop], scaled[start:stop], gaps)
            start = stop
            if start < len(cells):
                yield self.flush()

    def flush(self) -> CellMoments:
        cells, tags = self._keys[: self._used].T
        labels = Labels(list(self._codes), (tags >> COMPONENT_BITS).astype(np.int32))
        components = (tags % (1 << COMPONENT_BITS)).astype(np.int32)
        moments = CellMoments(self._number, cells.copy(), labels, components, self._table[: self._used])
        self._clear()
        return moments


@kernel
def _place(
    cells: Int64s, tags: Int64s, start: int, slots: Int32s, keys: Int64s, used: int, places: Int64s
) -> tuple[int, int]:
    """Finds or makes each row's entry. Returns the first row that found no room, and the entries in use."""
    mask = len(slots) - 1
    for row in range(start, len(cells)):
        slot = (cells[row] * 0x2545F4914F6CDD1D + tags[row] * 0x1E3779B97F4A7C15) >> 40 & mask
        while slots[slot] and (
            keys[slots[slot] - 1, 0] != cells[row] or keys[slots[slot] - 1, 1] != tags[row]
        ):
            slot = (slot + 1) & mask
        if not slots[slot]:
            if used == len(keys):
                return row, used
            keys[used, 0], keys[used, 1] = cells[row], tags[row]
            used += 1
            slots[slot] = used
        places[row] = slots[slot] - 1
    return len(cells), used


@kernel
def _absorb(table: Float64s, places: Int64s, counts: Float64s, means: Float64s, gaps: Float64s) -> None:
    """Adds to each place that many rows, all lying at the mean. Unsigned indices let the loops vectorise."""
    size = len(gaps)
    for row in range(len(places)):
        entry = np.uint64(places[row])
        share = counts[row] / (table[entry, 0] + counts[row])
        weight = table[entry, 0] * share
        table[entry, 0] += counts[row]
        for column in range(size):
            gaps[column] = means[row, column] - table[entry, np.uint64(1 + column)]
            table[entry, np.uint64(1 + column)] += share * gaps[column]
        start = 1 + size
        for first in range(size):
            weighted = weight * gaps[first]
            for offset in range(size - first):
                table[entry, np.uint64(start + offset)] += weighted * gaps[np.uint64(first + offset)]
            start += size - first


@kernel
def add_comoments(sums: Float64s, places: Int64s, table: Float64s, count: int) -> None:
    """Adds the last ``count`` numbers of each row of the table to those of its place."""
    for row in range(len(places)):
        for back in range(1, count + 1):
            sums[places[row], -back] += table[row, -back]
