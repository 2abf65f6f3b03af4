import numpy as np
import pytest
from sklearn import metrics
from support import corpus, fitted, rows_of

from mrclassify.formulas.calibration import Calibration, HeldBackScores, fit_calibration
from mrclassify.formulas.metrics import summarize
from mrclassify.stats.evaluation import Evaluation


def summary_of(classes, truth, probabilities):
    return summarize(
        Evaluation.of(classes, rows_of([(label, "") for label in truth]), np.array(probabilities))
    )


def held_back(margins, right):
    scores = np.column_stack([margins, np.zeros(len(margins))])
    return HeldBackScores(scores, (~right).astype(np.int32), np.ones(len(right), np.int64))


def test_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([0.5, 1, 1, 2], 2000)
    truth = np.array([random.choice(list("abcd"), p=row) for row in probabilities])
    guesses = np.array(list("abcd"))[probabilities.argmax(axis=1)]
    ours = summary_of(list("abcd"), truth.tolist(), probabilities)
    oracle = metrics.classification_report(truth, guesses, output_dict=True)
    assert ours["accuracy"] == pytest.approx(oracle["accuracy"])
    for name, theirs in (("precision", "precision"), ("recall", "recall"), ("f1", "f1-score")):
        assert ours[f"macro_{name}"] == pytest.approx(oracle["macro avg"][theirs])
        assert [ours["classes"][c][name] for c in "abcd"] == pytest.approx(
            [oracle[c][theirs] for c in "abcd"]
        )
    assert ours["macro_auc"] == pytest.approx(
        metrics.roc_auc_score(truth, probabilities, multi_class="ovr"), abs=2e-5
    )
    assert [list(row.values()) for row in ours["confusion"].values()] == metrics.confusion_matrix(
        truth, guesses
    ).tolist()


def test_worked_figures():
    ours = summary_of(["A", "B"], "AAAB", [[0.95, 0.05], [0.95, 0.05], [0.65, 0.35], [0.65, 0.35]])
    assert (ours["accuracy"], ours["macro_f1"], ours["classes"]["B"]["recall"]) == pytest.approx(
        (0.75, 3 / 7, 0)
    )
    assert ours["calibration_error"] == pytest.approx((0.05 + 0.15) / 2)
    assert ours["macro_auc"] == pytest.approx((1 + 1 + 0.5) / 3)


@pytest.mark.parametrize("roots", [0, 2])
def test_calibration_recovers_a_known_curve(roots):
    random = np.random.default_rng(0)
    drivers = random.uniform(0, 3, 20_000)
    right = random.random(20_000) < 1 / (1 + np.exp(-(2 * drivers - 0.5)))
    fit = fit_calibration(held_back(drivers ** (2**roots), right))
    assert (fit.slope, fit.intercept, fit.roots) == pytest.approx((2, -0.5, roots), abs=0.1)


def test_overconfident_scores_that_are_right_seven_times_in_ten():
    fit = fit_calibration(held_back(np.full(100, 1386.29), np.arange(100) < 70))
    assert fit.probabilities(np.array([[1386.29, 0]]))[0, 0] == pytest.approx(0.7, abs=0.01)


def test_calibration_stays_modest_on_close_calls_when_no_held_back_row_was_wrong():
    fit = fit_calibration(held_back(np.linspace(1, 2, 50), np.ones(50, bool)))
    close, clear = fit.probabilities(np.array([[0.01, 0], [2, 0]]))[:, 0]
    assert close < 0.7 and 0.98 < clear < 1


@pytest.mark.parametrize("classes", [2, 3, 30])
@pytest.mark.parametrize(
    "calibration", [Calibration(3.0, -2.0, 0), Calibration(0.01, 1.0, 1), Calibration(50.0, 0.0, 2)]
)
def test_probabilities_sum_to_one_and_keep_the_order_of_scores(classes, calibration):
    random = np.random.default_rng(classes)
    scores = random.normal(size=(500, classes)) * random.choice([0.01, 1, 1e4], (500, 1))
    probabilities = calibration.probabilities(scores)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), scores.argmax(axis=1))
    assert np.diff(np.take_along_axis(probabilities, scores.argsort(axis=1), 1)).min() >= -1e-12


@pytest.mark.parametrize("method", ["nbsvm", "nb", "complement-nb", "inbcs", "knn"])
def test_every_method_is_calibrated_on_new_rows(method):
    model, test = fitted(corpus(5000), method=method), rows_of(corpus(3000, seed=1))
    figures = summarize(Evaluation.of(model.classes, test, model.probabilities(model.scores(test))))
    assert figures["accuracy"] > 0.65 and figures["calibration_error"] < 0.07
