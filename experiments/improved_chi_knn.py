"""The improved CHI with KNN: the three experiments of the paper behind ``--preset improved-chi-knn``."""

from experiments.corpora import Split
from experiments.lab import (
    Experiment,
    Plot,
    Table,
    by_class,
    measured,
    seconds,
    settings_of,
    speed_ups,
    worker_counts,
)
from mrclassify.formulas.selection import reduce_vocabulary
from mrclassify.inputs.source import MemorySource
from mrclassify.mappers.tokenizing import token_blocks
from mrclassify.pipelines.terms import ranked_terms
from mrclassify.pipelines.training import label_check
from mrclassify.pipelines.vocabulary import build_vocabulary
from mrclassify.runners.choose import open_runner
from mrclassify.settings.running import RunOptions
from mrclassify.stats.term_statistics import TermStatistics

PAPER = "improved-chi-knn"
PRESET = settings_of(PAPER)

PAPER_NODES = (3, 6, 9, 12, 15)
# The last two are small: 32 and 46 training rows, against 548 to 721.
CLASSES = ("C19-Computer", "C31-Enviornment", "C34-Economy", "C39-Sports", "C36-Medical", "C37-Military")


def features(split: Split, options: RunOptions) -> Table:
    """The terms and scores that the jobs select, against the formula applied to all rows at once."""
    source = MemorySource(split.train)
    with open_runner(options) as runner:
        by_jobs, _ = build_vocabulary(source, PRESET, runner, label_check(source))
    (block,) = token_blocks([split.train], PRESET)
    at_once = reduce_vocabulary(TermStatistics.of(block), PRESET)
    runs = {"one process": at_once, "MapReduce": by_jobs}
    ranked = {run: set(ranked_terms(vocabulary, PRESET)) for run, vocabulary in runs.items()}
    common = ranked["one process"] & ranked["MapReduce"]
    for run, vocabulary in runs.items():
        for label in vocabulary.classes:
            own = {term for term in ranked[run] if term.label == label}
            yield {"run": run, "class": label, "terms": len(own), "in_both": len(own & common)}
        in_both = set(at_once.terms.texts.tolist()) & set(by_jobs.terms.texts.tolist())
        yield {"run": run, "class": "(all)", "terms": len(vocabulary), "in_both": len(in_both)}


def selectors(split: Split, options: RunOptions) -> Table:
    for name in ("chi", "chi-f", "improved-chi", "improved-chi-scaled"):
        yield from by_class(measured(split, settings_of(PAPER, select=name), options), selector=name)


def speed_up(split: Split, options: RunOptions) -> Table:
    limits = worker_counts(options)
    times = {count: seconds(limited, measured, split, PRESET) for count, limited in limits.items()}
    return speed_ups(times, PAPER_NODES)


EXPERIMENTS = {
    "knn-features": Experiment(
        features, "text", ["fudan"], Plot("class", ["terms", "in_both"], "run"), CLASSES
    ),
    "knn-selectors": Experiment(
        selectors, "text", ["fudan"], Plot("class", ["precision", "recall", "f1"], "selector"), CLASSES
    ),
    "knn-speed-up": Experiment(speed_up, "text", ["fudan"], Plot("workers", ["speed_up"], "basis"), CLASSES),
}
