"""Classified rows, and the table that they become."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from mrclassify.arrays import Bools, Float64s, Int64s
from mrclassify.records import record
from mrclassify.rows import Rows
from mrclassify.settings.predicting import PredictionOptions
from mrclassify.strings import Strings

_FIELD_BREAKS = re.compile("[\t\r\n]")


@record
class Predictions:
    class_ids: Int64s  # rows by rank, the most probable first
    probabilities: Float64s  # likewise
    all_probabilities: Float64s | None
    known: Bools
    ids: Strings | None
    kept: list[Strings]

    @staticmethod
    def of(rows: Rows, probabilities: Float64s, known: Bools, options: PredictionOptions) -> "Predictions":
        if options.top == 1:
            ranked = probabilities.argmax(axis=1)[:, None]
        else:
            ranked = np.argsort(-probabilities, axis=1, kind="stable")[:, : options.top].copy()
        every = probabilities if options.all_probabilities else None
        return Predictions(
            ranked, np.take_along_axis(probabilities, ranked, 1), every, known, rows.ids, rows.kept
        )

    def __len__(self) -> int:
        return len(self.known)

    def abstains(self, min_probability: float) -> Bools:
        return (self.probabilities[:, 0] < min_probability) | (~self.known & (min_probability > 0))


class PredictionTable:
    """Columns: id, label, probability, then further ranks, every class, the evidence mark, kept columns."""

    def __init__(self, classes: Sequence[str], options: PredictionOptions, kept_columns: Sequence[str] = ()):
        self._labels = np.array([*classes, ""], object)
        self._options = options
        ranks = range(2, min(options.top, len(classes)) + 1)
        self.header = [
            *("id", "label", "probability"),
            *(f"{name}_{rank}" for rank in ranks for name in ("label", "probability")),
            *(f"p({label})" for label in classes if options.all_probabilities),
            *(["evidence"] if options.mark_unknown else []),
        ]
        for name in kept_columns:  # a kept `label` must not pass for the prediction
            while name in self.header:
                name = f"input_{name}"
            self.header.append(name)

    def columns(self, predictions: Predictions, first_row: int | None) -> list[Any]:
        """Lists of strings, and arrays of probabilities. Rows with no id count from ``first_row``."""
        count = len(predictions)
        if predictions.ids is not None:
            ids = predictions.ids.tolist()
        else:
            ids = [""] * count if first_row is None else list(map(str, range(first_row, first_row + count)))
        class_ids = predictions.class_ids.copy()
        class_ids[predictions.abstains(self._options.min_probability), 0] = -1
        columns: list[Any] = [ids]
        for rank in range(class_ids.shape[1]):
            columns += [self._labels[class_ids[:, rank]].tolist(), predictions.probabilities[:, rank]]
        if predictions.all_probabilities is not None:
            columns += list(predictions.all_probabilities.T)
        if self._options.mark_unknown:
            columns.append(np.where(predictions.known, "found", "none").tolist())
        return columns + [column.tolist() for column in predictions.kept]


def formatted(column: Any) -> list[str]:
    return column if isinstance(column, list) else list(map("{:.6g}".format, column.tolist()))


def tsv_field(text: str) -> str:
    """A TAB, CR or LF becomes a space: TSV has no quoting."""
    return _FIELD_BREAKS.sub(" ", text)


def tsv_lines(columns: Sequence[Any]) -> bytes:
    """Without a final line end."""
    fields = [formatted(column) for column in columns]
    for index, column in enumerate(fields):
        if _FIELD_BREAKS.search("".join(column)):
            fields[index] = list(map(tsv_field, column))
    return "\n".join(map("\t".join, zip(*fields, strict=True))).encode()
