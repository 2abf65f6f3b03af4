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


def predict(
    batches: Iterable[Rows], model: Model, options: PredictionOptions
) -> Iterator[tuple[str, Predictions]]:
    """Keys sort in the order of local input."""
    for number, rows, scores, probabilities in _scored(batches, model, options):
        yield f"{rows.sequence:012}.{number:09}", Predictions.of(rows, probabilities, scores.known, options)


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
        # Rows with no words all look alike, but repeat nothing.
        fingerprints = np.where(scores.known, scores.fingerprints, ~scores.fingerprints)
        checked, leaked = training_rows.overlap(fingerprints) if training_rows else (0, 0)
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
    for batch in batches:
        for number, rows in enumerate(model.slices(batch)):
            scores = model.scores(rows)
            yield number, rows, scores, model.probabilities(scores, options.class_prior)
