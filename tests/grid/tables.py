"""Seeded tables of numbers, and short cuts for training on them."""

import numpy as np
from sklearn.datasets import make_classification

from mrclassify.inputs.source import MemorySource
from mrclassify.pipelines.training import train
from mrclassify.rows import Labels, Rows
from mrclassify.runners.threads import ThreadRunner
from mrclassify.settings.resolve import resolve

FIXED = {"ranges": ("-6:6",), "resolution": 3}


def blobs(rows, attributes=3, classes=3, seed=0, spread=0.7):
    """Each class is three round clusters."""
    centres = np.random.default_rng(attributes).uniform(-4, 4, (3 * classes, attributes))
    random = np.random.default_rng(seed)
    sources = random.integers(len(centres), size=rows)
    labels = np.array([f"c{source % classes}" for source in sources])
    return centres[sources] + random.normal(0, spread, (rows, attributes)), labels


def clusters(rows):
    """So tangled that the default blends grids with cells of one row."""
    return make_classification(
        rows, 20, n_informative=12, n_classes=3, n_clusters_per_class=4, random_state=0
    )


def rows_of(values, labels=None):
    values = np.array(values, float)
    return Rows(values=values, labels=None if labels is None else Labels.of(map(str, labels)))


def settings_of(preset=None, **options):
    return resolve(options, preset, "numbers")


def fitted(values, labels, preset=None, workers=1, **options):
    source = MemorySource(rows_of(values, labels))
    return train(source, settings_of(preset, **options), ThreadRunner(workers)).model


def probabilities(model, values):
    return model.probabilities(model.scores(rows_of(values)))


def predicted(model, values):
    return np.array(model.classes)[probabilities(model, values).argmax(axis=1)]


def accuracy(model, values, labels):
    return np.mean(predicted(model, values) == np.asarray(labels).astype(str))


def write_csv(path, values, labels, names=None):
    names = names or [f"a{number}" for number in range(1, len(values[0]) + 1)]
    lines = [",".join([label, *map(repr, row)]) for label, row in zip(labels, values.tolist(), strict=True)]
    path.write_text("\n".join([",".join(["label", *names]), *lines]) + "\n", encoding="utf-8")
    return path
