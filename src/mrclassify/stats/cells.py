"""Where a row of numbers falls: its scaled values, its cell, and its component in that cell."""

import math
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s
from mrclassify.errors import InputError
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.rows import Labels, Rows
from mrclassify.stats.distinct_rows import join_labels
from mrclassify.stats.hashes import run_starts

MAX_CELLS = 1 << 62  # occupied or not: a cell's number must fit 64 bits
FARTHEST = 1e15  # scaled values stop here, so that sums of their squares fit even a float32


@record
class Scaling:
    """z = (x - centre) / spread, or asinh of that. A missing value is the centre."""

    centres: Float64s
    spreads: Float64s
    asinh: bool

    def apply(self, values: Float64s) -> Float64s:
        scaled = np.empty(values.shape)
        _scale(values, self.centres, self.spreads, scaled)
        return np.arcsinh(scaled, out=scaled) if self.asinh else scaled

    def take(self, attributes: list[int]) -> "Scaling":
        return Scaling(self.centres[attributes], self.spreads[attributes], self.asinh)

    def invert(self, scaled: Float64s) -> Float64s:
        return self.centres + self.spreads * (np.sinh(scaled) if self.asinh else scaled)


@record
class Centres:
    """k-means centres in order of cell and label. Those of merged clusters share a component."""

    grid: int  # its place in the plan
    cells: Int64s
    labels: Labels
    components: Int32s
    points: Float64s

    @staticmethod
    def merge(parts: Sequence["Centres"]) -> "Centres":
        """No two parts hold the same cell and label."""
        cells = np.concatenate([part.cells for part in parts])
        labels = join_labels([part.labels for part in parts])
        order = np.lexsort((labels.codes, cells))
        components = np.concatenate([part.components for part in parts])[order]
        points = np.concatenate([part.points for part in parts])[order]
        return Centres(parts[0].grid, cells[order], labels.take(order), components, points)

    def components_of(self, scaled: Float64s, cells: Int64s, labels: Labels) -> Int32s:
        """That of the nearest centre in each row's cell and class; 0 where there is none."""
        components = np.zeros(len(cells), np.int32)
        if len(self.cells):
            occupied = self.cells[run_starts(self.cells)]
            places = np.searchsorted(occupied, cells).clip(max=len(occupied) - 1)
            classes, codes = len(self.labels.names), labels.codes_in(self.labels.names)
            wanted = np.where((occupied[places] == cells) & (codes >= 0), places * classes + codes, -1)
            groups = np.searchsorted(occupied, self.cells) * classes + self.labels.codes
            starts, stops = np.searchsorted(groups, wanted), np.searchsorted(groups, wanted, "right")
            _nearest(scaled, starts, stops, self.points, self.components, components)
        return components


@record
class Grid:
    """Intervals over some attributes; the Gaussians in its cells span them all.

    A value on an edge belongs to the interval above it, and the outer intervals have no end. A cell's
    number has its interval indices as digits, the first attribute's highest.
    """

    scaling: Scaling
    attributes: Int64s  # those that are divided
    sizes: Int64s  # how many intervals each has
    edges: Float64s  # a row for each, in the input's units, padded with infinity to a power of two
    centres: Centres | None = None

    @staticmethod
    def of(scaling: Scaling, edges: dict[int, Float64s]) -> "Grid":
        divided = {attribute: values for attribute, values in edges.items() if len(values)}
        padded = np.full((len(divided), 1 << max(map(len, divided.values()), default=0).bit_length()), np.inf)
        for row, values in zip(padded, divided.values(), strict=True):
            row[: len(values)] = values
        sizes = np.array([len(values) + 1 for values in divided.values()], np.int64)
        return Grid(scaling, np.array(list(divided), np.int64), sizes, padded)

    @property
    def width(self) -> int:
        """The number of attributes, divided or not."""
        return len(self.scaling.centres)

    @property
    def strides(self) -> Int64s:
        return np.prod(self.sizes) // np.cumprod(self.sizes)

    def cells_of(self, values: Float64s) -> Int64s:
        cells = np.empty(len(values), np.int64)
        _locate(values, self.scaling.centres, self.attributes, self.sizes, self.edges, cells)
        return cells

    def indices_of(self, cells: Int64s) -> Int32s:
        """Cells by divided attributes."""
        return (cells[:, None] // self.strides % self.sizes).astype(np.int32)

    def components_of(self, scaled: Float64s, cells: Int64s, labels: Labels) -> Int32s:
        if self.centres is None:
            return np.zeros(len(cells), np.int32)
        return self.centres.components_of(scaled, cells, labels)


def check_attributes(rows: Rows, expected: int) -> Float64s:
    """The rows' values. A job run alone sees no header, so nothing before this has compared the widths."""
    found = 0 if rows.values is None else rows.values.shape[1]
    if rows.values is None or found != expected:
        raise InputError(
            f"The rows have {found} attributes, and the grid has {expected}. "
            "Check the file, and --label-column."
        )
    return rows.values


@kernel
def _scale(values: Float64s, centres: Float64s, spreads: Float64s, out: Float64s) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            scaled = (values[row, column] - centres[column]) / spreads[column]
            out[row, column] = 0.0 if math.isnan(scaled) else min(max(scaled, -FARTHEST), FARTHEST)


@kernel
def _locate(
    values: Float64s, centres: Float64s, attributes: Int64s, sizes: Int64s, edges: Float64s, cells: Int64s
) -> None:
    for row in range(len(cells)):
        cell = 0
        for level in range(len(attributes)):
            value = values[row, attributes[level]]
            if math.isnan(value):
                value = centres[attributes[level]]
            index, step = 0, edges.shape[1] >> 1
            while step:  # a binary search with no branch to mispredict
                index = 2 * index + (value >= edges[level, np.uint64((2 * index + 1) * step - 1)])
                step >>= 1
            cell = cell * sizes[level] + index
        cells[row] = cell


@kernel
def _nearest(
    scaled: Float64s, starts: Int64s, stops: Int64s, points: Float64s, components: Int32s, out: Int32s
) -> None:
    for row in range(len(out)):
        least = np.inf
        for centre in range(starts[row], stops[row]):
            distance = 0.0
            for column in range(scaled.shape[1]):
                distance += (scaled[row, column] - points[centre, column]) ** 2
            if distance < least:
                least, out[row] = distance, components[centre]
