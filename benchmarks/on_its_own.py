"""Suites that set mrclassify beside itself: growth, memory, start-up, and every command."""

import tempfile
from collections.abc import Iterator
from typing import Any

from benchmarks.formats import SUFFIXES
from benchmarks.measure import measure, ours, run_once
from benchmarks.workspace import TIMED, Data, Workspace
from mrclassify.settings.resolve import PRESETS
from mrclassify.settings.text import SELECTORS
from mrclassify.settings.training import TEXT_METHODS

Rows = Iterator[dict[str, Any]]

_ONE_TEXT = """
import statistics, sys, timeit, mrclassify
model = mrclassify.load(sys.argv[1])
print(statistics.median(timeit.repeat(lambda: model.predict([sys.argv[2]]), number=1, repeat=5000)))
"""
_ESTIMATOR = """
import sys, mrclassify
from benchmarks.peers import read_corpus
train, test = (read_corpus(path, False)[::-1] for path in sys.argv[1:])
mrclassify.TextClassifier().fit(*train).score(*test)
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
            one, ten = (
                measure(work.train_and_test(data, "--method", method, "--workers", 2))
                for data in (small, large)
            )
            yield _figure(
                f"{name}, {method}: time at ten times the size",
                f"{ten.seconds / one.seconds:.1f}x",
                "11x or less",
            )
            alone = run_once(work.train_and_test(large, "--method", method, "--workers", 1))
            yield _figure(
                f"{large.name}, {method}: two workers against one",
                f"{alone.seconds / ten.seconds:.2f}x",
                "1.6x or more",
            )
    sogou = work.corpus("sogou").train
    validate, train = (
        measure(ours("validate", sogou, "--method", "nb")),
        measure(work.train(sogou, "--method", "nb")),
    )
    yield _figure(
        "sogou, nb: 10-fold validate against one train",
        f"{validate.seconds / train.seconds:.2f}x",
        "2x or less",
    )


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
            f"{run.megabytes:.0f} MB, in {run.seconds:.0f} s",
            "1 GB",
        )
    for method in ("nbsvm", "nb"):
        run = run_once(
            work.train(work.made("many-classes.tsv", "corpora", "many-classes"), "--method", method)
        )
        yield _figure(
            f"{method}: 1,000 classes, a million terms",
            f"{run.megabytes:.0f} MB, in {run.seconds:.0f} s",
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


def commands(work: Workspace) -> Rows:
    """Seconds for every command, method, selector and format."""
    inputs = [
        work.tiny(),
        work.corpus("r8"),
        work.corpus("fudan"),
        work.corpus("20newsgroups"),
        work.corpus("20newsgroups", 10),
    ]
    for runs in zip(*(_commands(work, data) for data in inputs), strict=True):
        run_once(runs[0][1])  # compiles what this command needs
        seconds = (f"{run_once(command).seconds:.1f}" for _, command in runs)
        yield {"command": runs[0][0], **dict(zip((data.name for data in inputs), seconds, strict=True))}


def _commands(work: Workspace, data: Data) -> Iterator[tuple[str, list[Any]]]:
    stem = data.name.replace(" ", "-")
    model = ["--model", work.scratch / f"{stem}.mrc"]
    choices = [("--preset", preset) for preset in PRESETS if preset != "grid-gaussian"]
    choices += [("--method", "nb", "--select", name) for name in SELECTORS if name != "none"]
    choices += [("--stem",), ("--simplify",), ("--word-ngrams", "2")]
    for suffix in SUFFIXES:
        yield f"train, from {suffix}", work.train(work.made(f"{stem}.{suffix}", "formats", data.train))
    for flags in (*choices, *(("--method", method) for method in TEXT_METHODS)):
        yield " ".join(("train", *flags)), work.train(data.train, *flags)
    yield "train (the default)", ours("train", data.train, *model)
    yield "evaluate --report", ours("evaluate", data.test, *model, "--report", work.scratch / "report.html")
    for suffix in ("tsv", "csv", "jsonl", "xlsx"):
        yield (
            f"predict, to {suffix}",
            ours("predict", data.test, *model, "--output", work.scratch / f"out.{suffix}"),
        )
    yield "explain", ours("explain", data.test, *model, "--json")
    yield "inspect", ours("inspect", *model)
    for name in ("tokenize", "terms", "audit"):
        yield name, ours(name, data.train)
    yield "pack", ours("pack", data.train, "--output", work.scratch / "packed", "--overwrite")
    yield "validate --method nb", ours("validate", data.train, "--method", "nb")
    run_once(ours("train", data.train, *model, "--method", "nb"))
    yield "update", ours("update", data.test, *model, "--output", work.model)
    yield "TextClassifier, fit and score", ["-c", _ESTIMATOR, data.train, data.test]


def _figure(what: str, measured: str, target: str) -> dict[str, Any]:
    return {"what": what, "measured": measured, "target": target}
