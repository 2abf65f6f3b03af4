import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC
from support import corpus, count_matrix, fitted, rows_of, statistics_of

from mrclassify.formulas import nbsvm


def accuracy(model, pairs):
    guesses = model.scores(rows_of(pairs)).values.argmax(axis=1)
    return np.mean([model.classes[guess] == label for guess, (label, _) in zip(guesses, pairs, strict=True)])


@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("calibrate", [False, True])
def test_weights_agree_with_liblinear_on_ratio_scaled_vectors(classes, calibrate):
    pairs = corpus(300, classes)
    pairs += pairs[:40]  # identical rows are collapsed into weighted ones
    model = fitted(pairs, lead_words=0, calibrate=calibrate)
    vectors = (
        TfidfTransformer(sublinear_tf=True)
        .fit_transform(count_matrix(pairs, model.terms.texts.tolist()))
        .toarray()
    )
    labels, totals = np.array([label for label, _ in pairs]), vectors.sum(axis=0)
    for column, label in enumerate(model.classes):
        own = labels == label
        inside, outside = vectors[own].sum(axis=0) + 0.1, vectors[~own].sum(axis=0) + 0.1
        squared = np.abs(np.log(inside / inside.sum() / (outside / outside.sum())))
        ratios = np.sqrt(squared / np.average(squared, weights=totals))
        costs = {True: np.sqrt(model.class_sizes.max() / own.sum()), False: 1}
        oracle = LinearSVC(dual=False, tol=1e-10, class_weight=costs).fit(vectors * ratios, own)
        np.testing.assert_allclose(model.weights[:, column], oracle.coef_[0] * ratios, atol=0.02)
        assert model.bias[column] == pytest.approx(oracle.intercept_[0], abs=0.02)


def test_shards_and_sampling_cost_little_accuracy(monkeypatch):
    train, test = corpus(4000, length=60), corpus(2000, seed=1, length=60)
    whole = accuracy(fitted(train), test)
    assert whole > 0.85
    assert accuracy(fitted(train, svm_shards=4), test) > whole - 0.02

    monkeypatch.setattr(nbsvm, "SHARD_ENTRIES", 2**16)
    monkeypatch.setattr(nbsvm, "MAX_SHARDS", 2)
    plan = nbsvm.SvmPlan.of(statistics_of(train), None)
    assert plan.shards == 2 and plan.sampled_share < 1
    assert accuracy(fitted(train), test) > whole - 0.03


def test_more_shards_than_rows():
    pairs = [("A", "x"), ("B", "y")]
    assert accuracy(fitted(pairs, svm_shards=9), pairs) == 1
