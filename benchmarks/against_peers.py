"""Suites that run mrclassify and a peer side by side, each from raw files to test accuracy."""

from collections.abc import Iterator
from typing import Any

from benchmarks.measure import Run, measure, peer, run_once
from benchmarks.workspace import TABLES, TEXTS, TIMED, Data, Workspace

Rows = Iterator[dict[str, Any]]

# Our method, and for each of its peers the speed-up aimed at on a corpus and on ten times its size.
TARGETS = {
    "nbsvm": {"linear-svc": (3, 6), "fasttext": (3, 6), "spark-nb": (8, 5)},
    "complement-nb": {"complement-nb": (2.5, 6)},
}
_PEERS_SETTINGS = ("--weighting", "sublinear-tfidf", "--smoothing", "1")


def accuracy(work: Workspace) -> Rows:
    """Accuracy with no flags, beside scikit-learn."""
    for data in map(work.corpus, (*TEXTS, *TABLES)):
        name = "standardised-knn" if data.name in TABLES else "linear-svc"
        figures = run_once(work.train_and_test(data)).figures
        theirs = run_once(peer(name, data.train, data.test, data.chinese))
        yield {
            "data": data.name,
            "accuracy": _percent(figures["accuracy"]),
            "macro-F1": _percent(figures["macro_f1"]),
            "calibration error": round(figures["calibration_error"], 3),
            "peer": name,
            "peer's accuracy": _percent(theirs.accuracy),
        }


def text(work: Workspace, times: int = 1) -> Rows:
    """Text against scikit-learn, fastText and Spark MLlib."""
    for data in (work.corpus(name, times) for name in TIMED):
        for method, peers in TARGETS.items():
            ours = measure(work.train_and_test(data, "--method", method))
            for name, targets in peers.items():
                theirs = _measure_peer(name, data)
                yield _compare(data, method, ours, name, theirs, targets[times > 1])
                if name == "complement-nb":
                    alike = measure(work.train_and_test(data, "--method", method, *_PEERS_SETTINGS))
                    yield _compare(
                        data, f"{method}, set as the peer", alike, name, theirs, targets[times > 1]
                    )


def large_text(work: Workspace) -> Rows:
    """The same at ten times the size."""
    return text(work, times=10)


def neighbours(work: Workspace) -> Rows:
    """KNN and grid-Gaussian against scikit-learn's nearest neighbours."""
    for data in map(work.corpus, TIMED):
        ours = measure(work.train_and_test(data, "--method", "knn"))
        yield _compare(data, "knn", ours, "cosine-knn", _measure_peer("cosine-knn", data), 3)
    data = work.mixture(10_000_000, 1_000_000)
    ours = measure(work.train_and_test(data))
    yield _compare(data, "grid-gaussian", ours, "tree-knn", _measure_peer("tree-knn", data), 3)


def _measure_peer(name: str, data: Data) -> Run:
    return measure(peer(name, data.train, data.test, data.chinese))


def _compare(data: Data, method: str, ours: Run, name: str, theirs: Run, target: float) -> dict[str, Any]:
    return {
        "data": data.name,
        "method": method,
        "peer": name,
        "speed-up": round(theirs.seconds / ours.seconds, 1),
        "target": target,
        "seconds": f"{ours.seconds:.2f} / {theirs.seconds:.1f}",
        "accuracy": f"{_percent(ours.accuracy)} / {_percent(theirs.accuracy)}",
        "MB": f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
    }


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}"
