"""A grid model is a weighted average of voters' posteriors. The paper's method is a single voter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.formulas.cell_mixture import CellMixture
from mrclassify.formulas.gaussians import Smoothing
from mrclassify.formulas.row_mixture import Metric, RowMixture
from mrclassify.records import record
from mrclassify.settings.grid import GridSettings
from mrclassify.stats.grid_counts import GridCounts, GridPlan


@record
class GridVoter:
    grid: int  # its place in the plan
    smoothing: Smoothing
    sharpness: float = 1.0  # the power of its supports: Gaussians over many attributes are too sure


@record
class RowVoter:
    metric: Metric
    neighbours: int
    sharpness: float = 1.0


Voter = GridVoter | RowVoter


class Ballot(NamedTuple):
    """What to gather from all rows, and the voters to choose among afterwards."""

    plan: GridPlan
    voters: list[Voter]


def mixture_key(voter: Voter) -> Any:
    """Equal for voters that can share a mixture."""
    return voter.metric.name if isinstance(voter, RowVoter) else (voter.grid, voter.smoothing)


def mixture_of(
    voter: Voter, plan: GridPlan, counts: GridCounts, classes: Sequence[str], settings: GridSettings
) -> Any:
    if isinstance(voter, RowVoter):
        assert counts.rows is not None
        return RowMixture(counts.rows, classes, voter.metric)
    return CellMixture(plan.grids[voter.grid], counts.moments[voter.grid], classes, voter.smoothing, settings)


def posteriors(supports: Float64s, sharpness: float) -> Float64s:
    """From rows by classes of log supports; even shares where no class has any."""
    by_class = np.ascontiguousarray(np.maximum(supports, -1e300).T)  # numpy is slow along a short last axis
    shares = np.exp(sharpness * (by_class - by_class.max(axis=0)))
    return (shares / shares.sum(axis=0)).T


def blend_scores(blend: Float64s, floor: float) -> Float64s:
    """Rounded, so that classes which tie but for the order of summing do tie."""
    return np.ascontiguousarray(np.log(blend + floor).round(7))
