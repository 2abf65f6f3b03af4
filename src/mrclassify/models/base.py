"""What every trained model offers."""

import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mrclassify.arrays import Bools, Float64s, Hashes, Int64s
from mrclassify.errors import InputError
from mrclassify.formulas.calibration import Calibration, softmax
from mrclassify.rows import Rows
from mrclassify.settings.training import Settings

_MAX_CELLS = 1 << 19


class Scores(NamedTuple):
    values: Float64s  # rows by classes, finite; higher is likelier
    known: Bools  # False where nothing in the row is known to the model
    fingerprints: Hashes  # as in training: equal for identical rows


class Gap(NamedTuple):
    """How far one class is ahead of another, and the parts of that lead, the weightiest first."""

    score: float
    contributions: Sequence[float]  # sum to the score
    parts: Iterable[dict[str, Any]]  # each with at least ``name`` and ``contribution``

    @staticmethod
    def of(score: float, parts: list[dict[str, Any]]) -> "Gap":
        return Gap(score, [part["contribution"] for part in parts], parts)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Model:
    """Subclasses are records, and their fields are the model file's format."""

    settings: Settings
    classes: list[str]  # sorted; of two that tie, the earlier wins
    class_sizes: Int64s
    calibration: Calibration | None = None
    attributes: list[str] | None = None  # the columns of a table of numbers
    label_type: str = "str"  # what the Python API turns labels back into
    parts: Iterable[Any] = ()  # records too large to hold at once, read from the file as needed

    def scores(self, rows: Rows) -> Scores:
        """Thread-safe."""
        raise NotImplementedError

    def explain(self, rows: Rows, best: Int64s, second: Int64s) -> Iterator[Gap]:
        """For each row, why class ``best`` rather than ``second``."""
        raise NotImplementedError

    def describe(self, terms: int) -> dict[str, Any]:
        """Facts for ``inspect``, as JSON values; ``best_terms`` maps each class to this many terms."""
        raise NotImplementedError

    @property
    def rows_at_once(self) -> int:
        """How many rows to score together, so that the tables of rows by classes stay small."""
        neighbours = self.settings.neighbours if self.settings.method == "knn" else 1
        return _MAX_CELLS // max(len(self.classes), neighbours)

    def slices(self, rows: Rows) -> Iterator[Rows]:
        step = self.rows_at_once
        for start in range(0, len(rows), step):
            yield rows if len(rows) <= step else rows.take(np.arange(start, min(start + step, len(rows))))

    def seconds_for(self, input_bytes: int) -> float:
        """A rough time on one core to classify this much input, where it can be out of proportion."""
        return 0.0

    def sizes_by_class(self) -> dict[str, int]:
        return dict(zip(self.classes, self.class_sizes.tolist(), strict=True))

    def explanations(self, rows: Rows, parts: int, class_prior: str | None = None) -> list[dict[str, Any]]:
        """Each row's label, its rival, and the weightiest parts of the gap; one more part holds the rest."""
        scores = self.scores(rows)
        probabilities = self.probabilities(scores, class_prior)
        # The label is the predicted one, even in a tie. Scores order rivals whose probabilities round to 0.
        beaten = np.arange(len(self.classes)) != probabilities.argmax(axis=1)[:, None]
        ranked = np.lexsort((-scores.values, -probabilities, beaten), axis=1)
        explanations = []
        for row, gap in enumerate(self.explain(rows, ranked[:, 0], ranked[:, 1])):
            named = list(itertools.islice(gap.parts, parts))
            if others := gap.contributions[parts:]:
                named.append({"name": f"({len(others)} others)", "contribution": sum(others)})
            best, rival = ranked[row, :2]
            verdict = {"label": self.classes[best], "probability": float(probabilities[row, best])}
            explanations.append(
                {
                    **verdict,
                    "known": bool(scores.known[row]),
                    "rival": self.classes[rival],
                    "score": gap.score,
                    "parts": named,
                }
            )
        return explanations

    def uncalibrated(self, scores: Float64s) -> Float64s:
        return softmax(scores)

    @functools.cached_property
    def prior(self) -> Float64s:
        """The classes' shares that the model's probabilities assume."""
        return self.class_sizes / self.class_sizes.sum()

    def probabilities(self, scores: Scores, class_prior: str | None = None) -> Float64s:
        """Rows by classes. A row with nothing known gets the prior; another prior enters by Bayes' rule."""
        convert = self.uncalibrated if self.calibration is None else self.calibration.probabilities
        probabilities = convert(scores.values)
        if not scores.known.all():
            probabilities[~scores.known] = self.prior
        if class_prior is not None:
            probabilities = np.maximum(probabilities, 1e-300) * (
                self.parse_prior(str(class_prior)) / self.prior
            )
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def parse_prior(self, text: str) -> Float64s:
        if text == "uniform":
            return np.ones(len(self.classes))
        if text == "documents":
            return self.class_sizes.astype(np.float64)
        return _parse_shares(text, self.classes)


def _parse_shares(text: str, classes: Sequence[str]) -> Float64s:
    pairs = re.findall(r"(.+?)=([^,=]+)(?:,|$)", text)  # a label may hold commas
    try:
        shares = {label.strip(): float(share) for label, share in pairs}
    except ValueError:
        shares = {}
    usable = all(0 <= share < math.inf for share in shares.values()) and any(shares.values())
    if shares.keys() != set(classes) or not usable:
        example = ",".join(f"{label}=1" for label in classes[:12]) + (",..." if len(classes) > 12 else "")
        raise InputError(
            f"--class-prior is {text!r}; give uniform, documents, or a share for each class: {example}"
        )
    return np.array([shares[label] for label in classes])
