"""Suites that set mrclassify beside itself: growth, memory and start-up."""

import tempfile
from collections.abc import Iterator
from typing import Any

from benchmarks.measure import measure, ours, run_once, seconds_in_turns
from benchmarks.workspace import TIMED, Workspace

Rows = Iterator[dict[str, Any]]

_ONE_TEXT = """
import statistics, sys, timeit, mrclassify
model = mrclassify.load(sys.argv[1])
print(statistics.median(timeit.repeat(lambda: model.predict([sys.argv[2]]), number=1, repeat=5000)))
"""
_SHORT_TEXTS = {
    "20newsgroups": "The shuttle launch was delayed again by high winds",
    "sogou": "国家队在昨晚的比赛中以二比一获胜",
}


def scaling(work: Workspace) -> Rows:
    """Time against size and workers."""
    for name in TIMED:
        small, large = work.corpus(name), work.corpus(name, 10)
        for method in ("nbsvm", "complement-nb"):
            one, ten, alone = seconds_in_turns(
                *(
                    work.train_and_test(data, "--method", method, "--workers", workers)
                    for data, workers in ((small, 2), (large, 2), (large, 1))
                )
            )
            yield _figure(f"{name}, {method}: time at ten times the size", f"{ten / one:.1f}x", "11x or less")
            faster = f"{alone / ten:.2f}x ({alone:.1f} s to {ten:.1f} s)"
            yield _figure(f"{large.name}, {method}: two workers against one", faster, "1.6x or more")
    sogou = work.corpus("sogou").train
    validate, train = seconds_in_turns(
        ours("validate", sogou, "--method", "nb"), work.train(sogou, "--method", "nb")
    )
    yield _figure("sogou, nb: 10-fold validate against one train", f"{validate / train:.2f}x", "2x or less")


def memory(work: Workspace) -> Rows:
    """Peak memory of training."""
    for name in TIMED:
        source = work.corpus(name).train
        sizes = (
            work.made(f"{name}-{size}MB.tsv", "corpora", "megabytes", source, size) for size in (100, 1000)
        )
        small, large = (run_once(work.train(path, "--method", "nb")).megabytes for path in sizes)
        grown = f"{small:.0f} to {large:.0f} MB, {large / small - 1:+.0%}"
        yield _figure(f"{name}, nb: 100 MB to 1 GB, fixed vocabulary", grown, "+25% or less")
        run = run_once(work.train(work.made(f"{name}-2GB.tsv", "corpora", "growing-megabytes", source, 2000)))
        yield _figure(
            f"{name}, nbsvm: 2 GB, growing vocabulary",
            f"{run.megabytes:.0f} MB",
            "1 GB",
        )
    for method in ("nbsvm", "nb"):
        run = run_once(
            work.train(work.made("many-classes.tsv", "corpora", "many-classes"), "--method", method)
        )
        yield _figure(
            f"{method}: 1,000 classes, a million terms",
            f"{run.megabytes:.0f} MB",
            "4 GB",
        )


def latency(work: Workspace) -> Rows:
    """Start-up and single predictions."""
    yield _figure("--help", f"{measure(ours('--help')).seconds:.2f} s", "0.3 s")
    line = work.scratch / "line.txt"
    for name, text in _SHORT_TEXTS.items():
        command = work.train_and_test(work.corpus(name))
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (run_once(command, MRCLASSIFY_CACHE=cache).seconds for _ in range(2))
        yield _figure(f"{name}: added by the first run on a machine", f"{cold - warm:.1f} s", "15 s")
        line.write_text(text + "\n", encoding="utf-8")
        seconds = measure(ours("predict", line, "--model", work.model)).seconds
        yield _figure(f"{name}: one line from the command line", f"{seconds:.2f} s", "1.5 s")
        seconds = float(run_once(["-c", _ONE_TEXT, work.model, text]).output)
        yield _figure(f"{name}: one short text through a loaded model", f"{seconds * 1e6:.0f} µs", "200 µs")


def _figure(what: str, measured: str, target: str) -> dict[str, Any]:
    return {"what": what, "measured": measured, "target": target}
