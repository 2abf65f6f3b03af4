"""Rows and a model in; predictions or evaluation counts out."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.models.base import Model, Scores
from mrclassify.outputs.predictions import Predictions, PredictionTable, tsv_lines
from mrclassify.rows import Rows
from mrclassify.settings.predicting import PredictionOptions
from mrclassify.stats.evaluation import Evaluation
from mrclassify.stats.hashes import RowSample

_MAX_CELLS = 1 << 20  # of rows by classes, scored at once


def predict(
    batches: Iterable[Rows], model: Model, options: PredictionOptions
) -> Iterator[tuple[str, Predictions]]:
    """Keys sort in the order of local input."""
    for start, rows, scores, probabilities in _scored(batches, model, options):
        yield f"{rows.sequence:012}.{start:09}", Predictions.of(rows, probabilities, scores.known, options)


def predict_lines(
    batches: Iterable[Rows], model: Model, options: PredictionOptions
) -> Iterator[tuple[str, bytes]]:
    """Finished TSV lines, for output that stays on the cluster."""
    table = PredictionTable(model.classes, options)
    for place, predictions in predict(batches, model, options):
        for line in tsv_lines(table.columns(predictions, first_row=None)).split(b"\n"):
            yield place, line


def evaluate(
    batches: Iterable[Rows], model: Model, options: PredictionOptions, training_rows: RowSample | None
) -> Iterator[tuple[str, Evaluation]]:
    parts: list[Evaluation] = []
    for _, rows, scores, probabilities in _scored(batches, model, options):
        checked, leaked = training_rows.overlap(scores.fingerprints) if training_rows else (0, 0)
        counted = Evaluation.of(model.classes, rows, probabilities)
        unknown = int((~scores.known).sum())
        parts.append(
            dataclasses.replace(counted, unknown_rows=unknown, checked_rows=checked, leaked_rows=leaked)
        )
        if len(parts) == 16:
            parts = [Evaluation.merge(parts)]
    if parts:
        yield "evaluation", Evaluation.merge(parts)


def _scored(
    batches: Iterable[Rows], model: Model, options: PredictionOptions
) -> Iterator[tuple[int, Rows, Scores, Float64s]]:
    step = max(_MAX_CELLS // len(model.classes), 1)
    for batch in batches:
        for start in range(0, len(batch), step):
            rows = (
                batch if len(batch) <= step else batch.take(np.arange(start, min(start + step, len(batch))))
            )
            scores = model.scores(rows)
            yield start, rows, scores, model.probabilities(scores, options.class_prior)
