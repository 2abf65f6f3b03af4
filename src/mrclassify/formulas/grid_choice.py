"""Which grids to gather and which voters to judge: from the options, or else from a trial."""

import dataclasses
from collections.abc import Sequence

from mrclassify.formulas.gaussians import smoothings
from mrclassify.formulas.grid_layout import GridLayout
from mrclassify.formulas.grid_trial import Trial
from mrclassify.formulas.jury import jury_size
from mrclassify.formulas.partitions import GivenCells
from mrclassify.formulas.voters import Ballot, GridVoter
from mrclassify.settings.training import Settings
from mrclassify.stats.grid_counts import GRID_VALUES, GridPlan
from mrclassify.stats.hashes import held_back_share
from mrclassify.stats.moments import moment_width
from mrclassify.stats.survey import Survey


def single_pass_ballot(attributes: Sequence[str], settings: Settings) -> Ballot | None:
    """Where the options settle everything that the statistics depend on."""
    grid = GivenCells(settings, attributes).fixed_grid()
    if grid is None or settings.components > 1:
        return None
    return _one_grid(GridPlan([grid], judged_rows=jury_size(grid.width, 2), with_survey=True), settings)


def draft_ballot(survey: Survey, attributes: Sequence[str], settings: Settings, workers: int = 1) -> Ballot:
    given = GivenCells(settings, attributes)
    layout = GridLayout(survey, given)
    if settings.single_grid:
        options = settings.resolution or 1, settings.scale or "raw", settings.intervals or "equal-width"
        grid = given.fixed_grid() or layout.grid(*options, 2 * GRID_VALUES / moment_width(len(attributes)))
        ballot = _one_grid(GridPlan([grid]), settings)
    else:
        ballot = Trial(survey, layout, settings, workers).finalists()
    judged, first_clustered = jury_size(len(attributes), len(survey.classes)), 0
    if settings.components > 1:  # a row cannot be taken out of k-means afterwards
        judged = min(judged, int(held_back_share(len(survey.sample)) * len(survey.sample)))
        first_clustered = int(survey.sample.keys[judged]) if judged else 0
    plan = dataclasses.replace(ballot.plan, judged_rows=judged, first_clustered_key=first_clustered)
    return Ballot(plan, ballot.voters)


def _one_grid(plan: GridPlan, settings: Settings) -> Ballot:
    return Ballot(plan, [GridVoter(0, smoothings(plan.grids[0].width, settings.shrinkage)[0])])
