"""Using a trained model in this process, with no job."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mrclassify import records
from mrclassify.arrays import Float64s
from mrclassify.errors import InputError
from mrclassify.inputs.objects import table_batches, text_batches
from mrclassify.models.base import Model
from mrclassify.models.file import load_model, save_model
from mrclassify.parallel import ordered_map
from mrclassify.rows import Rows

T = TypeVar("T")

_LABEL_TYPES: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "bool": "True".__eq__}


def load(path: str | Path, workers: int | None = None) -> "Classifier":
    """Read a model file. Large inputs are classified by ``workers`` threads; by default, one a core."""
    return Classifier(load_model(path), workers)


class Classifier:
    """A trained model. Threads may share it.

    A text model takes a list, array, Series, one-column DataFrame or generator of strings. A model of
    numbers takes a list of rows, an array, or a DataFrame, whose columns are matched by name.
    ``class_prior`` is "uniform", "documents" or shares such as "A=3,B=1"; by default, the model's own.
    """

    def __init__(self, model: Model, workers: int | None = None) -> None:
        self.model, self.workers = model, workers
        self._labels = _typed_labels(model)  # in the model's order, where "10" comes before "2"
        self._order = np.argsort(self._labels)
        self.classes_ = self._labels[self._order]

    def predict(self, rows: Any, class_prior: str | None = None) -> np.ndarray:
        """Each row's most probable label."""
        best = self._map(lambda batch: self._probabilities(batch, class_prior).argmax(axis=1), rows)
        return self._labels[np.concatenate(best or [np.empty(0, np.int64)])]

    def predict_proba(self, rows: Any, class_prior: str | None = None) -> Float64s:
        """Rows by classes, in the order of ``classes_``."""
        parts = self._map(lambda batch: self._probabilities(batch, class_prior).take(self._order, 1), rows)
        return np.concatenate(parts or [np.empty((0, len(self.classes_)))])

    def explain(self, rows: Any, parts: int = 10, class_prior: str | None = None) -> list[dict[str, Any]]:
        """For each row its ``label``, the ``rival`` label, and ``parts`` that sum to the ``score``.

        ``class_prior`` bears on the labels and the probability, but the score is the model's own.
        """
        if parts < 1:
            raise InputError(f"parts is {parts}; it must be 1 or more.")
        typed = dict(zip(self.model.classes, self._labels.tolist(), strict=True))
        batches = self._map(lambda batch: self.model.explanations(batch, parts, class_prior), rows)
        return [
            {**each, "label": typed[each["label"]], "rival": typed[each["rival"]]}
            for each in itertools.chain.from_iterable(batches)
        ]

    def save(self, path: str | Path) -> None:
        """Write the model file that ``load`` and the command line read."""
        save_model(self.model, path)

    def __repr__(self) -> str:
        return f"<mrclassify.Classifier: {self.model.settings.method}, {len(self.classes_):,} classes>"

    def __reduce__(self) -> tuple[Any, ...]:
        # As bytes: a model holds open files and locks, and joblib would make its arrays read-only.
        whole = dataclasses.replace(self.model, parts=tuple(self.model.parts))
        return _unpickle, (type(whole), b"".join(records.encode(whole)), self.workers)

    def _probabilities(self, batch: Rows, class_prior: str | None) -> Float64s:
        return self.model.probabilities(self.model.scores(batch), class_prior)

    def _map(self, function: Callable[[Rows], T], rows: Any) -> list[T]:
        """The function's result for each batch, in order, with only a few batches alive at once."""
        batches = self._batches(rows)
        first = list(itertools.islice(batches, 2))
        if len(first) < 2:
            return [function(batch) for batch in first]
        return list(ordered_map(function, itertools.chain(first, batches), self.workers))

    def _batches(self, rows: Any) -> Iterator[Rows]:
        max_rows = self.model.rows_at_once
        if self.model.attributes:
            return table_batches(rows, self.model.attributes, max_rows)
        return text_batches(rows, max_rows)


def _typed_labels(model: Model) -> np.ndarray:
    """Strings, unless all are of the type trained on: ``update`` may have added others."""
    try:
        labels = list(map(_LABEL_TYPES.get(model.label_type, str), model.classes))
    except ValueError:
        labels = []
    if model.label_type == "str" or list(map(str, labels)) != model.classes:
        return np.array(model.classes, object)
    return np.array(labels)


def _unpickle(kind: type[Model], encoded: bytes, workers: int | None) -> Classifier:
    """Unpickling ``kind`` imports its module, which registers its records."""
    return Classifier(records.decode(bytearray(encoded)), workers)
