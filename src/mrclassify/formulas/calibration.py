"""From scores to probabilities that mean what they say."""

import math

import numpy as np

from mrclassify.arrays import Bools, Float64s, Int32s, Int64s
from mrclassify.kernels import kernel, subkernel
from mrclassify.records import record
from mrclassify.stats.hashes import MIN_HELD_BACK

_RIDGE = 0.01
_ROOT_COST = 2.0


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
    """P(the best label is right) = sigmoid(slope * margin + intercept), the margin being best - second score.

    The margin's square root is taken ``roots`` times first: scores on raw counts grow with a document's
    length far faster than certainty does. The other labels share the rest in the order of their scores,
    and none overtakes the best.
    """

    slope: float
    intercept: float
    roots: int

    def probabilities(self, scores: Float64s) -> Float64s:
        probabilities = np.empty_like(scores)
        _calibrate(scores, self.slope, self.intercept, self.roots, probabilities)
        return probabilities


def fit_calibration(held: HeldBackScores) -> Calibration | None:
    """Logistic regression of being right on the margin; None with too few rows to fit it."""
    if len(held.copies) < MIN_HELD_BACK:
        return None
    top_two = np.partition(held.scores, -2, axis=1)[:, -2:]
    # One right and one wrong row at margin 0 keep the fit finite when no held-back row is wrong.
    margins = np.append(top_two[:, 1] - top_two[:, 0], [0, 0])
    right = np.append(held.scores.argmax(axis=1) == held.class_ids, [True, False])
    weights = np.append(held.copies, [1, 1])
    fits = [_fit_logistic(margins ** (0.5**roots), right, weights) for roots in range(3)]
    # A root must earn its place by a clear gain in log-likelihood.
    roots = min(range(3), key=lambda roots: fits[roots][0] + _ROOT_COST * roots)
    # Rounded, so that the last bits of one machine's linear algebra do not reach the model.
    slope, intercept = (float(f"{value:.6g}") for value in fits[roots][1:])
    return Calibration(slope, intercept, roots)


def _fit_logistic(margins: Float64s, right: Bools, weights: Int64s) -> tuple[float, float, float]:
    """The loss, slope and intercept, by Newton's method."""
    scale = float(np.sort(margins)[len(margins) // 2]) or 1.0
    design = np.column_stack([margins / scale, np.ones(len(margins))])

    def loss(coefficients: Float64s) -> float:
        logits = design @ coefficients
        penalty = _RIDGE * coefficients @ coefficients / 2
        return weights @ np.logaddexp(0, np.where(right, -logits, logits)) + penalty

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
        fitted = np.array([1e-6, math.log(share / (1 - share))])
    return loss(fitted), fitted[0] / scale, fitted[1]


def softmax(scores: Float64s) -> Float64s:
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


@subkernel
def _root(value: float, times: int) -> float:
    for _ in range(times):
        value = math.sqrt(value)
    return value


@kernel
def _calibrate(scores: Float64s, slope: float, intercept: float, roots: int, out: Float64s) -> None:
    rows, classes = scores.shape
    for row in range(rows):
        best, second = 0, -np.inf
        for other in range(1, classes):
            if scores[row, other] > scores[row, best]:
                best, second = other, scores[row, best]
            elif scores[row, other] > second:
                second = scores[row, other]
        margin, total = _root(scores[row, best] - second, roots), 0.0
        for other in range(classes):
            behind = _root(scores[row, best] - scores[row, other], roots) - margin
            out[row, other] = 0.0 if other == best else math.exp(-slope * behind)
            total += out[row, other]
        rest = 1 / (1 + math.exp(slope * margin + intercept))
        rest = min(rest, (1 - 1 / classes) * (1 - 1e-6))
        # Where the runner-up's share would pass the best label, even the others out just enough.
        even, ceiling = rest / (classes - 1), (1 - rest) * (1 - 1e-7)
        kept = (ceiling - even) / (rest / total - even) if rest / total > ceiling else 1.0
        for other in range(classes):
            out[row, other] = kept * rest * out[row, other] / total + (1 - kept) * even
        out[row, best] = 1 - rest
