"""Bayesian inference over the cells near a query.

support(class) = sum over its components within reach of weight * N(z; mean, covariance) / (distance + 1)^w

The distance between two cells is their largest index difference. If no cell within reach is occupied, the
nearest occupied ones serve. Logarithms are natural, and leave out the constant (2 pi)^(d/2).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s
from mrclassify.formulas.gaussians import Smoothing, factorize
from mrclassify.kernels import kernel, subkernel
from mrclassify.settings.grid import GridSettings
from mrclassify.stats.cells import Grid
from mrclassify.stats.distinct_rows import DistinctRows
from mrclassify.stats.moments import COMPONENT_BITS, CellMoments

_NEGLIGIBLE = 20.0  # a term this far below its class's largest is not worked out to the end
_PACKET = 32  # rows of one cell are scored together, so that a Gaussian is fetched once for them all


class _Cells(NamedTuple):
    numbers: Int64s  # of each component's cell, ascending
    indices: Int32s
    strides: Int64s
    sizes: Int64s
    class_ids: Int32s
    factors: Float64s
    log_distances: Float64s  # w ln(distance + 1)
    reach: int


class CellMixture:
    def __init__(
        self,
        grid: Grid,
        moments: CellMoments,
        classes: Sequence[str],
        smoothing: Smoothing,
        settings: GridSettings,
    ) -> None:
        self._grid, self._moments, self._classes = grid, moments, classes
        class_ids = moments.labels.codes_in(classes)
        factors, self._freedom, self._leverage = factorize(grid, moments, class_ids, smoothing)
        factors[:, 0] += np.log(moments.counts)
        if settings.component_weights == "cell-share":
            _, places = np.unique(moments.cells, return_inverse=True)
            factors[:, 0] -= np.log(np.bincount(places, moments.counts))[places]
        penalties = settings.distance_power * np.log1p(np.arange(grid.sizes.max(initial=1)))
        layout = moments.cells, grid.indices_of(moments.cells), grid.strides, grid.sizes
        self._cells = _Cells(*layout, class_ids, factors, penalties, settings.reach)

    def supports(self, values: Float64s, depth: float = math.inf) -> Float64s:
        """Rows by classes; minus infinity for a class with no component near.

        Terms more than ``depth`` below a row's largest may be left out.
        """
        return self._run(values, np.full(len(values), -1), np.empty((0, 0)), np.empty(0), depth)

    def terms(self, values: Float64s, depth: float) -> tuple[Int64s, Float64s]:
        """For one row: the components that support any class, and the logarithms of their terms."""
        terms = np.full(len(self._moments), -np.inf)
        self._run(values[None], np.full(1, -1), np.empty((0, 0)), terms, depth)
        found = np.flatnonzero(terms > -np.inf)
        return found, terms[found]

    def supports_without(self, rows: DistinctRows, removed: Int64s, depth: float = math.inf) -> Float64s:
        """For training rows, each with ``removed`` copies of itself taken out of its component."""
        grid, moments = self._grid, self._moments
        cells = grid.cells_of(rows.values)
        components = grid.components_of(grid.scaling.apply(rows.values), cells, rows.labels)
        # The components are sorted by these three numbers, and each row's own is among them.
        own = np.searchsorted(
            self._sort_keys(moments.cells, self._cells.class_ids, moments.components),
            self._sort_keys(cells, rows.class_ids(self._classes), components),
        )
        facts = np.column_stack([removed, moments.counts[own], self._freedom[own], self._leverage[own]])
        return self._run(rows.values, own, facts, np.empty(0), depth)

    def _sort_keys(self, cells: Int64s, class_ids: Int32s, components: Int32s) -> Int64s:
        groups = np.searchsorted(self._moments.cells, cells) * len(self._classes) + class_ids
        return (groups << COMPONENT_BITS) + components

    def _run(self, values: Float64s, own: Int64s, facts: Float64s, terms: Float64s, depth: float) -> Float64s:
        homes = self._grid.cells_of(values)
        sums = np.zeros((len(values), len(self._classes)))
        tops, largest = np.full(len(values), -np.inf), np.full(sums.shape, -np.inf)
        home, near = np.empty(len(self._grid.sizes), np.int64), np.empty((len(self._moments), 2), np.int64)
        queries = self._grid.scaling.apply(values), homes, np.argsort(homes), own, facts, depth
        _infer(self._cells, *queries, home, near, np.empty(values.shape[1]), tops, largest, sums, terms)
        return largest + np.log(np.maximum(sums, 1))


@subkernel
def _scan(cells: _Cells, home: Int64s, radius: int, near: Int64s) -> int:
    """Lists (component, distance) within the radius, which closes in on the nearest cell but not below reach.

    Cells are in order of number, so a whole run with one index out of bounds is jumped over at once.
    """
    numbers, found, at = cells.numbers, 0, 0
    while at < len(numbers):
        distance, prefix, target = 0, 0, -1
        for level in range(len(home)):
            index = cells.indices[at, level]
            if abs(index - home[level]) > radius:
                next_index = home[level] - radius if index < home[level] else cells.sizes[level]
                target = prefix + next_index * cells.strides[level]
                break
            distance = max(distance, abs(index - home[level]))
            prefix += index * cells.strides[level]
        if target < 0:
            if max(distance, cells.reach) < radius:
                radius, found = max(distance, cells.reach), 0
            while at < len(numbers) and numbers[at] == prefix:
                near[found, 0], near[found, 1] = at, distance
                found, at = found + 1, at + 1
            continue
        step = 1
        while at + step < len(numbers) and numbers[at + step] < target:
            at, step = at + step, 2 * step
        while step > 1:
            step >>= 1
            at += step * (at + step < len(numbers) and numbers[at + step] < target)
        at += 1
    return found


@subkernel
def _neighbours(cells: _Cells, number: int, home: Int64s, near: Int64s) -> int:
    for level in range(len(home)):
        home[level] = number // cells.strides[level] % cells.sizes[level]
    found, front, radius = 0, 0, cells.reach
    while not found:
        found, radius = _scan(cells, home, radius, near), 2 * radius + 1
    # The row's own cell goes first: its large terms cut the work on the others short.
    for place in range(found):
        if near[place, 1] == 0:
            for column in range(2):
                near[front, column], near[place, column] = near[place, column], near[front, column]
            front += 1
    return found


@subkernel
def _term_without(distance: float, facts: Float64s, size: int) -> float:
    """Replaces -distance / 2 when the row leaves the component: a change of rank one in the covariance."""
    removed, count, freedom, leverage = facts[0], facts[1], facts[2], facts[3]
    if removed >= count:
        return -np.inf
    growth, kept = count / (count - removed), max(freedom - removed, 1.0) / freedom
    rest = max(1 - removed * growth * leverage * distance / freedom, 1e-9)
    spread = math.log(rest) - size * math.log(kept)
    return -math.log(growth) - 0.5 * (spread + growth * growth * kept * distance / rest)


@kernel
def _infer(
    cells: _Cells,
    scaled: Float64s,
    homes: Int64s,
    order: Int64s,
    own: Int64s,
    facts: Float64s,
    depth: float,
    home: Int64s,
    near: Int64s,
    gaps: Float64s,
    tops: Float64s,
    largest: Float64s,
    sums: Float64s,
    terms: Float64s,
) -> None:
    """Each row's largest term, each class's, and the sum of a class's terms relative to that one."""
    factors, class_ids, log_distances = cells.factors, cells.class_ids, cells.log_distances
    current, found, stop, size = -1, 0, 0, len(gaps)
    while stop < len(order):
        if homes[order[stop]] != current:
            current = homes[order[stop]]
            found = _neighbours(cells, current, home, near)
        begin = stop
        while stop < min(begin + _PACKET, len(order)) and homes[order[stop]] == current:
            stop += 1
        for place in range(found):
            component = np.uint64(near[place, 0])
            label = np.uint64(class_ids[component])
            peak = factors[component, 0] - log_distances[near[place, 1]]
            for member in range(begin, stop):
                row = np.uint64(order[np.uint64(member)])
                is_own = np.uint64(own[row]) == component
                least = max(largest[row, label] - _NEGLIGIBLE, tops[row] - depth)
                enough = np.inf if is_own else 2 * (peak - least)
                # The squared Mahalanobis distance by forward substitution, while the term can still matter.
                distance, start = 0.0, 1 + size
                for first in range(size):
                    gap = scaled[row, first] - factors[component, np.uint64(1 + first)]
                    if first:
                        gap += gaps[first]
                    whitened = gap * factors[component, np.uint64(start)]
                    distance += whitened * whitened
                    if distance > enough:
                        break
                    for offset in range(1, size - first):
                        earlier = gaps[np.uint64(first + offset)] if first else 0.0
                        step = whitened * factors[component, np.uint64(start + offset)]
                        gaps[np.uint64(first + offset)] = earlier - step
                    start += size - first
                if distance > enough:
                    continue
                term = peak + (_term_without(distance, facts[row], size) if is_own else -distance / 2)
                if len(terms):
                    terms[component] = term
                if term > largest[row, label]:
                    if sums[row, label]:
                        sums[row, label] *= math.exp(largest[row, label] - term)
                    sums[row, label] += 1
                    largest[row, label], tops[row] = term, max(tops[row], term)
                elif term > -np.inf:
                    sums[row, label] += math.exp(term - largest[row, label])
