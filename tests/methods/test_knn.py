import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from support import corpus, fitted, matrix_of, probabilities, rows_of

from mrclassify.models import file
from mrclassify.models.file import load_model, save_model
from mrclassify.stats.vectors import Vectors

TRAIN, TEST = corpus(500, length=40), corpus(80, seed=1, length=40)


def queries_for(model, pairs):
    return model.vectorize(model.tokenize(rows_of(pairs)))


@pytest.mark.parametrize("shards", [1, 3, 40])
def test_neighbours_and_votes_are_scikit_learn_s(shards):
    model = fitted(TRAIN, method="knn", select="none", neighbours=7, knn_shards=shards, calibrate=False)
    stored, queries = Vectors.concatenate(model.parts), queries_for(model, TEST)
    assert len(stored) == len(TRAIN)
    oracle = KNeighborsClassifier(
        7, metric="cosine", algorithm="brute", weights=lambda distance: 1 - distance
    )
    oracle.fit(matrix_of(stored, len(model.terms)), stored.class_ids)
    dense = matrix_of(queries, len(model.terms))
    distances, places = oracle.kneighbors(dense, 8)
    found = model.neighbours(queries)
    np.testing.assert_allclose(found.similarities, 1 - distances[:, :7], atol=1e-5)
    untied = np.diff(distances).min(axis=1) > 1e-5
    assert untied.mean() > 0.8
    np.testing.assert_array_equal(found.places[untied], places[untied, :7])
    votes = probabilities(model, *(text for _, text in TEST))
    np.testing.assert_allclose(votes[untied], oracle.predict_proba(dense)[untied], atol=1e-4)


def test_ties_too_are_the_same_for_any_sharding_and_from_a_streamed_file(tmp_path, monkeypatch):
    train = corpus(500, words=12, length=3)
    one, many = (fitted(train, method="knn", knn_shards=shards) for shards in (1, 30))
    save_model(many, tmp_path / "m")
    monkeypatch.setattr(file, "MEMORY_BYTES", 0)
    streamed = load_model(tmp_path / "m")
    assert not isinstance(streamed.parts, tuple)
    for model in (many, streamed):
        np.testing.assert_array_equal(
            model.neighbours(queries_for(one, train)), one.neighbours(queries_for(one, train))
        )
        assert model.calibration == one.calibration


@pytest.mark.parametrize(("near", "far"), [("A", "B"), ("B", "A")])
def test_a_tied_vote_goes_to_the_nearest_whatever_its_name(near, far):
    pairs = [(near, "x"), (far, "x y"), ("C", "p"), ("C", "q"), ("C", "r")]
    model = fitted(pairs, method="knn", select="none", neighbours=2, vote="count")
    assert model.classes[probabilities(model, "x").argmax()] == near


def test_equally_near_rows_give_one_answer_in_both_orders():
    pairs = [("A", "x a"), ("B", "x b"), ("C", "p"), ("C", "q")]
    first, second = (fitted(rows, method="knn", select="none", neighbours=1) for rows in (pairs, pairs[::-1]))
    assert probabilities(first, "x").tolist() == probabilities(second, "x").tolist()


def test_a_query_is_cut_to_its_most_frequent_known_terms():
    model = fitted(TRAIN, method="knn", select="none", query_terms=2)
    cut = queries_for(model, [("A", "zz zz zz zz w1 w2 w2 w3 w3 w3 w4"), ("A", ""), ("A", "w5")])
    assert [[model.terms.texts[term] for term in cut.row(row)[0]] for row in range(3)] == [
        ["w2", "w3"],
        [],
        ["w5"],
    ]


def test_calibration_leaves_each_row_out_of_its_own_neighbours():
    random = np.random.default_rng(0)
    noise = [("AB"[random.integers(2)], text) for _, text in corpus(1500, length=40)]
    model = fitted(noise, method="knn", select="none", neighbours=1)
    assert probabilities(model, *(text for _, text in TEST)).max() < 0.7
