"""What the experiments share: how one is declared, and training, scoring and timing by the pipelines."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from experiments.corpora import Split
from mrclassify.formulas.metrics import summarize
from mrclassify.inputs.source import MemorySource
from mrclassify.models.base import Model
from mrclassify.parallel import available_cores
from mrclassify.pipelines.scoring import count_outcomes
from mrclassify.pipelines.training import train
from mrclassify.rows import Rows
from mrclassify.runners.choose import open_runner
from mrclassify.settings.resolve import resolve
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings

Table = Iterator[dict[str, Any]]

TIMED_RUNS = 3
# --workers bounds only this machine; these properties bound a cluster.
_HADOOP_LIMITS = ("mapreduce.job.running.map.limit", "mapreduce.job.running.reduce.limit")
TASK_LIMITS = {"hadoop": _HADOOP_LIMITS, "emr": _HADOOP_LIMITS, "spark": ("spark.cores.max",)}


class Plot(NamedTuple):
    """A panel for each corpus and ``y``: lines where ``x`` is a number, and dots where it is a name."""

    x: str
    y: Sequence[str]
    series: str | None = None
    log: bool = False


class Experiment(NamedTuple):
    run: Callable[[Split, RunOptions], Table]
    kind: str
    corpora: Sequence[str]  # used without DATA
    plot: Plot
    classes: Sequence[str] = ()  # of those corpora, if not all


def settings_of(preset: str | None = None, **options: Any) -> Settings:
    """The papers have no calibration, and no experiment reads a probability."""
    return resolve({"calibrate": False, **options}, preset)


def fitted(rows: Rows, settings: Settings, options: RunOptions) -> Model:
    with open_runner(options) as runner:
        return train(MemorySource(rows), settings, runner).model


def tested(model: Model, rows: Rows, options: RunOptions) -> dict[str, Any]:
    with open_runner(options) as runner:
        return summarize(count_outcomes(model, MemorySource(rows), runner))


def measured(split: Split, settings: Settings, options: RunOptions) -> dict[str, Any]:
    return tested(fitted(split.train, settings, options), split.test, options)


def scores(figures: dict[str, Any], *names: str) -> dict[str, float]:
    return {name: figures[name] for name in names or ("accuracy", "macro_f1")}


def by_class(figures: dict[str, Any], **columns: Any) -> Table:
    """Precision, recall and F1 of each class, and their means."""
    names = ("precision", "recall", "f1")
    for label, own in figures["classes"].items():
        yield {**columns, "class": label, "test_rows": own["support"], **scores(own, *names)}
    means = {name: figures[f"macro_{name}"] for name in names}
    yield {**columns, "class": "(mean)", "test_rows": figures["rows"], **means}


def seconds(options: RunOptions, work: Callable[..., object], *arguments: Any) -> float:
    """Of ``work(*arguments, options)``: the best of a few runs, since the first also loads the kernels.

    Other runners start their tasks afresh each time, and run once.
    """
    times = []
    for _ in range(1 if options.runner else TIMED_RUNS):
        start = time.perf_counter()
        work(*arguments, replace(options, work_dir=None))  # or finished jobs would be reused
        times.append(time.perf_counter() - start)
    return min(times)


def worker_counts(options: RunOptions) -> dict[int, RunOptions]:
    """1, 2, 4 ... tasks at once, up to ``--workers`` or this machine's cores."""
    most = options.workers or available_cores()
    counts = sorted({most, *(2**power for power in range(most.bit_length()))})
    limits = TASK_LIMITS.get(options.runner, ())
    return {
        count: replace(
            options, workers=count, jobconf=(*options.jobconf, *(f"{key}={count}" for key in limits))
        )
        for count in counts
    }


def speed_ups(times: dict[int, float], wanted: Iterable[int]) -> Table:
    """The measured times, then Amdahl's law through the first and the last for more workers than those."""
    most = max(times)
    rows = [(count, taken, "measured") for count, taken in times.items()]
    if most > 1:
        parallel = min(max((1 - times[most] / times[1]) / (1 - 1 / most), 0), 1)
        rows += [(n, times[1] * (1 - parallel + parallel / n), "projected") for n in wanted if n > most]
    for count, taken, basis in rows:
        yield {"workers": count, "seconds": taken, "speed_up": times[1] / taken, "basis": basis}
