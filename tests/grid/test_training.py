import numpy as np
import pytest
from grid.tables import (
    FIXED,
    accuracy,
    blobs,
    clusters,
    fitted,
    predicted,
    probabilities,
    rows_of,
    settings_of,
)
from sklearn import datasets
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import SHARED, needs_shared

from experiments.mixture import Mixture
from mrclassify.errors import InputError
from mrclassify.formulas import grid_trial
from mrclassify.inputs.source import MemorySource
from mrclassify.pipelines.training import train
from mrclassify.pipelines.updating import update
from mrclassify.runners.threads import ThreadRunner
from mrclassify.stats import grid_counts, survey


def checkerboard(rows):
    values = np.random.default_rng(0).random((rows, 2))
    return values, (6 * values).astype(int).sum(axis=1) % 2


def parity(rows):
    values = np.random.default_rng(0).integers(2, size=(rows, 6))
    return values, values.sum(axis=1) % 2


def codes(rows, attributes=1):
    """Each of 200 codes or places has its class, which tells nothing of the next one's."""
    random = np.random.default_rng(0)
    drawn = random.integers(200, size=rows)
    return random.integers(10_000, 99_999, (200, attributes))[drawn], random.integers(3, size=200)[drawn]


TABLES = {
    "codes": codes,
    "places": lambda rows: codes(rows, 4),
    "moons": lambda rows: datasets.make_moons(rows, noise=0.3, random_state=0),
    "checkerboard": checkerboard,
    "parity": parity,
    "clusters": clusters,
    "long tails": lambda rows: (np.exp(clusters(rows)[0][:, :8]), clusters(rows)[1]),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_the_default_keeps_up_with_nearest_neighbours(table):
    values, labels = table(4000)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(values[:1000], labels[:1000])
    ours = accuracy(fitted(values[:1000], labels[:1000]), values[1000:], labels[1000:])
    assert ours >= peer.score(values[1000:], labels[1000:]) - 0.003


def test_the_mixture_is_learnt_nearly_to_its_true_densities(monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 4000)  # as for a table far larger than its sample
    mixture, random = Mixture(90), np.random.default_rng(0)
    mixture.factors *= 2.2
    model, (values, truth) = fitted(*mixture.draw(45_000, random)), mixture.draw(9000, random)
    best = np.mean(mixture.classify(values) == truth)
    assert 0.9 < best < 0.98
    assert accuracy(model, values, truth) > best - 0.01


@needs_shared
@pytest.mark.parametrize(("name", "least"), [("skin", 0.999), ("shuttle", 0.998), ("magic", 0.86)])
def test_public_tables(cli, name, least):
    train_rows, test_rows = (SHARED / name / f"{part}.csv.gz" for part in ("train", "test"))
    assert cli.json("train", train_rows, "--test", test_rows, "--model", "m")["accuracy"] >= least


COPIES = {
    "none": lambda labels: np.full(len(labels), 1),
    "threefold": lambda labels: np.full(len(labels), 3),
    "bootstrap": lambda labels: np.random.default_rng(0).poisson(1, len(labels)),
    "oversampled": lambda labels: np.where(labels == "c0", np.arange(len(labels)) % 15 // 13 * 8, 1),
}


@pytest.mark.parametrize("copies", COPIES.values(), ids=COPIES)
def test_probabilities_are_believable_even_if_rows_were_copied(copies):
    (values, labels), (queries, truth) = blobs(1500, spread=2), blobs(4000, seed=1, spread=2)
    model = fitted(values.repeat(copies(labels), axis=0), labels.repeat(copies(labels)))
    queries, truth = queries[copies(truth) > 0], truth[copies(truth) > 0]  # as before the copying
    assert probabilities(model, queries).max(axis=1).mean() == pytest.approx(
        accuracy(model, queries, truth), abs=0.04
    )


@pytest.mark.parametrize("options", [{}, {"preset": "grid-gaussian"}, {"components": 3}, FIXED])
def test_order_split_and_workers_change_nothing(options, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 700)
    values, labels = blobs(2000, spread=1.5)
    values, queries = values.round(1), blobs(1000, seed=1, spread=2)[0]
    first = fitted(values, labels, **options)
    monkeypatch.setattr(MemorySource, "_batch_bytes", lambda self: 3000)
    second = fitted(values[::-1], labels[::-1], workers=3, **options)
    assert first.describe(0) == second.describe(0)
    for one, other in zip(first.counts.moments, second.counts.moments, strict=True):
        np.testing.assert_array_equal(one.counts, other.counts)
        np.testing.assert_allclose(one.table, other.table, rtol=1e-9, atol=1e-9)
    np.testing.assert_array_equal(predicted(first, queries), predicted(second, queries))


def test_given_cells_take_one_pass():
    class Counting(ThreadRunner):
        def run(self, job_class, *arguments, **keywords):
            jobs.append(job_class.__name__)
            return super().run(job_class, *arguments, **keywords)

    jobs = []
    train(MemorySource(rows_of(*blobs(100))), settings_of(**FIXED), Counting())
    assert jobs == ["GridStatisticsJob"]


@pytest.mark.parametrize("options", [FIXED, {"edges": ("-2,0,2",)}])
def test_updating_given_cells_is_training_on_all_rows(options):
    values, labels = blobs(500, classes=4)
    values[::9, 0] = np.nan
    old = (np.arange(500) < 300) & (labels != "c1")
    model = fitted(values[old], labels[old], calibrate=False, **options)
    updated = update(model, MemorySource(rows_of(values[~old], labels[~old])), ThreadRunner())
    whole = fitted(values, labels, calibrate=False, **options)
    assert updated.sizes_by_class() == whole.sizes_by_class()
    np.testing.assert_allclose(updated.counts.moments[0].table, whole.counts.moments[0].table, atol=1e-12)
    np.testing.assert_allclose(probabilities(updated, values), probabilities(whole, values), atol=1e-6)


@pytest.mark.parametrize("preset", [None, "grid-gaussian"])
def test_updating_chosen_cells_is_refused(preset):
    values, labels = blobs(300)
    with pytest.raises(InputError, match="cannot be updated"):
        update(fitted(values, labels, preset), MemorySource(rows_of(values, labels)), ThreadRunner())


def test_stored_rows_are_bounded_and_optional(monkeypatch):
    values, labels = datasets.load_digits(return_X_y=True)
    assert fitted(values[:500], labels[:500], row_cells=False).counts.rows is None
    monkeypatch.setattr(grid_trial, "most_row_cells", lambda attributes: 450)
    assert 350 < len(fitted(values[:500], labels[:500]).counts.rows) <= 450


def test_limits_are_refused(monkeypatch):
    with pytest.raises(InputError, match="257 attributes, and the limit is 256"):
        fitted(np.eye(2, 257), "ab")
    with pytest.raises(InputError, match="Every value of every attribute is missing"):
        fitted(np.full((2, 2), np.nan), "ab")
    monkeypatch.setattr(grid_counts, "MAX_GRID_VALUES", 100)
    with pytest.raises(InputError, match="more than 10 components"):
        fitted(*blobs(300), **FIXED)
