"""From scores to probabilities that mean what they say."""

import math

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.stats.hashes import MIN_HELD_BACK

_RIDGE = 0.01


@record
class HeldBackScores:
    """Distinct training rows, scored by a model that has not seen them, in order of fingerprint."""

    scores: Float64s
    class_ids: Int32s
    copies: Int64s

    def accuracy(self) -> float:
        return float(np.average(self.scores.argmax(axis=1) == self.class_ids, weights=self.copies))


@record
class Calibration:
    """P(the best label is right) = sigmoid(slope * (best score - second score) + intercept).

    The other labels share the rest in the order of their scores, and none overtakes the best.
    """

    slope: float
    intercept: float

    def probabilities(self, scores: Float64s) -> Float64s:
        probabilities = np.empty_like(scores)
        _calibrate(scores, self.slope, self.intercept, probabilities)
        return probabilities


def fit_calibration(held: HeldBackScores) -> Calibration | None:
    """Logistic regression of being right on the margin; None with too few rows to fit it."""
    if len(held.copies) < MIN_HELD_BACK:
        return None
    top_two = np.partition(held.scores, -2, axis=1)[:, -2:]
    margins = top_two[:, 1] - top_two[:, 0]
    scale = float(np.median(margins)) or 1.0
    # One right and one wrong row at margin 0 keep the fit finite when no held-back row is wrong.
    design = np.column_stack([np.append(margins / scale, [0, 0]), np.ones(len(margins) + 2)])
    right = np.append(held.scores.argmax(axis=1) == held.class_ids, [True, False])
    weights = np.append(held.copies, [1, 1])

    def loss(coefficients: Float64s) -> float:
        logits = design @ coefficients
        return (
            weights @ np.logaddexp(0, np.where(right, -logits, logits))
            + _RIDGE * coefficients @ coefficients / 2
        )

    fitted = np.zeros(2)
    for _ in range(100):
        predicted = 0.5 + 0.5 * np.tanh(design @ fitted / 2)
        gradient = design.T @ (weights * (predicted - right)) + _RIDGE * fitted
        curvature = (design.T * (weights * predicted * (1 - predicted))) @ design + _RIDGE * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        while loss(fitted - step) > loss(fitted):
            step /= 2
        fitted -= step
        if np.abs(step).max() < 1e-7:
            break
    if fitted[0] <= 0:  # margins tell nothing: every row gets the share that was right
        share = np.average(right, weights=weights)
        return Calibration(1e-6 / scale, math.log(share / (1 - share)))
    # Rounded, so that the last bits of one machine's linear algebra do not reach the model.
    return Calibration(float(f"{fitted[0] / scale:.6g}"), float(f"{fitted[1]:.6g}"))


def softmax(scores: Float64s) -> Float64s:
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


@kernel
def _calibrate(scores: Float64s, slope: float, intercept: float, out: Float64s) -> None:
    rows, classes = scores.shape
    for row in range(rows):
        best, second = 0, -np.inf
        for other in range(1, classes):
            if scores[row, other] > scores[row, best]:
                best, second = other, scores[row, best]
            elif scores[row, other] > second:
                second = scores[row, other]
        total = 0.0
        for other in range(classes):
            out[row, other] = 0.0 if other == best else math.exp(slope * (scores[row, other] - second))
            total += out[row, other]
        rest = 1 / (1 + math.exp(slope * (scores[row, best] - second) + intercept))
        rest = min(rest, (1 - 1 / classes) * (1 - 1e-6))
        # Where the runner-up's share would pass the best label, even the others out just enough.
        even, ceiling = rest / (classes - 1), (1 - rest) * (1 - 1e-7)
        kept = (ceiling - even) / (rest / total - even) if rest / total > ceiling else 1.0
        for other in range(classes):
            out[row, other] = kept * rest * out[row, other] / total + (1 - kept) * even
        out[row, best] = 1 - rest
