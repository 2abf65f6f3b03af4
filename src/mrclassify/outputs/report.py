"""An evaluation as one web page that needs nothing beside it."""

import heapq
from importlib import resources
from pathlib import Path

import jinja2

from mrclassify.files import atomic_write
from mrclassify.formulas.metrics import summarize
from mrclassify.models.base import Model
from mrclassify.outputs.plain_tables import MATRIX_CLASSES, printable
from mrclassify.stats.evaluation import Evaluation

_CONFUSIONS = 10
_BEST_TERMS = 10


def write_report(path: str | Path, model: Model, evaluation: Evaluation) -> None:
    page = _render(model, evaluation)
    with atomic_write(path) as stream:
        stream.write(page.encode())


def _render(model: Model, evaluation: Evaluation) -> str:
    metrics = summarize(evaluation)
    classes = metrics["classes"]
    confusions = [
        (rows, label, guess)
        for label, guesses in sorted(evaluation.confusion.items())
        for guess, rows in sorted(guesses.items())
        if guess != label
    ]
    many = len(classes) > MATRIX_CLASSES
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(percent=_percent, count="{:,}".format, printable=printable)
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return environment.from_string(template).render(
        metrics=metrics,
        model=model,
        evaluation=evaluation,
        many=many,
        labels=sorted(classes, key=lambda label: classes[label]["f1"]) if many else list(classes),
        matrix_labels=_most_confused(confusions) if many else list(classes),
        confusions=heapq.nlargest(_CONFUSIONS, confusions, key=lambda each: each[0]),
        unseen=sorted(evaluation.confusion.keys() - set(model.classes)),
        best_terms=model.describe(_BEST_TERMS).get("best_terms"),
    )


def _most_confused(confusions: list[tuple[int, str, str]]) -> list[str]:
    """Both classes of the commonest mistakes, as many as a matrix can show."""
    chosen: set[str] = set()
    for _, label, guess in sorted(confusions, key=lambda each: -each[0]):
        if len(chosen | {label, guess}) > MATRIX_CLASSES:
            break
        chosen.update((label, guess))
    return sorted(chosen)


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
