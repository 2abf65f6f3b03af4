import numpy as np
import pytest
from grid.tables import blobs, fitted, rows_of, settings_of

from mrclassify import wire
from mrclassify.formulas.clusters import find_components, r_squared, separability
from mrclassify.formulas.grid_layout import GridLayout
from mrclassify.formulas.partitions import GivenCells
from mrclassify.mappers import grid as mappers
from mrclassify.reducers.grid import merge_in_pieces
from mrclassify.stats import cell_samples, distinct_rows, grid_counts, survey
from mrclassify.stats.cell_samples import CellSamples
from mrclassify.stats.grid_counts import GridCounts, GridPlan
from mrclassify.stats.moments import triangle_places
from mrclassify.stats.subsets import row_hashes
from mrclassify.stats.survey import Survey


def grid_for(values, labels, resolution, intervals="equal-width", **options):
    given = GivenCells(settings_of(**options), ["x", "y", "z"][: values.shape[1]])
    return GridLayout(Survey.of(rows_of(values, labels)), given).grid(resolution, "raw", intervals, 1e9)


def combined(pairs):
    groups = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(wire.read_line(wire.write_line(key, value))[1])
    return list(merge_in_pieces(groups.items()))


def random_batches(values, labels, random):
    cuts = np.sort(random.integers(len(values) + 1, size=7))
    return [rows_of(values[part], labels[part]) for part in np.split(random.permutation(len(values)), cuts)]


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("combiner_runs", [0, 1, 3])
def test_statistics_are_numpys_for_any_split_and_combining(offset, combiner_runs, monkeypatch):
    monkeypatch.setattr(grid_counts, "GRID_VALUES", 70)  # seven components, so that mappers flush
    monkeypatch.setattr(distinct_rows, "PIECE_BYTES", 200)
    random = np.random.default_rng(combiner_runs)
    values, labels = blobs(600)
    values += offset
    grid = grid_for(values, labels, 3)
    plan = GridPlan([grid])
    batches = random_batches(values, labels, random)
    pairs = [pair for start in range(3) for pair in mappers.gather(batches[start::3], plan)]
    for _ in range(combiner_runs):
        pairs = [pairs[at] for at in random.permutation(len(pairs))]
        pairs = combined(pairs[::2]) + combined(pairs[1::2])
    (moments,) = GridCounts.assemble((value for _, value in combined(pairs)), plan).moments

    low, high = values.min(axis=0), values.max(axis=0)
    indices = np.floor(3 * (values - low) / (high - low)).clip(0, 2)[:, grid.attributes]
    assert moments.counts.sum() == 600
    for at, (index, label) in enumerate(
        zip(grid.indices_of(moments.cells), moments.labels.tolist(), strict=True)
    ):
        members = values[(indices == index).all(axis=1) & (labels == label)] - offset
        assert moments.counts[at] == len(members)
        mean = grid.scaling.centres - offset + grid.scaling.spreads * moments.means[at]
        covariance = moments.comoments[at][triangle_places(3)] / len(members)
        np.testing.assert_allclose(mean, members.mean(axis=0), atol=1e-12)
        np.testing.assert_allclose(
            covariance * np.outer(grid.scaling.spreads, grid.scaling.spreads),
            np.cov(members.T, ddof=0),
            atol=1e-12,
        )


def test_a_survey_is_the_same_for_any_split(monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ROWS", 50)
    monkeypatch.setattr(distinct_rows, "PIECE_BYTES", 2000)
    values, labels = blobs(900)
    values = values.round()
    values[::7, 1] = np.nan
    whole = Survey.of(rows_of(values, labels))
    batches = random_batches(values, labels, np.random.default_rng(0))
    merged = Survey.merge([piece for start in range(2) for _, piece in mappers.survey(batches[start::2])])
    assert merged.class_sizes == dict(zip(*np.unique(labels, return_counts=True), strict=True))
    np.testing.assert_array_equal([merged.lows, merged.highs], [np.nanmin(values, 0), np.nanmax(values, 0)])
    np.testing.assert_array_equal(merged.sample.values, whole.sample.values)
    np.testing.assert_array_equal(merged.fingerprints.fingerprints, whole.fingerprints.fingerprints)
    assert len(merged.sample) == 50
    for row, label, copies in zip(
        merged.sample.values, merged.sample.labels.tolist(), merged.sample.copies, strict=True
    ):
        assert copies == (np.isclose(values, row, equal_nan=True).all(axis=1) & (labels == label)).sum()


def test_cell_samples_are_bounded_and_the_same_for_any_split(monkeypatch):
    monkeypatch.setattr(cell_samples, "ROWS_PER_GROUP", 10)
    values, labels = blobs(900)
    plan = GridPlan([grid_for(values, labels, 2)])
    batches = random_batches(values, labels, np.random.default_rng(0))
    whole, split = (
        CellSamples.merge([value for task in tasks for _, value in mappers.sample_cells(task, plan)])
        for tasks in ([[rows_of(values, labels)]], [batches[:3], batches[3:]])
    )
    np.testing.assert_array_equal(whole.rows.values, split.rows.values)
    np.testing.assert_array_equal(split.cells, plan.grids[0].cells_of(split.rows.values))
    assert np.diff(split.groups()[1]).max() == 10


def test_equal_values_have_equal_fingerprints():
    hashes = row_hashes(rows_of([[0.0, np.nan], [-0.0, -np.nan], [np.nan, 0.0], [0.0, 0.0]]))
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3


@pytest.mark.parametrize(
    ("intervals", "options", "edges"),
    [
        ("equal-width", {}, [12.25, 24.5, 36.75]),
        ("equal-width", {"ranges": ("X=0:100",)}, [25, 50, 75]),
        ("equal-frequency", {}, [4, 16, 36]),
        ("equal-width", {"edges": ("1=3,10,11",)}, [3, 10, 11]),
    ],
)
def test_kinds_of_interval(intervals, options, edges):
    grid = grid_for(np.arange(8.0)[:, None] ** 2, list("aaaabbbb"), 4, intervals, **options)
    assert grid.edges[0, :3].tolist() == edges
    assert grid.cells_of(np.array([[-1e300], [edges[0]], [edges[2] - 1e-9], [1e300]])).tolist() == [
        0,
        1,
        2,
        3,
    ]


def test_r_squared_and_separability_by_hand():
    points = np.array([[0.0], [2], [10], [12]])
    assert r_squared(points, np.array([[1.0], [11]]), np.array([0, 0, 1, 1])) == 1 - 4 / 104
    assert separability((np.array([0.0, 0]), 1.0), (np.array([3.0, 4]), 1.5)) == 0.5


@pytest.mark.parametrize("clusters", [1, 2, 3])
def test_merging_leaves_the_clusters_that_are_apart(clusters):
    random = np.random.default_rng(0)
    points = random.normal(size=(300, 2)) + 20 * random.integers(clusters, size=(300, 1))
    assert len(set(find_components(points, settings_of(components=5))[1])) == clusters
    assert len(set(find_components(points, settings_of(components=5, separability=1e9))[1])) == 5


def test_each_cluster_of_a_cell_gets_its_own_statistics():
    random = np.random.default_rng(0)
    places = random.integers(4, size=800)
    model = fitted(
        random.normal(size=(800, 2)) + 20 * places[:, None], places % 2, resolution=1, components=4
    )
    assert sorted(model.counts.moments[0].counts) == sorted(np.bincount(places))


def test_a_task_sends_each_class_of_an_undivided_grid_once(monkeypatch):
    monkeypatch.setattr(grid_counts, "GRID_VALUES", 20)  # two components
    values, labels = blobs(300, classes=5)
    pairs = mappers.gather([rows_of(values, labels)], GridPlan([grid_for(values, labels, 1)]))
    assert sum(len(moments) for _, moments in pairs) == 5
