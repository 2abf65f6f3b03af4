"""Merging a grid's partial results, and clustering the rows of its cells."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mrclassify.formulas.clusters import fewest_rows, find_components
from mrclassify.reducers.merging import merge_by_key
from mrclassify.settings.grid import GridSettings
from mrclassify.stats.cells import Centres
from mrclassify.stats.grid_counts import GridPlan


def merge_in_pieces(groups: Iterable[tuple[str, Iterable[Any]]]) -> Iterator[tuple[str, Any]]:
    """Also the combiner. Holds one shard of one grid."""
    for key, merged in merge_by_key(groups):
        yield from ((key, piece) for piece in merged.pieces())


def cluster(
    groups: Iterable[tuple[str, Iterable[Any]]], plan: GridPlan, settings: GridSettings
) -> Iterator[tuple[str, Centres]]:
    """Gives centres only where a cell and class has several components. Holds one shard's samples."""
    for key, samples in merge_by_key(groups):
        scaled = plan.grids[samples.grid].scaling.apply(samples.rows.values)
        order, starts = samples.groups()
        stops = np.append(starts[1:], len(order))
        large = stops - starts >= 2 * fewest_rows(scaled.shape[1])
        found = []
        for start, stop in zip(starts[large], stops[large], strict=True):
            points, components = find_components(scaled[order[start:stop]], settings)
            if components.any():
                first = np.full(len(points), order[start])
                labels = samples.rows.labels.take(first)
                found.append(Centres(samples.grid, samples.cells[first], labels, components, points))
        if found:
            yield key, Centres.merge(found)
