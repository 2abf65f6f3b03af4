import numpy as np
import pytest
from grid.tables import accuracy, blobs, clusters, fitted, predicted, probabilities, rows_of

PRESETS = [None, "grid-gaussian"]
AWKWARD = {
    "constant column": lambda values: np.c_[values, np.full(len(values), 7.1)],
    "collinear columns": lambda values: np.c_[values, values[:, 0] - 2 * values[:, 1], values[:, 0]],
    "empty column": lambda values: np.c_[values, np.full(len(values), np.nan)],
    "near 1e9": lambda values: values + 1e9,
    "huge": lambda values: values * 1e307,
    "tiny": lambda values: values * 1e-300,
    "integers": np.round,
}


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_awkward_columns_do_no_harm(change, preset):
    (values, labels), (queries, truth) = blobs(700, spread=0.4), blobs(500, seed=1, spread=0.4)
    assert accuracy(fitted(change(values), labels, preset), change(queries), truth) > 0.93


@pytest.mark.parametrize("preset", PRESETS)
def test_a_constant_attribute_has_no_say(preset):
    values, labels = blobs(400)
    model = fitted(np.c_[values, np.ones(400)], labels, preset)
    np.testing.assert_array_equal(
        *(predicted(model, np.c_[values, np.full(400, other)]) for other in (1, 1e12))
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_cells_of_one_point_and_far_queries(preset):
    model = fitted([[0, 0], [10, 10]], "ab", preset)
    assert predicted(model, [[1, 2], [9, 7], [-500, -400], [1e6, 1e6]]).tolist() == list("abab")
    np.testing.assert_allclose(probabilities(model, [[1e308, -1e308], [5, 5]]).sum(axis=1), 1)


@pytest.mark.parametrize("preset", PRESETS)
def test_identical_rows_give_the_shares_of_the_classes(preset):
    np.testing.assert_allclose(
        probabilities(fitted([[1.0]] * 4, "abbb", preset), [[1]]), [[0.25, 0.75]], atol=0.03
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_fifty_attributes(preset):
    assert accuracy(fitted(*blobs(600, 50), preset), *blobs(200, 50, seed=1)) > 0.99


def test_a_missing_value_is_the_median_and_an_empty_row_gets_the_prior():
    values, labels = blobs(301)
    model, median = fitted(values, labels), np.median(values[:, 1])
    gaps, filled = values.copy(), values.copy()
    gaps[:, 1], filled[:, 1] = np.nan, median
    np.testing.assert_array_equal(probabilities(model, gaps), probabilities(model, filled))
    assert model.scores(rows_of([[np.nan] * 3, [np.nan, 1, np.nan]])).known.tolist() == [False, True]
    np.testing.assert_allclose(probabilities(model, [[np.nan] * 3])[0], model.class_sizes / 301)


@pytest.mark.parametrize("trained", [2023, np.nan])
def test_a_constant_attribute_has_no_say_among_stored_rows(trained):
    values, labels = clusters(600)
    model = fitted(np.c_[values, np.full(600, trained)], labels)
    assert model.counts.rows is not None
    np.testing.assert_array_equal(
        *(probabilities(model, np.c_[values, np.full(600, other)]) for other in (trained, 1e6))
    )


def test_a_time_stamp_that_runs_on_does_not_drown_the_other_attributes():
    (values, labels), (queries, truth) = blobs(700), blobs(500, seed=1)
    model = fitted(np.c_[values, 1.7e9 + np.arange(700)], labels)
    assert accuracy(model, np.c_[queries, 1.8e9 + np.arange(500)], truth) > 0.93


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("tick", [1, 0, -7])
def test_tick_boxes_left_blank_are_told_from_those_ticked(tick, preset):
    ticked = np.random.default_rng(0).random((200, 3)) < [0.3, 0.8, 1]
    values, labels = np.where(ticked, tick, np.nan), ticked[:, 0] ^ ticked[:, 1]
    assert accuracy(fitted(values, labels, preset), values, labels) == 1


def test_one_outlier_does_not_flatten_a_column_that_is_mostly_zero():
    model = fitted(
        np.r_[np.zeros(20), 1, 2, 3, 4, 1e12][:, None], "ab" * 12 + "a", resolution=2, scale="asinh"
    )
    assert model.plan.grids[0].scaling.spreads.tolist() == [3]


@pytest.mark.parametrize("row_cells", [True, False])
def test_codes_that_are_equally_common_are_learnt(row_cells):
    codes = np.arange(200)[:, None] % 20
    assert accuracy(fitted(codes, codes[:, 0] % 3, row_cells=row_cells), codes, codes[:, 0] % 3) == 1
