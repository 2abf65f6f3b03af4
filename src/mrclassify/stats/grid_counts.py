"""What the statistics job is to gather, and what it gathered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from mrclassify.errors import InputError
from mrclassify.records import record
from mrclassify.settings.grid import MAX_ATTRIBUTES
from mrclassify.stats.cells import Centres, Grid
from mrclassify.stats.distinct_rows import DistinctRows
from mrclassify.stats.moments import CellMoments, moment_width

# Numbers in a grid's moments: what a chosen grid aims to stay under, and what no grid may pass.
GRID_VALUES = 1 << 22
MAX_GRID_VALUES = 1 << 25


@record
class GridPlan:
    grids: list[Grid]
    last_row_key: int | None = None  # distinct rows up to this key become cells of their own; None: no row
    judged_rows: int = 0  # so many of the survey's first rows will judge the voters
    first_clustered_key: int = 0  # k-means leaves out the rows before this key, which are the judges
    with_survey: bool = False  # for a single pass, which has no ranges job before it

    def with_centres(self, centres: Sequence[Centres]) -> "GridPlan":
        grids = list(self.grids)
        for number in {part.grid for part in centres}:
            merged = Centres.merge([part for part in centres if part.grid == number])
            grids[number] = replace(grids[number], centres=merged)
        return replace(self, grids=grids)


@record
class GridCounts:
    moments: list[CellMoments]  # for each grid of the plan
    rows: DistinctRows | None

    @staticmethod
    def assemble(records: Iterable[Any], plan: GridPlan) -> "GridCounts":
        """Refuses a grid past its limit before holding much more than that."""
        moments: list[list[CellMoments]] = [[] for _ in plan.grids]
        rows = []
        for value in records:
            if isinstance(value, CellMoments):
                moments[value.grid].append(value)
                check_grid_size(sum(part.table.size for part in moments[value.grid]), value.attributes)
            elif isinstance(value, DistinctRows):
                rows.append(value)
        merged = [CellMoments.merge(moments.pop(0)) for _ in plan.grids if moments[0]]
        return GridCounts(merged, DistinctRows.merge(rows) if rows else None)


def most_row_cells(attributes: int) -> int:
    return min(1 << 19, (1 << 23) // attributes)


def task_capacity(grid: Grid) -> int:
    """The components that a task holds before it passes them on.

    An undivided grid has one a class, all in use at once: with less room, nearly every row would be sent.
    """
    width = moment_width(grid.width)
    return max(GRID_VALUES // width, 0 if len(grid.sizes) else min(MAX_GRID_VALUES // width, 1 << 14))


def check_width(attributes: int) -> None:
    if attributes > MAX_ATTRIBUTES:
        raise InputError(
            f"The table has {attributes:,} attributes, and the limit is {MAX_ATTRIBUTES}. "
            "Drop some columns, or reduce them first (with PCA, say)."
        )


def check_grid_size(values: int, attributes: int) -> None:
    if values > MAX_GRID_VALUES:
        raise InputError(
            f"The grid has more than {MAX_GRID_VALUES // moment_width(attributes):,} components, the limit "
            f"for {attributes} attributes. Train with fewer intervals, attributes or classes."
        )
