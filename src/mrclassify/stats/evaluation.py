"""What is counted while a model classifies labelled rows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.records import record
from mrclassify.rows import Rows
from mrclassify.stats.hashes import run_starts

CONFIDENCE_BINS = 10
KEPT_MISTAKES = 25
EXCERPT_LENGTH = 300
CONFIDENCE_UNIT = 2**24  # confidences are summed as integers, which add up alike in any order
ODDS_BITS = 18  # a float32's exponent and ten digits: odds within 0.1% may tie in the AUC


@record
class Tally:
    """How often each code occurred, in order of code."""

    codes: Int64s
    counts: Int64s

    @staticmethod
    def of(codes: Int64s) -> "Tally":
        ordered = np.sort(codes, axis=None)
        starts = run_starts(ordered)
        return Tally(ordered[starts], np.diff(starts, append=len(ordered)))

    @staticmethod
    def merge(parts: Sequence["Tally"]) -> "Tally":
        codes = np.concatenate([part.codes for part in parts])
        order = np.argsort(codes, kind="stable")
        starts = run_starts(codes[order])
        counts = np.concatenate([part.counts for part in parts])[order]
        return Tally(codes[order[starts]], np.add.reduceat(counts, starts))


@record
class Mistake:
    probability: float
    label: str
    predicted: str
    excerpt: str


@record
class Evaluation:
    classes: list[str]  # the model's
    confusion: dict[str, dict[str, int]]  # true label -> predicted label -> rows
    odds: Tally  # code: class, then the odds given to that class, then whether the row is of it
    reliability: Int64s  # per bin of confidence: rows, right rows, summed confidence
    mistakes: list[Mistake]  # the most confident
    unknown_rows: int = 0  # with no known term
    checked_rows: int = 0  # compared with a sample of the training rows
    leaked_rows: int = 0  # found in it

    @staticmethod
    def of(classes: list[str], rows: Rows, probabilities: Float64s) -> "Evaluation":
        assert rows.labels is not None
        predicted = probabilities.argmax(axis=1)
        confidence = probabilities[np.arange(len(rows)), predicted]
        truth = rows.labels.codes_in(classes)
        right = predicted == truth

        confusion: dict[str, dict[str, int]] = {}
        cells = Tally.of(rows.labels.codes.astype(np.int64) * len(classes) + predicted)
        for code, count in zip(cells.codes.tolist(), cells.counts.tolist(), strict=True):
            label, guess = divmod(code, len(classes))
            confusion.setdefault(rows.labels.names[label], {})[classes[guess]] = count

        bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(np.int64)
        summed = (None, right, np.rint(confidence * CONFIDENCE_UNIT))
        reliability = np.column_stack([np.bincount(bins, each, CONFIDENCE_BINS) for each in summed])

        wrong = np.flatnonzero(~right)
        if len(wrong) > KEPT_MISTAKES:
            wrong = wrong[
                confidence[wrong] >= np.partition(confidence[wrong], -KEPT_MISTAKES)[-KEPT_MISTAKES]
            ]
        names, codes = rows.labels.names, rows.labels.codes
        mistakes = [
            Mistake(float(confidence[row]), names[codes[row]], classes[predicted[row]], _excerpt(rows, row))
            for row in wrong.tolist()
        ]
        odds = _tally_odds(probabilities, truth)
        return Evaluation(classes, confusion, odds, reliability.astype(np.int64), _most_confident(mistakes))

    @staticmethod
    def merge(parts: Sequence["Evaluation"]) -> "Evaluation":
        confusion: dict[str, Counter[str]] = {}
        for part in parts:
            for label, guesses in part.confusion.items():
                confusion.setdefault(label, Counter()).update(guesses)
        return Evaluation(
            parts[0].classes,
            {label: dict(sorted(confusion[label].items())) for label in sorted(confusion)},
            Tally.merge([part.odds for part in parts]),
            np.sum([part.reliability for part in parts], axis=0),
            _most_confident([mistake for part in parts for mistake in part.mistakes]),
            sum(part.unknown_rows for part in parts),
            sum(part.checked_rows for part in parts),
            sum(part.leaked_rows for part in parts),
        )

    @property
    def rows(self) -> int:
        return int(self.reliability[:, 0].sum())


def _tally_odds(probabilities: Float64s, truth: np.ndarray) -> Tally:
    odds = (probabilities / np.maximum(1 - probabilities, 1e-30)).astype(np.float32)
    classes = np.arange(probabilities.shape[1])
    # The bits of a positive float sort as its value does.
    codes = classes << ODDS_BITS | odds.view(np.int32) >> (31 - ODDS_BITS)
    return Tally.of(codes << 1 | (truth[:, None] == classes))


def _most_confident(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda each: (-each.probability, each.excerpt, each.label))[:KEPT_MISTAKES]


def _excerpt(rows: Rows, row: int) -> str:
    return rows.excerpt(row, EXCERPT_LENGTH) if isinstance(rows, Rows) else ""  # a token block has no text
