"""Naive Bayes on chi-square terms: the three experiments of the paper behind ``--preset chi-nb``."""

from experiments.corpora import Split, resized
from experiments.lab import (
    Experiment,
    Plot,
    Table,
    by_class,
    fitted,
    measured,
    seconds,
    settings_of,
    speed_ups,
    worker_counts,
)
from mrclassify.settings.running import RunOptions

PRESET = settings_of("chi-nb")
PLAIN = settings_of(method="nb")

PAPER_NODES = (2, 3, 4)
SHARES = (1 / 64, 1 / 16, 1 / 4, 1 / 2, 1)
FEWEST_ROWS = 100


def workers(split: Split, options: RunOptions) -> Table:
    limits = worker_counts(options)
    times = {count: seconds(limited, fitted, split.train, PRESET) for count, limited in limits.items()}
    return speed_ups(times, PAPER_NODES)


def growth(split: Split, options: RunOptions) -> Table:
    """The paper's serial run is plain NB; the preset on one worker shows what parallelism alone is worth."""
    runs = {
        "plain NB, serial": (PLAIN, RunOptions(workers=1)),
        "chi-nb, serial": (PRESET, RunOptions(workers=1)),
        "chi-nb, parallel": (PRESET, options),
    }
    total = len(split.train)
    for count in sorted({min(max(round(total * share), FEWEST_ROWS), total) for share in SHARES}):
        rows = resized(split.train, count)
        for name, (settings, where) in runs.items():
            yield {"rows": count, "run": name, "seconds": seconds(where, fitted, rows, settings)}


def classes(split: Split, options: RunOptions) -> Table:
    for name, settings in {"plain NB": PLAIN, "chi-nb": PRESET}.items():
        yield from by_class(measured(split, settings, options), method=name)


EXPERIMENTS = {
    "chi-nb-workers": Experiment(workers, "text", ["sogou"], Plot("workers", ["seconds"], "basis")),
    "chi-nb-growth": Experiment(growth, "text", ["sogou"], Plot("rows", ["seconds"], "run", log=True)),
    "chi-nb-classes": Experiment(
        classes, "text", ["sogou"], Plot("class", ["precision", "recall", "f1"], "method")
    ),
}
