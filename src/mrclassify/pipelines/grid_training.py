"""Training a grid model: ranges, components if wanted, statistics, then the blend and its calibration."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.errors import InputError
from mrclassify.formulas.calibration import HeldBackScores, fit_calibration
from mrclassify.formulas.grid_choice import draft_ballot, single_pass_ballot
from mrclassify.formulas.jury import Jury
from mrclassify.formulas.voters import Ballot, GridVoter, RowVoter, Voter, blend_scores
from mrclassify.inputs.label_checks import LabelCheck
from mrclassify.inputs.source import Source
from mrclassify.jobs.grid_components_job import GridComponentsJob
from mrclassify.jobs.grid_ranges_job import GridRangesJob
from mrclassify.jobs.grid_statistics_job import GridStatisticsJob
from mrclassify.models.base import Model
from mrclassify.models.grid import GridModel
from mrclassify.runners.base import Dataset, Runner
from mrclassify.settings.training import Settings
from mrclassify.stats.distinct_rows import LAST_KEY
from mrclassify.stats.grid_counts import GridCounts, GridPlan, check_grid_size, check_width
from mrclassify.stats.hashes import RowSample
from mrclassify.stats.moments import CellMoments, moment_width
from mrclassify.stats.survey import Survey

log = logging.getLogger(__name__)


def fit_grid(
    data: Source | Dataset, attributes: Sequence[str], settings: Settings, runner: Runner, check: LabelCheck
) -> tuple[Model, RowSample]:
    check_width(len(attributes))
    ballot = single_pass_ballot(attributes, settings)
    if ballot is None:
        survey = _checked(runner.collect(GridRangesJob, data, settings), check)
        check_grid_size(len(survey.classes) * moment_width(len(attributes)), len(attributes))
        ballot = draft_ballot(survey, attributes, settings, runner.workers)
    if settings.components > 1:
        centres = runner.collect(GridComponentsJob, data, settings, {"plan": ballot.plan})
        ballot = Ballot(ballot.plan.with_centres(centres), ballot.voters)
    counts, surveys = _gather(data, ballot.plan, settings, runner)
    if ballot.plan.with_survey:
        survey = _checked(surveys, check)
    return _elect(ballot, counts, survey, attributes, settings, runner.workers), survey.fingerprints


def update_grid(model: Model, source: Source, runner: Runner, check: LabelCheck) -> Model:
    """The statistics are those of training on old and new rows together."""
    assert isinstance(model, GridModel)
    if single_pass_ballot(model.names, model.settings) is None:
        raise InputError(
            "This model cannot be updated: its cells or components were chosen from its rows, and new rows "
            "would change them. Train again on all the rows, or fix the cells with --ranges and --resolution "
            "(or --edges) and --components 1."
        )
    plan = dataclasses.replace(model.plan, with_survey=True)
    new, surveys = _gather(source, plan, model.settings, runner)
    survey = _checked(surveys, check)
    moments = [CellMoments.merge(pair) for pair in zip(model.counts.moments, new.moments, strict=True)]
    for merged in moments:
        check_grid_size(merged.table.size, merged.attributes)
    totals = Counter(model.sizes_by_class()) + Counter(survey.class_sizes)
    classes = sorted(totals)
    sizes = np.array([totals[label] for label in classes])
    return dataclasses.replace(model, classes=classes, class_sizes=sizes, counts=GridCounts(moments, None))


def _checked(pieces: list[Survey], check: LabelCheck) -> Survey:
    survey = Survey.merge(pieces) if pieces else None
    check(survey.class_sizes if survey else {})
    assert survey is not None
    if not (survey.lows <= survey.highs).any():
        raise InputError("Every value of every attribute is missing. Check the file, and --label-column.")
    return survey


def _gather(
    data: Source | Dataset, plan: GridPlan, settings: Settings, runner: Runner
) -> tuple[GridCounts, list[Survey]]:
    surveys: list[Survey] = []

    def statistics() -> Iterator[Any]:
        for _, value in runner.run(GridStatisticsJob, data, settings, {"plan": plan}).pairs():
            if isinstance(value, Survey):
                surveys.append(value)
            else:
                yield value

    return GridCounts.assemble(statistics(), plan), surveys


def _elect(
    ballot: Ballot,
    counts: GridCounts,
    survey: Survey,
    attributes: Sequence[str],
    settings: Settings,
    workers: int,
) -> GridModel:
    voters, weights, blend = ballot.voters[:1], [1.0], None
    size = min(ballot.plan.judged_rows, (1 << 20) // len(survey.classes))
    if size and (settings.calibrate or len(ballot.voters) > 1):
        jury = Jury(survey, size, settings, workers)
        elected = jury.blend(jury.hear(ballot.voters, ballot.plan, counts))
        voters, weights = [verdict.voter for verdict, _ in elected], [weight for _, weight in elected]
        blend = np.asarray(sum(weight * verdict.posteriors for verdict, weight in elected))
    model = GridModel(
        *_only_used(ballot.plan, counts, voters),
        weights,
        None if settings.single_grid else _bounds(survey),
        settings=settings,
        classes=survey.classes,
        class_sizes=np.array([survey.class_sizes[label] for label in survey.classes]),
        attributes=list(attributes),
    )
    if model.plan.last_row_key not in (None, LAST_KEY):
        share = 100 * (model.plan.last_row_key or 0) / LAST_KEY
        log.info("Cells of one row hold a %.2g%% sample of the rows; the Gaussians come from all.", share)
    if blend is None or not settings.calibrate:
        return model
    held = HeldBackScores(blend_scores(blend, model.floor), jury.class_ids, jury.weights)
    return dataclasses.replace(model, calibration=fit_calibration(held))


def _bounds(survey: Survey) -> Float64s:
    """The ranges and a tenth more at each end. Farther out, one attribute would drown all the others."""
    lows, highs = survey.spans
    margins = highs / 10 - lows / 10
    with np.errstate(over="ignore"):
        return np.array([lows - margins, highs + margins])


def _only_used(
    plan: GridPlan, counts: GridCounts, voters: list[Voter]
) -> tuple[GridPlan, GridCounts, list[Voter]]:
    """Keeps one grid at least: a plan has one, and takes the attributes from it."""
    used = sorted({voter.grid for voter in voters if isinstance(voter, GridVoter)})
    used = used or [min(range(len(plan.grids)), key=lambda number: len(counts.moments[number]))]
    has_rows = any(isinstance(voter, RowVoter) for voter in voters)
    moments = [dataclasses.replace(counts.moments[old], grid=new) for new, old in enumerate(used)]
    return (
        GridPlan([plan.grids[old] for old in used], plan.last_row_key if has_rows else None),
        GridCounts(moments, counts.rows if has_rows else None),
        [dataclasses.replace(v, grid=used.index(v.grid)) if isinstance(v, GridVoter) else v for v in voters],
    )
