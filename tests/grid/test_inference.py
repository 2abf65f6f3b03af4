import numpy as np
import pytest
from grid.tables import FIXED, blobs, fitted, probabilities, rows_of
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from mrclassify.formulas.cell_mixture import CellMixture
from mrclassify.formulas.kd_tree import KdTree
from mrclassify.formulas.row_mixture import Metric, RowMixture
from mrclassify.stats.cells import Scaling
from mrclassify.stats.moments import CellMoments
from mrclassify.stats.survey import Survey


def reference_posteriors(values, labels, queries, resolution, reach, power, shrinkage, shares):
    """The formulas as documented, with scipy, over the range -9 to 9."""

    def cell(rows):
        return np.floor(resolution * (rows + 9) / 18).clip(0, resolution - 1)

    cells, classes = cell(values), sorted(set(labels))
    groups = [
        (index, label, members)
        for index in np.unique(cells, axis=0)
        for label in classes
        if len(members := values[(cells == index).all(axis=1) & (labels == label)])
    ]

    def pooled(label=None):
        chosen = [members for _, name, members in groups if label in (None, name)]
        return sum(np.cov(m.T, ddof=0) * len(m) for m in chosen), sum(len(m) - 1 for m in chosen)

    common = np.divide(*pooled())
    priors = {c: (pooled(c)[0] + shrinkage * common) / (pooled(c)[1] + shrinkage) for c in classes}
    distances = np.array([np.abs(cell(queries) - index).max(axis=1) for index, _, _ in groups])
    near = distances <= np.maximum(distances.min(axis=0), reach)
    terms = np.full((len(classes), *distances.shape), -np.inf)
    for at, (index, label, members) in enumerate(groups):
        scatter = np.cov(members.T, ddof=0) * len(members) + shrinkage * priors[label]
        covariance = (
            scatter / max(len(members) - 1 + shrinkage, 1) + 1e-4 * np.diag(values.var(0)) / resolution**2
        )
        weight = len(members) / ((cells == index).all(axis=1).sum() if shares else 1)
        density = multivariate_normal(members.mean(axis=0), covariance).logpdf(queries)
        term = density + np.log(weight / (distances[at] + 1) ** power)
        terms[classes.index(label), at] = np.where(near[at], term, -np.inf)
    supports = logsumexp(terms, axis=1).T
    return np.exp(supports - logsumexp(supports, axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("resolution", "reach", "power", "shrinkage", "weights"),
    [
        (5, 1, 1.0, 0.0, "cell-share"),
        (16, 1, 0.0, 5.0, "counts"),
        (9, 0, 2.0, 5.0, "counts"),
        (12, 3, 2.0, 2.0, "cell-share"),
    ],
)
def test_posteriors_follow_the_formulas(resolution, reach, power, shrinkage, weights):
    values, labels = blobs(300, spread=1.2)
    queries = np.vstack(
        [blobs(150, seed=1, spread=1.2)[0], np.random.default_rng(0).uniform(-15, 15, (150, 3))]
    )
    options = {"reach": reach, "distance_power": power, "shrinkage": shrinkage, "component_weights": weights}
    model = fitted(values, labels, resolution=resolution, ranges=("-9:9",), calibrate=False, **options)
    expected = reference_posteriors(
        values, labels, queries, resolution, reach, power, shrinkage, weights != "counts"
    )
    np.testing.assert_allclose(probabilities(model, queries), expected, atol=1e-6)


def test_leaving_a_row_out_is_training_without_it():
    values, labels = blobs(200, attributes=2, spread=1.5)
    model = fitted(values, labels, ranges=("-6:6",), resolution=1, shrinkage=0.0)
    rows, grid = Survey.of(rows_of(values, labels)).sample, model.plan.grids[0]

    def mixture(kept):
        return CellMixture(
            grid, CellMoments.of(kept, grid), model.classes, model.voters[0].smoothing, model.settings
        )

    left_out = mixture(rows).supports_without(rows, rows.copies)
    for at in range(10):
        retrained = mixture(rows.take(np.delete(np.arange(200), at))).supports(rows.values[[at]])
        np.testing.assert_allclose(left_out[at], retrained[0], atol=1e-4)


@pytest.mark.parametrize(
    ("count", "attributes"), [(1, 1), (5, 2), (3000, 1), (3000, 3), (2500, 21), (900, 90)]
)
def test_the_tree_finds_what_brute_force_finds(count, attributes):
    random = np.random.default_rng(count)
    points = random.integers(-9, 9, (count, attributes)).astype(np.float32)  # exact sums, and many ties
    queries = random.integers(-12, 12, (101, attributes)).astype(np.float32)
    distances = ((queries[:, None] - points) ** 2).sum(axis=2)
    expected = np.argsort(distances, axis=1, kind="stable")[:, :7]
    found, found_distances = KdTree(points).nearest(queries, 7)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(found_distances, np.take_along_axis(distances, expected, 1))


def test_cells_of_one_row_by_hand():
    rows = Survey.of(rows_of([[1], [2], [2], [3], [9]], "abbab")).sample
    mixture = RowMixture(rows, "ab", Metric("plain", Scaling(np.zeros(1), np.ones(1), False), np.eye(1)))
    expected = [1 + np.exp(-2), 2 * np.exp(-2 * 3 / 8)]  # squared distances 1, 4, 4 and 9
    np.testing.assert_allclose(np.exp(mixture.supports(np.zeros((1, 1)), 4))[0], expected, rtol=1e-6)


@pytest.mark.parametrize("options", [{}, FIXED, {"preset": "grid-gaussian"}])
def test_explanations_sum_to_the_gap(options):
    values, labels = blobs(300, spread=1.5)
    model = fitted(values.round(1), labels, **options)
    queries = np.vstack([blobs(20, seed=1)[0], [[50, -50, np.nan]]])
    ordered = np.sort(model.scores(rows_of(queries)).values, axis=1)
    for explanation, gap in zip(
        model.explanations(rows_of(queries), 3), ordered[:, -1] - ordered[:, -2], strict=True
    ):
        assert explanation["score"] == pytest.approx(gap)
        assert sum(part["contribution"] for part in explanation["parts"]) == pytest.approx(gap)
