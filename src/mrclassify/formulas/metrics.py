"""Accuracy, precision, recall, F1, AUC and calibration error. A zero denominator scores 0."""

from collections import Counter
from statistics import fmean
from typing import Any

import numpy as np

from mrclassify.stats.evaluation import CONFIDENCE_UNIT, ODDS_BITS, Evaluation


def summarize(evaluation: Evaluation) -> dict[str, Any]:
    """The figures as JSON values. Macro averages cover labels that are true of, or given to, some row."""
    predicted: Counter[str] = Counter()
    for guesses in evaluation.confusion.values():
        predicted.update(guesses)
    labels = sorted(evaluation.confusion.keys() | predicted.keys())
    aucs = class_aucs(evaluation)
    classes: dict[str, dict[str, Any]] = {}
    for label in labels:
        guesses = evaluation.confusion.get(label, {})
        right, support = guesses.get(label, 0), sum(guesses.values())
        classes[label] = {
            "precision": right / max(predicted[label], 1),
            "recall": right / max(support, 1),
            "f1": 2 * right / (support + predicted[label]),
            "auc": aucs.get(label),
            "support": support,
        }
    rows, right_rows, confidence = evaluation.reliability.T / [[1], [1], [CONFIDENCE_UNIT]]
    return {
        "rows": evaluation.rows,
        "accuracy": float(right_rows.sum() / evaluation.rows),
        **{
            f"macro_{name}": fmean(figures[name] for figures in classes.values())
            for name in ("precision", "recall", "f1")
        },
        "macro_auc": fmean(aucs.values()) if aucs else None,
        "calibration_error": float(np.abs(right_rows - confidence).sum() / evaluation.rows),
        "unknown_rows": evaluation.unknown_rows,
        "classes": classes,
        "confusion": {
            label: {guess: evaluation.confusion.get(label, {}).get(guess, 0) for guess in labels}
            for label in labels
        },
        "reliability": [
            {"rows": int(count), "confidence": summed / count, "accuracy": right / count}
            for count, right, summed in zip(
                rows.tolist(), right_rows.tolist(), confidence.tolist(), strict=True
            )
            if count
        ],
    }


def class_aucs(evaluation: Evaluation) -> dict[str, float]:
    """One-versus-rest area under the ROC curve, for classes with rows both inside and outside them."""
    odds = evaluation.odds
    bounds = np.searchsorted(odds.codes, np.arange(len(evaluation.classes) + 1) << (ODDS_BITS + 1))
    aucs = {}
    for label, start, stop in zip(evaluation.classes, bounds, bounds[1:], strict=False):
        codes, counts = odds.codes[start:stop], odds.counts[start:stop].astype(np.float64)
        _, level = np.unique(codes >> 1, return_inverse=True)
        inside, outside = np.bincount(level, counts * (codes & 1)), np.bincount(level, counts * (~codes & 1))
        if inside.any() and outside.any():
            aucs[label] = float(inside @ (np.cumsum(outside) - outside / 2) / inside.sum() / outside.sum())
    return aucs
