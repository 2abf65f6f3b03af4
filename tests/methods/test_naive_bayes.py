import math

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize
from support import block_of, corpus, count_matrix, fitted, matrix_of, probabilities, rows_of, statistics_of

from mrclassify.formulas import forecast
from mrclassify.formulas.weighting import Vectorizer
from mrclassify.models import bayes

PAIRS = corpus(400, classes=4)
LABELS = [label for label, _ in PAIRS]


def eq8(counts):
    idf = np.maximum(np.log(len(counts) / ((counts > 0).sum(axis=0) + 1)), 0)
    return normalize(np.log1p(counts) * idf)


@pytest.mark.parametrize(
    ("weighting", "oracle"),
    [
        ("counts", lambda counts: counts),
        ("tfidf", lambda counts: counts * np.log10(len(counts) / ((counts > 0).sum(axis=0) + 1))),
        ("log-tfidf", eq8),
        (
            "sublinear-tfidf",
            lambda counts: TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray(),
        ),
    ],
)
def test_weightings(weighting, oracle):
    pairs = [*PAIRS, ("c00", "w7 " * 70_000), ("c00", "")]
    vocabulary = statistics_of(pairs)
    vectors = Vectorizer.of(vocabulary, weighting).vectorize(block_of(pairs))
    expected = oracle(count_matrix(pairs, vocabulary.terms.texts.tolist()))
    np.testing.assert_allclose(matrix_of(vectors, len(vocabulary)), expected, rtol=1e-5)


def test_an_idf_below_zero_is_zero():
    vocabulary = statistics_of([("A", "x"), ("B", "x")])
    assert Vectorizer.of(vocabulary, "log-tfidf").vectorize(block_of([("A", "x")])).weights.tolist() == [0]


@pytest.mark.parametrize("calibrate", [False, True])
def test_multinomial_and_complement_agree_with_scikit_learn(calibrate):
    model = fitted(PAIRS, method="nb", calibrate=calibrate)
    assert (model.calibration is not None) == calibrate
    counts = count_matrix(PAIRS, model.terms.texts.tolist())
    oracle = MultinomialNB().fit(counts, LABELS)
    np.testing.assert_allclose(
        model.scores(rows_of(PAIRS)).values, oracle.predict_joint_log_proba(counts), rtol=1e-6
    )

    model = fitted(PAIRS, method="complement-nb", calibrate=calibrate)
    oracle = ComplementNB(alpha=0.3).fit(eq8(counts), LABELS)
    np.testing.assert_allclose(model.weights.T, oracle.feature_log_prob_, rtol=1e-6)


def test_the_chi_nb_preset_is_multinomial_on_tfidf_sums_with_a_prior_of_words():
    model = fitted(PAIRS, "chi-nb", features=30)
    counts = count_matrix(PAIRS, model.terms.texts.tolist())
    words = np.array(
        [sum(len(text.split()) for label, text in PAIRS if label == name) for name in model.classes]
    )
    weights = counts * np.log10(len(PAIRS) / ((counts > 0).sum(axis=0) + 1))
    oracle = MultinomialNB(class_prior=words / words.sum()).fit(weights, LABELS)
    np.testing.assert_allclose(
        model.scores(rows_of(PAIRS)).values, oracle.predict_joint_log_proba(counts), rtol=1e-5
    )


@pytest.mark.parametrize(("class_vocabulary", "size"), [(True, 2), (False, 3)])
def test_inbcs_eq_11_worked(class_vocabulary, size):
    pairs = [("A", "x x y"), ("A", "x"), ("B", "x z")]
    options = {"weighting": "counts", "smoothing": 1.0, "alpha": 0.9, "class_vocabulary": class_vocabulary}
    model = fitted(pairs, method="inbcs", **options)
    # x in A: 3 of its 4 words, of 6 in all; in 2 of A's documents, of 3 with x; 1.5 documents a class.
    within, overall, spread = (3 + 1) / (4 + size), (3 + 1) / (6 + size), (2 + 1) / (3 + 1.5)
    weight = model.weights[model.terms.texts.tolist().index("x"), 0]
    assert math.exp(weight) == pytest.approx(within**0.9 * math.sqrt(overall * spread) ** 0.1)
    assert np.exp(model.bias) == pytest.approx([4 / 6, 2 / 6])


def test_the_alpha_sweep_keeps_the_alpha_that_scored_best(monkeypatch):
    accuracies = iter([0.5, 0.6, 0.7, 0.9, 0.9, *[0.7] * 20])  # from alpha = 1 down
    monkeypatch.setattr(bayes.HeldBackScores, "accuracy", lambda self: next(accuracies))
    model = fitted(PAIRS, method="inbcs", sweep_alpha=True)
    assert model.settings.alpha == 0.7
    np.testing.assert_array_equal(model.weights, fitted(PAIRS, method="inbcs", alpha=0.7).weights)


def test_held_back_rows_are_scored_by_a_model_that_never_saw_them(monkeypatch):
    seen = []
    monkeypatch.setattr(bayes, "fit_calibration", seen.append)
    fitted([("AB"[row % 2], f"only{row}") for row in range(600)], method="nb")
    (held,) = seen
    assert 30 < len(held.scores) < 90
    assert (
        np.ptp(held.scores, axis=0).max() == 0
    )  # each row's one word was unknown, so only the prior is left


def test_worked_probabilities():
    assert probabilities(fitted([("A", "猫"), ("B", "狗")], method="nb"), "猫")[0] == pytest.approx(
        [2 / 3, 1 / 3]
    )

    model = fitted([("A", "x"), ("A", "x"), ("B", "y")], method="nb")
    assert probabilities(model, "", "qqq") == pytest.approx(np.array([[2 / 3, 1 / 3]] * 2))

    model = fitted([("A", "x"), ("B", "y")], method="nb")
    scores = model.scores(rows_of([("A", "x " * 2000)]))
    assert scores.values[0, 0] - scores.values[0, 1] == pytest.approx(1386.29, abs=0.01)
    assert model.probabilities(scores).tolist() == [[1, 0]]


def test_a_prior_chosen_in_training_or_afterwards_favours_a_rare_class():
    pairs = [("A", "news")] * 9 + [("B", "goal")]
    model = fitted(pairs, method="nb")
    assert probabilities(model, "goal")[0, 0] == pytest.approx(0.551, abs=1e-3)
    for uniform in (
        probabilities(fitted(pairs, method="nb", prior="uniform"), "goal"),
        probabilities(model, "goal", class_prior="uniform"),
        probabilities(model, "goal", class_prior="B=2, A=2"),
    ):
        assert uniform[0, 1] == pytest.approx(0.880, abs=1e-3)


def test_forecasts_worked():
    assert forecast.linear([10, 14]) == 18
    # From 10, 14 with alpha 1/2 the smoothed values are 12, 11 and 10.5: A = 13.5, B = 2.25, C = 0.25.
    assert forecast.triple_exponential([10, 14]) == pytest.approx(16)
    assert forecast.triple_exponential([10, 14], steps=2) == pytest.approx(19)
    parabola = [3 + 2 * step + step**2 for step in range(60)]
    assert forecast.triple_exponential(parabola[:-1]) == pytest.approx(parabola[-1])


def test_inbcs_as_printed_says_when_a_tiny_class_swallows_the_rest(caplog):
    pairs = [*corpus(600, words=3000), ("tiny", "w1")]
    fitted(pairs, method="inbcs")
    assert not caplog.records
    fitted(pairs, method="inbcs", smoothing=1.0, class_vocabulary=True)
    assert "--sweep-alpha" in caplog.text
