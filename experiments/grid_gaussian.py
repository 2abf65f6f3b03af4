"""Gaussians on a grid: the experiments of the paper behind ``--preset grid-gaussian``."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from experiments.corpora import Split, joined, resized
from experiments.lab import Experiment, Plot, Table, fitted, scores, seconds, settings_of, tested
from mrclassify import wire
from mrclassify.inputs.source import MemorySource
from mrclassify.jobs.base import Pair
from mrclassify.jobs.grid_statistics_job import GridStatisticsJob
from mrclassify.pipelines.validation import validate
from mrclassify.records import size_of
from mrclassify.rows import Rows
from mrclassify.runners.choose import open_runner
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings
from mrclassify.stats.cells import Grid
from mrclassify.stats.moments import CellMoments, moment_width
from mrclassify.stats.subsets import ClassSample, Fold, Folds

PRESET = settings_of("grid-gaussian")
VARIANTS = {"--preset grid-gaussian": PRESET, "--method grid-gaussian": settings_of(method="grid-gaussian")}

FOLDS = 10
ENLARGED_ROWS, NOISE = 10_000, 0.1  # of each attribute's standard deviation
MAP_TASKS = 8


def iris(split: Split, options: RunOptions) -> Table:
    """Cross-validation. Only a fold's training rows are enlarged: noisy copies of a test row would leak."""
    rows = joined(split)
    folds = Folds.deal(ClassSample.of(rows), FOLDS, seed=0)
    right: dict[tuple[str, str], float] = {}
    for number in np.unique(folds.of(rows)).tolist():
        train, test = (Fold(folds, number, testing).apply(rows) for testing in (False, True))
        for size, training in {"as given": train, "enlarged": enlarged(train)}.items():
            accuracies = {
                name: tested(fitted(training, settings, options), test, options)["accuracy"]
                for name, settings in VARIANTS.items()
            }
            tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
            tree.fit(training.values, training.labels.codes)
            accuracies["decision tree"] = tree.score(test.values, test.labels.codes)
            for name, accuracy in accuracies.items():
                right[name, size] = right.get((name, size), 0) + accuracy * len(test)
    for (name, size), count in right.items():
        yield {"method": name, "training_rows": size, "accuracy": count / len(rows)}


def enlarged(rows: Rows) -> Rows:
    copies = resized(rows, max(ENLARGED_ROWS, len(rows)))
    noise = np.random.default_rng(0).normal(size=copies.values.shape)
    return replace(copies, values=copies.values + NOISE * np.nanstd(rows.values, axis=0) * noise)


def mixture(split: Split, options: RunOptions) -> Table:
    source = MemorySource(joined(split))
    for name, settings in VARIANTS.items():
        with open_runner(options) as runner:
            figures = validate(source, settings, runner, FOLDS)
        yield {"method": name, **scores(figures), "accuracy_deviation": figures["deviation"]["accuracy"]}


def intervals(split: Split, options: RunOptions) -> Table:
    for count in range(2, 7):
        settings = replace(PRESET, resolution=count)
        taken = seconds(options, fitted, split.train, settings)
        yield {"intervals": count, **_judged(split, settings, options), "seconds": taken}


def merging(split: Split, options: RunOptions) -> Table:
    """Also with more clusters than the preset's, where there is more to merge."""
    for most in (PRESET.components, 16):
        for name, threshold in {"merged": PRESET.separability, "not merged": np.inf}.items():
            settings = replace(PRESET, components=most, separability=threshold)
            yield {"most_clusters": f"K = {most}", "clusters": name, **_judged(split, settings, options)}


def combiner(split: Split, options: RunOptions) -> Table:
    """The statistics job's shuffle in the wire format, in this process whatever the runner.

    The paper's mapper emits a record for each row. Ours sums them as it goes, which is a combiner's work.
    """
    plan = fitted(split.train, PRESET, options).plan
    job = GridStatisticsJob.in_process({"context": [{"settings": PRESET, "plan": plan}]})
    tasks = [split.train.take(part) for part in np.array_split(np.arange(len(split.train)), MAP_TASKS)]
    mappers = {
        "a record a row": [_record_each_row(rows, plan.grids[0]) for rows in tasks if len(rows)],
        "summing": [list(job.map_pairs([("", rows)])) for rows in tasks],
    }

    def reduce(lines: list[bytes], _: RunOptions) -> list[Pair]:
        return list(job.reduce_pairs(map(wire.read_line, lines)))

    for mapper, outputs in mappers.items():
        combined = [list(job.combine_pairs(_by_key(output))) for output in outputs]
        for name, shuffled in {"no combiner": outputs, "combiner": combined}.items():
            lines = [wire.write_line(*pair) for pair in _by_key(pair for task in shuffled for pair in task)]
            yield {
                "mapper": mapper,
                "combiner": name,
                "shuffle_mb": sum(map(len, lines)) / 1e6,
                "reduce_seconds": seconds(RunOptions(), reduce, lines),
                "components": sum(len(moments) for _, moments in reduce(lines, options)),
            }


def _judged(split: Split, settings: Settings, options: RunOptions) -> dict[str, float]:
    model = fitted(split.train, settings, options)
    (moments,) = model.counts.moments
    sizes = {"components": len(moments), "kilobytes": size_of(moments) / 1000}
    return scores(tested(model, split.test, options)) | sizes


def _record_each_row(rows: Rows, grid: Grid) -> list[Pair]:
    scaled, cells = grid.scaling.apply(rows.values), grid.cells_of(rows.values)
    table = np.zeros((len(rows), moment_width(scaled.shape[1])))
    table[:, 0], table[:, 1 : 1 + scaled.shape[1]] = 1, scaled
    moments = CellMoments(0, cells, rows.labels, grid.components_of(scaled, cells, rows.labels), table)
    # In two parts at least: a lone value passes through a combiner unmerged.
    return [("moments", moments.take(part)) for part in np.array_split(np.arange(len(rows)), 2)]


def _by_key(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: pair[0])


EXPERIMENTS = {
    "grid-iris": Experiment(iris, "numbers", ["iris"], Plot("method", ["accuracy"], "training_rows")),
    "grid-mixture": Experiment(mixture, "numbers", ["mixture"], Plot("method", ["accuracy"])),
    "grid-intervals": Experiment(
        intervals, "numbers", ["mixture"], Plot("intervals", ["accuracy", "kilobytes", "seconds"])
    ),
    "grid-merging": Experiment(
        merging, "numbers", ["mixture"], Plot("most_clusters", ["accuracy", "components"], "clusters")
    ),
    "grid-combiner": Experiment(
        combiner,
        "numbers",
        ["mixture"],
        Plot("mapper", ["shuffle_mb", "reduce_seconds"], "combiner", log=True),
    ),
}
