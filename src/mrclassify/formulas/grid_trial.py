"""Trying many voters on the survey's sample, to leave the pass over all rows with few."""

from collections.abc import Sequence

import numpy as np

from mrclassify.formulas.gaussians import smoothings
from mrclassify.formulas.grid_layout import GridLayout
from mrclassify.formulas.jury import Jury, Verdict, jury_size
from mrclassify.formulas.row_mixture import Metric
from mrclassify.formulas.voters import Ballot, GridVoter, RowVoter, Voter
from mrclassify.settings.training import Settings
from mrclassify.stats.cells import Grid
from mrclassify.stats.distinct_rows import LAST_KEY
from mrclassify.stats.grid_counts import GRID_VALUES, GridCounts, GridPlan, most_row_cells
from mrclassify.stats.moments import CellMoments, moment_width, triangle_places
from mrclassify.stats.survey import Survey

RESOLUTIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)
NEIGHBOURS = (3, 5, 10, 20, 40)
_QUERY_WORK = 25_000  # numbers that a chosen grid may read for one query, roughly


class Trial:
    def __init__(self, survey: Survey, layout: GridLayout, settings: Settings, workers: int) -> None:
        self._survey, self._layout, self._settings = survey, layout, settings
        self._attributes = len(survey.lows)
        self._jury = Jury(survey, jury_size(self._attributes, len(survey.classes)) // 2, settings, workers)
        self._plan, self._counts = GridPlan([]), GridCounts([], survey.sample)
        self._recipes: list[tuple[int, str, str]] = []
        self._smoothings = smoothings(self._attributes, settings.shrinkage)
        self._verdicts: list[Verdict] = []

    def finalists(self) -> Ballot:
        settings = self._settings
        scales = [settings.scale] if settings.scale else ["raw", "asinh"]
        # No division at all, under every smoothing; the best of those guides the finer grids.
        whole = [number for scale in scales for number in self._add(1, scale, "equal-width")]
        self._hear([GridVoter(number, smoothing) for number in whole for smoothing in self._smoothings])
        for scale in scales:
            kinds = ["equal-width"] + ["equal-frequency"] * (scale == scales[-1] and not settings.ranges)
            for intervals in [settings.intervals] if settings.intervals else kinds:
                self._climb(scale, intervals)
        finer = [v.voter for v in self._ranked(GridVoter) if v.voter.grid not in whole][:2]
        self._hear([GridVoter(v.grid, smoothing) for v in finer for smoothing in self._smoothings[1:]])
        if settings.row_cells:
            metrics = [
                metric for scale, n in zip(scales, whole, strict=True) for metric in self._metrics(scale, n)
            ]
            self._hear([RowVoter(metric, size) for metric in metrics for size in NEIGHBOURS[:-1]])

        return self._ballot([verdict.voter for verdict, _ in self._jury.blend(self._verdicts)])

    def _climb(self, scale: str, intervals: str) -> None:
        """Ever finer grids, until two steps in a row bring nothing."""
        best, misses = np.inf, 0
        for resolutions in zip(RESOLUTIONS[1::2], RESOLUTIONS[2::2], strict=True):
            numbers = [number for r in resolutions for number in self._add(r, scale, intervals)]
            verdicts = self._hear([GridVoter(number, self._smoothings[0]) for number in numbers])
            loss = min((verdict.loss for verdict in verdicts), default=np.inf)
            best, misses = min(best, loss), 0 if loss < best else misses + 1
            if misses == 2:
                return

    def _add(self, resolution: int, scale: str, intervals: str) -> list[int]:
        """Counts the sample in a grid. Gives its number, or none if that grid has been tried."""
        grid = self._grid(resolution, scale, intervals)
        if any(_same(grid, other) for other in self._plan.grids):
            return []
        self._plan.grids.append(grid)
        self._recipes.append((resolution, scale, intervals))
        self._counts.moments.append(CellMoments.of(self._survey.sample, grid))
        return [len(self._recipes) - 1]

    def _grid(self, resolution: int, scale: str, intervals: str) -> Grid:
        width = moment_width(self._attributes)
        distinct_rows = len(self._survey.sample) / self._survey.sampled_share
        # Three rows a component. Repeats count in small grids, where each of a few codes may need its own.
        rows = max(distinct_rows, min(self._survey.rows, 3000))
        most = min(GRID_VALUES / width, rows / 3)
        return self._layout.grid(resolution, scale, intervals, most, _QUERY_WORK / width)

    def _metrics(self, scale: str, whole: int) -> list[Metric]:
        """Standardised; whitened within classes; and weighted by what each attribute tells of the class."""
        scaling, moments = self._layout.scalings[scale], self._counts.moments[whole]
        standard = 1 / self._layout.deviations(scaling.apply(self._survey.sample.values))
        within = moments.comoments.sum(axis=0)[triangle_places(self._attributes)] / moments.counts.sum()
        variances, axes = np.linalg.eigh(within * np.outer(standard, standard))
        whitening = (
            standard[:, None] * axes / np.sqrt(np.maximum(variances, 0) + 0.03 * variances.mean() + 1e-9)
        )
        information = np.maximum(self._layout.information, 0)
        relevance = np.sqrt(information / (information.max() or 1) + 1e-3)
        # The weightiest first, so that a search can give up on a row early.
        weighted = np.diag(standard * relevance)[:, np.argsort(-relevance.round(9), kind="stable")]
        matrices = {"standardised": np.diag(standard), "weighted": weighted, "whitened": whitening}
        return [
            Metric(f"{scale}, {name}", scaling, np.ascontiguousarray(matrix))
            for name, matrix in matrices.items()
        ]

    def _hear(self, voters: Sequence[Voter]) -> list[Verdict]:
        verdicts = self._jury.hear(voters, self._plan, self._counts)
        self._verdicts += verdicts
        return verdicts

    def _ranked(self, kind: type) -> list:
        return sorted((v for v in self._verdicts if isinstance(v.voter, kind)), key=lambda v: v.loss)

    def _ballot(self, blend: list[Voter]) -> Ballot:
        share, best = self._survey.sampled_share, self._ranked(GridVoter)[0].voter
        # Blending makes up for few rows. Where the sample is a small part, finer cells do more for less.
        voters = [best, *(voter for voter in blend if isinstance(voter, GridVoter) and share > 0.1)]
        candidates = [(self._plan.grids[voter.grid], voter.smoothing) for voter in voters]
        if share < 0.5:
            resolution, scale, intervals = self._recipes[best.grid]
            for finer in ((3 * resolution + 1) // 2, 2 * resolution):
                candidates.append((self._grid(finer, scale, intervals), best.smoothing))
        grids: list[Grid] = []
        finalists: list[Voter] = []
        for grid, smoothing in candidates:
            if not any(_same(grid, other) for other in grids):
                grids.append(grid)
            finalists.append(GridVoter([_same(grid, other) for other in grids].index(True), smoothing))

        row_share = min(0.95 * most_row_cells(self._attributes) * share / len(self._survey.sample), 1)
        runner_up = [verdict.voter for verdict in self._ranked(RowVoter)[:1] if row_share > 0.25]
        metrics = {v.metric.name: v.metric for v in blend + runner_up if isinstance(v, RowVoter)}
        finalists += [RowVoter(metric, size) for metric in metrics.values() for size in NEIGHBOURS]
        return Ballot(
            GridPlan(grids, min(int(row_share * LAST_KEY), LAST_KEY) if metrics else None), finalists
        )


def _same(first: Grid, second: Grid) -> bool:
    alike = first.scaling.asinh == second.scaling.asinh and np.array_equal(first.edges, second.edges)
    return alike and np.array_equal(first.attributes, second.attributes)
