"""The grid-Gaussian model: the statistics of one grid or a few, and the voters that read them."""

import functools
import itertools
import math
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.formulas.voters import RowVoter, Voter, blend_scores, mixture_key, mixture_of, posteriors
from mrclassify.models.base import Gap, Model, Scores
from mrclassify.records import record
from mrclassify.rows import Rows
from mrclassify.stats.cells import check_attributes
from mrclassify.stats.grid_counts import GridCounts, GridPlan
from mrclassify.stats.subsets import row_hashes

_PREPARING = threading.Lock()
_NEIGHBOUR_BATCH = 1 << 14


class _Vote(NamedTuple):
    kind: str
    mean: Float64s
    class_id: int
    rows: float
    posterior: float


@record
class GridModel(Model):
    plan: GridPlan
    counts: GridCounts
    voters: list[Voter]
    weights: list[float]  # of the voters; they sum to 1
    bounds: Float64s | None = None  # two rows: a value beyond them counts as the nearer one

    @property
    def names(self) -> list[str]:
        assert self.attributes is not None
        return self.attributes

    @property
    def floor(self) -> float:
        """Added to every posterior: this many rows cannot make a blend surer. One grid keeps its figures."""
        return 1e-300 if self.settings.single_grid else 0.1 / int(self.class_sizes.sum())

    def scores(self, rows: Rows) -> Scores:
        """Logarithms of the blended posteriors."""
        values = self._values(rows)
        blend = sum(
            weight * posteriors(self._supports(voter, values), voter.sharpness)
            for voter, weight in zip(self.voters, self.weights, strict=True)
        )
        known = ~np.isnan(values[:, 0])
        known[~known] = ~np.isnan(values[~known]).all(axis=1)
        return Scores(blend_scores(np.asarray(blend), self.floor), known, row_hashes(rows))

    def explain(self, rows: Rows, best: Int64s, second: Int64s) -> Iterator[Gap]:
        """Each component of the two classes gets a share of the gap by its share of the posterior."""
        scores, values = self.scores(rows).values, self._values(rows)
        supports = [self._supports(voter, values) for voter in self.voters]
        blended = [
            (voter, support, weight * posteriors(support, voter.sharpness))
            for voter, support, weight in zip(self.voters, supports, self.weights, strict=True)
        ]
        for row, (winner, rival) in enumerate(zip(best, second, strict=True)):
            votes = [
                vote
                for voter, support, shares in blended
                for vote in self._votes(voter, values[row], support[row], shares[row])
                if vote.class_id == winner or vote.class_id == rival
            ]
            votes.sort(key=lambda vote: -vote.posterior)
            leads = [vote.posterior if vote.class_id == winner else -vote.posterior for vote in votes]
            gap, lead = float(scores[row, winner] - scores[row, rival]), sum(leads)
            contributions = [each * (gap / lead if gap and lead else 0.0) for each in leads]
            yield Gap(gap, contributions, map(self._part, votes, contributions))

    def describe(self, terms: int) -> dict[str, Any]:
        pairs = zip(self.voters, self.weights, strict=True)
        return {
            "attributes": self.names,
            **{
                f"voter_{n}": f"weight {weight:.2f}; {self._describe(v)}"
                for n, (v, weight) in enumerate(pairs, 1)
            },
        }

    def _values(self, rows: Rows) -> Float64s:
        values = check_attributes(rows, len(self.names))
        return values if self.bounds is None else values.clip(*self.bounds)

    def _mixture(self, voter: Voter) -> Any:
        with _PREPARING:
            key = mixture_key(voter)
            if key not in self._mixtures:
                self._mixtures[key] = mixture_of(voter, self.plan, self.counts, self.classes, self.settings)
            return self._mixtures[key]

    @functools.cached_property
    def _mixtures(self) -> dict[Any, Any]:
        return {}

    def _depth(self, voter: Voter) -> float:
        """A term this far below the best is lost in the floor."""
        return -math.log(self.floor) / voter.sharpness

    def _supports(self, voter: Voter, values: Float64s) -> Float64s:
        mixture = self._mixture(voter)
        if not isinstance(voter, RowVoter):
            return mixture.supports(values, self._depth(voter))
        batches = np.array_split(values, len(values) // _NEIGHBOUR_BATCH + 1)
        return np.concatenate([mixture.supports(batch, voter.neighbours) for batch in batches])

    def _votes(self, voter: Voter, values: Float64s, supports: Float64s, shares: Float64s) -> Iterator[_Vote]:
        """For one row, given the voter's log support and weighted posterior for each class."""
        if isinstance(voter, RowVoter):
            assert self.counts.rows is not None
            found, terms = self._mixture(voter).terms(values, voter.neighbours)
            cells = self.counts.rows.take(found)
            labels, sizes, means, kind = cells.labels, cells.copies * 1.0, cells.values, "row"
        else:
            found, terms = self._mixture(voter).terms(values, self._depth(voter))
            moments = self.counts.moments[voter.grid].take(found)
            means = self.plan.grids[voter.grid].scaling.invert(moments.means)
            labels, sizes, kind = moments.labels, moments.counts, "Gaussian"
        class_ids = labels.codes_in(self.classes)
        parts = shares[class_ids] * np.exp(terms - supports[class_ids])
        return map(_Vote, itertools.repeat(kind), means, class_ids.tolist(), sizes.tolist(), parts.tolist())

    def _part(self, vote: _Vote, contribution: float) -> dict[str, Any]:
        named = [f"{name}={_number(value)}" for name, value in zip(self.names[:6], vote.mean, strict=False)]
        return {
            "name": f"{vote.kind} at " + ", ".join(named + ["..."] * (len(vote.mean) > 6)),
            "class": self.classes[vote.class_id],
            "rows": int(vote.rows),
            "posterior": vote.posterior,
            "contribution": contribution,
        }

    def _describe(self, voter: Voter) -> str:
        if isinstance(voter, RowVoter):
            assert self.counts.rows is not None
            cells = f"{len(self.counts.rows):,} cells of one row"
            return f"{cells} ({voter.metric.name}); the nearest {voter.neighbours}"
        grid, moments = self.plan.grids[voter.grid], self.counts.moments[voter.grid]
        intervals = ", ".join(
            f"{self.names[at]} {size}" for at, size in zip(grid.attributes, grid.sizes, strict=True)
        )
        return (
            f"{len(moments):,} Gaussians over {'asinh' if grid.scaling.asinh else 'raw'} values in "
            f"{len(np.unique(moments.cells)):,} of {grid.sizes.prod():,} cells; "
            f"intervals: {intervals or 'none'}; shrinkage "
            f"{voter.smoothing.shrinkage:g}, ridge {voter.smoothing.ridge:g}, sharpness {voter.sharpness:g}"
        )


def _number(value: float) -> str:
    """Four digits, or as many as show a large number's hundredths."""
    if math.isnan(value):
        return "?"
    return f"{value:.2f}".rstrip("0").rstrip(".") if 100 <= abs(value) < 1e15 else f"{value:.4g}"
