"""Suites that time every command, method, selector and format once, to show where to profile."""

from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.formats import TABLE_SUFFIXES, TEXT_SUFFIXES
from benchmarks.measure import ours, run_once
from benchmarks.workspace import Data, Workspace
from mrclassify.settings.resolve import PRESETS
from mrclassify.settings.text import SELECTORS
from mrclassify.settings.training import TEXT_METHODS

Rows = Iterator[dict[str, Any]]
Commands = Iterator[tuple[str, list[Any]]]

_TEXT_ESTIMATOR = """
import sys, mrclassify
from benchmarks.peers import read_corpus
train, test = (read_corpus(path, False)[::-1] for path in sys.argv[1:])
mrclassify.TextClassifier().fit(*train).score(*test)
"""
_TABLE_ESTIMATOR = """
import sys, mrclassify, pyarrow.csv
train, test = ((t.drop("label"), t["label"].to_numpy()) for t in map(pyarrow.csv.read_csv, sys.argv[1:]))
mrclassify.GridGaussianClassifier().fit(*train).score(*test)
"""


def commands(work: Workspace) -> Rows:
    """Seconds for every command, method, selector and format on text."""
    corpora = map(work.corpus, ("thucnews-titles", "fudan", "20newsgroups"))
    return _timed(work, _on_text, [work.tiny(), *corpora, work.corpus("20newsgroups", 10)])


def table_commands(work: Workspace) -> Rows:
    """The same on tables of numbers."""
    tables = map(work.corpus, ("magic", "shuttle"))
    return _timed(work, _on_table, [work.mixture(300, 100), *tables, work.mixture(450_000, 45_000)])


def _timed(work: Workspace, listing: Callable[[Workspace, Data], Commands], inputs: list[Data]) -> Rows:
    for runs in zip(*(listing(work, data) for data in inputs), strict=True):
        for _, command in runs[:2]:  # compiles what this command needs
            run_once(command)
        seconds = (f"{run_once(command).seconds:.1f}" for _, command in runs)
        yield {"command": runs[0][0], **dict(zip((data.name for data in inputs), seconds, strict=True))}


def _on_text(work: Workspace, data: Data) -> Commands:
    choices = [("--method", method) for method in TEXT_METHODS if method != "nbsvm"]
    choices += [("--preset", preset) for preset in PRESETS if preset != "grid-gaussian"]
    choices += [("--method", "nb", "--select", name) for name in SELECTORS if name != "none"]
    choices += [("--stem",), ("--simplify",), ("--word-ngrams", "2")]
    yield from _on_either(work, data, TEXT_SUFFIXES, choices, updatable=("--method", "nb"))
    for name in ("tokenize", "terms"):
        yield name, ours(name, data.train)
    yield "Python: fit and score", ["-c", _TEXT_ESTIMATOR, data.train, data.test]


def _on_table(work: Workspace, data: Data) -> Commands:
    choices = [("--preset", "grid-gaussian"), ("--no-row-cells",)]
    yield from _on_either(
        work, data, TABLE_SUFFIXES, choices, updatable=("--resolution", "5", "--ranges=-100:200")
    )
    yield "Python: fit and score", ["-c", _TABLE_ESTIMATOR, data.train, data.test]


def _on_either(
    work: Workspace, data: Data, suffixes: tuple[str, ...], choices: list[Any], updatable: tuple[str, ...]
) -> Commands:
    stem = data.name.replace(" ", "-").replace(",", "")
    model = ["--model", work.scratch / f"{stem}.mrc"]
    yield "train", ours("train", data.train, *model)
    for suffix in suffixes:
        yield f"train, from {suffix}", work.train(work.made(f"{stem}.{suffix}", "formats", data.train))
    for flags in choices:
        yield " ".join(("train", *flags)), work.train(data.train, *flags)
    yield "evaluate --report", ours("evaluate", data.test, *model, "--report", work.scratch / "report.html")
    for suffix in ("tsv", "csv", "jsonl", "xlsx"):
        output = work.scratch / f"out.{suffix}"
        yield f"predict, to {suffix}", ours("predict", data.test, *model, "--output", output)
    yield "explain", ours("explain", data.test, *model, "--json")
    yield "inspect", ours("inspect", *model)
    yield "audit", ours("audit", data.train)
    yield "pack", ours("pack", data.train, "--output", work.scratch / "packed", "--overwrite")
    yield " ".join(("validate", *updatable)), ours("validate", data.train, *updatable)
    run_once(ours("train", data.train, *model, *updatable))
    yield "update", ours("update", data.test, *model, "--output", work.model)
