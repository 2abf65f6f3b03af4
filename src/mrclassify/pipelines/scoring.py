"""Applying a model to input."""

import importlib
import logging
from collections.abc import Iterator
from typing import Any

from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation, Source
from mrclassify.jobs.testing import TestingJob
from mrclassify.models.base import Model
from mrclassify.outputs.predictions import Predictions
from mrclassify.runners.base import Dataset, Runner
from mrclassify.settings.predicting import PredictionOptions
from mrclassify.spool import Spool
from mrclassify.stats.evaluation import Evaluation
from mrclassify.stats.hashes import RowSample

log = logging.getLogger(__name__)

_JOBS = {"knn": ("knn_testing_job", "KnnTestingJob"), "grid-gaussian": ("grid_testing_job", "GridTestingJob")}
_LONG_RUN_HOURS = 12


def expectation_of(model: Model, labelled: bool) -> Expectation:
    return Expectation(labelled, model.settings.kind, model.attributes, model.classes)


def testing_job(model: Model) -> type[TestingJob]:
    module, name = _JOBS.get(model.settings.method, ("nb_testing_job", "NbTestingJob"))
    return getattr(importlib.import_module(f"mrclassify.jobs.{module}"), name)


def run_testing_job(
    model: Model,
    data: Source | Dataset,
    runner: Runner,
    emit: str,
    options: PredictionOptions,
    **side_inputs: Any,
) -> Dataset:
    if options.class_prior is not None:
        model.parse_prior(options.class_prior)  # refused here, not in every task
    hours = model.seconds_for(data.size) / 3600
    if hours > _LONG_RUN_HOURS * runner.workers:
        log.warning(
            "This will take about %s core-hours: KNN's cost is the queries times the training rows. "
            "Fewer --features, --query-terms or --method nbsvm would be faster.",
            f"{hours:,.0f}",
        )
    context = {"emit": emit, "options": options}
    return runner.run(testing_job(model), data, model.settings, context, model=model, **side_inputs)


def count_outcomes(
    model: Model,
    data: Source | Dataset,
    runner: Runner,
    class_prior: str | None = None,
    training_rows: RowSample | None = None,
) -> Evaluation | None:
    """None if the data has no rows."""
    options, sample = PredictionOptions(class_prior=class_prior), training_rows and [training_rows]
    output = run_testing_job(model, data, runner, "evaluation", options, training_rows=sample)
    return next((evaluation for _, evaluation in list(output.pairs())), None)


def evaluate(
    model: Model,
    source: Source,
    runner: Runner,
    class_prior: str | None = None,
    training_rows: RowSample | None = None,
    note: str = "",
) -> Evaluation:
    evaluation = count_outcomes(model, source, runner, class_prior, training_rows)
    source.finish()
    if evaluation is None:
        raise InputError("There are no rows to test on. Give more rows, or a larger --holdout.")
    log.info("%s%s", source.summary(evaluation.rows, len(evaluation.confusion)), note)
    unseen = sorted(evaluation.confusion.keys() - set(model.classes))
    if len(unseen) == len(evaluation.confusion):
        raise InputError(
            f"The test rows share no label with the model: they have {_some(unseen)}, and the model has "
            f"{_some(model.classes)}. Check the file, and --label-column."
        )
    if unseen:
        log.warning("Labels that the model was not trained on count as mistakes: %s.", _some(unseen))
    if evaluation.leaked_rows:
        leaked = round(evaluation.leaked_rows * evaluation.rows / evaluation.checked_rows)
        log.warning(
            "%s of the %s test rows (%.1f%%) have the same %s as a training row, which flatters the scores.",
            f"{'' if evaluation.checked_rows == evaluation.rows else 'About '}{leaked:,}",
            f"{evaluation.rows:,}",
            100 * leaked / evaluation.rows,
            "words" if model.settings.kind == "text" else "values",
        )
    _note_unknown(evaluation.unknown_rows, evaluation.rows)
    return evaluation


def predict(
    model: Model, source: Source, runner: Runner, options: PredictionOptions
) -> Iterator[Predictions]:
    """In the order of local input. The job has finished, and the input is checked, before this returns."""
    output = run_testing_job(model, source, runner, "predictions", options)
    ordered = output if isinstance(output, Spool) else Spool(output.pairs())
    source.finish()

    def counted() -> Iterator[Predictions]:
        rows = unknown = 0
        for predictions in ordered:
            rows, unknown = rows + len(predictions), unknown + int((~predictions.known).sum())
            yield predictions
        log.info("%s", source.summary(rows, 0))
        _note_unknown(unknown, rows)

    return counted()


def _note_unknown(unknown: int, rows: int) -> None:
    counted = (
        f"{unknown:,} of the {rows:,} rows have no term or value that the model knows, and get the prior"
    )
    if 2 * unknown > rows:
        log.warning("%s. Is this the right model, language, column and --encoding?", counted)
    elif unknown:
        log.info("%s (predict --mark-unknown marks them).", counted)


def _some(labels: list[str]) -> str:
    shown = ", ".join(repr(label[:40]) for label in labels[:5])
    return shown + (f" and {len(labels) - 5:,} more" if len(labels) > 5 else "")
