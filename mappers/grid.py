"""Rows of numbers in; a survey, samples of each cell and class, or moments out."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mrclassify.arrays import Hashes, Int64s
from mrclassify.records import size_of
from mrclassify.rows import Rows
from mrclassify.stats.cell_samples import CellSamples
from mrclassify.stats.distinct_rows import DistinctRows, labelled_keys
from mrclassify.stats.grid_counts import GridPlan, check_width, task_capacity
from mrclassify.stats.hashes import remix, shard_of
from mrclassify.stats.moments import CellMoments, MomentAccumulator
from mrclassify.stats.subsets import row_hashes
from mrclassify.stats.survey import Survey

SHARDS = 16
_FLUSH_BYTES = 32 << 20


def survey(batches: Iterable[Rows]) -> Iterator[tuple[str, Survey]]:
    surveyed = None
    for rows in filter(len, batches):
        assert rows.values is not None
        check_width(rows.values.shape[1])
        surveyed = Survey.of(rows, surveyed)
    return _survey_pairs(surveyed)


def sample_cells(batches: Iterable[Rows], plan: GridPlan) -> Iterator[tuple[str, CellSamples]]:
    held: dict[int, CellSamples] = {}
    for rows in filter(len, batches):
        keys = _keys(rows)
        clustered = np.flatnonzero(keys >= np.uint64(plan.first_clustered_key))
        distinct = DistinctRows.of(rows.take(clustered), keys[clustered])
        for number, grid in enumerate(plan.grids):
            new = CellSamples(number, grid.cells_of(distinct.values), distinct)
            held[number] = CellSamples.merge([held[number], new] if number in held else [new])
            if size_of(held[number]) > _FLUSH_BYTES:
                yield from _by_cell("samples", held.pop(number))
    for samples in held.values():
        yield from _by_cell("samples", samples)


def gather(batches: Iterable[Rows], plan: GridPlan) -> Iterator[tuple[str, Any]]:
    """Every grid of the plan in one pass. Holds at most ``task_capacity`` components for each."""
    accumulators = [MomentAccumulator(at, grid, task_capacity(grid)) for at, grid in enumerate(plan.grids)]
    scalings = {grid.scaling.asinh: grid.scaling for grid in plan.grids}
    surveyed = None
    for rows in filter(len, batches):
        assert rows.values is not None and rows.labels is not None
        scaled = {asinh: scaling.apply(rows.values) for asinh, scaling in scalings.items()}
        copies = np.ones(len(rows))
        for grid, accumulator in zip(plan.grids, accumulators, strict=True):
            for moments in accumulator.add(rows.values, scaled[grid.scaling.asinh], rows.labels, copies):
                yield from _by_cell("moments", moments)
        if plan.last_row_key is not None:
            distinct = DistinctRows.of(rows, _keys(rows), plan.last_row_key)
            yield from _sharded("rows", distinct, remix(distinct.keys, 1))
        if plan.with_survey:
            surveyed = Survey.of(rows, surveyed)
    for accumulator in accumulators:
        yield from _by_cell("moments", accumulator.flush())
    yield from _survey_pairs(surveyed)


def _keys(rows: Rows) -> Hashes:
    assert rows.labels is not None
    return labelled_keys(row_hashes(rows), rows.labels)


def _survey_pairs(surveyed: Survey | None) -> Iterator[tuple[str, Survey]]:
    return (("survey", piece) for piece in (surveyed.pieces() if surveyed else ()))


def _by_cell(name: str, value: CellMoments | CellSamples) -> Iterator[tuple[str, Any]]:
    return _sharded(f"{name}-{value.grid}", value, remix(value.cells.view(np.uint64), 1))


def _sharded(name: str, value: Any, hashes: Hashes) -> Iterator[tuple[str, Any]]:
    shards: Int64s = shard_of(hashes, SHARDS)
    for shard in np.flatnonzero(np.bincount(shards)).tolist():
        for piece in value.take(np.flatnonzero(shards == shard)).pieces():
            yield f"{name}-{shard}", piece
