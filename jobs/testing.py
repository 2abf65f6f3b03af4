"""What the testing jobs share: any model, applied to rows."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.jobs.base import BlockJob, Pair
from mrclassify.mappers import scoring
from mrclassify.models.base import Model
from mrclassify.models.text import TextModel
from mrclassify.reducers.merging import merge_by_key
from mrclassify.rows import Rows
from mrclassify.settings.option import check, given
from mrclassify.settings.predicting import PredictionOptions
from mrclassify.settings.reading import ReadingOptions
from mrclassify.stats.subsets import Holdout


class TestingJob(BlockJob):
    """Reads rows. Writes, by the context's ``emit``: an ``evaluation``, ``predictions`` or TSV ``lines``."""

    TITLE = "Classifying"
    SIDE_INPUTS = {
        "model": "a model that `mrclassify train` wrote",
        "training_rows": "a sample of the training rows, to count those that the input repeats",
    }
    OPTION_GROUPS = (PredictionOptions, ReadingOptions)

    def configure_args(self) -> None:
        super().configure_args()
        self.arg_parser.add_argument(
            "--emit",
            choices=("lines", "predictions", "evaluation"),
            default="lines",
            help="TSV lines for unlabelled rows (default), the same as records, or counts for labelled rows",
        )

    def context_from_flags(self) -> dict[str, Any]:
        options = PredictionOptions(**given(self.options, PredictionOptions))
        check(options)
        layout = self.layout_from_flags(self.model.settings, labelled=self.options.emit == "evaluation")
        if (
            layout.id is None and not layout.kept
        ):  # output comes in any order, so it must say what it is about
            layout = dataclasses.replace(layout, kept=layout.features)
        return {
            "settings": self.model.settings,
            "layout": layout,
            "emit": self.options.emit,
            "options": options,
        }

    def steps(self) -> list[MRStep]:
        if self.context["emit"] == "evaluation":
            return [MRStep(mapper=self.evaluate, reducer=merge_by_key)]
        return [MRStep(mapper=self.predict)]

    @property
    def model(self) -> Model:
        return self.required_side_input("model")

    def evaluate(self, batches: Iterator[Rows]) -> Iterator[Pair]:
        (training_rows,) = self.side_input("training_rows") or [None]
        holdout, model = self.context.get("subset"), self.model
        if isinstance(holdout, Holdout) and isinstance(model, TextModel):
            batches = (rows.take(holdout.members(model.tokenize(rows))) for rows in batches)
        return scoring.evaluate(batches, self.model, self.context["options"], training_rows)

    def predict(self, batches: Iterator[Rows]) -> Iterator[Pair]:
        predict = scoring.predict_lines if self.context["emit"] == "lines" else scoring.predict
        return predict(batches, self.model, self.context["options"])
