import dataclasses
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import corpus, write_tsv

import mrclassify
from mrclassify import GridGaussianClassifier, InputError, TextClassifier
from mrclassify.settings.training import Settings

PAIRS = corpus(400)
LABELS, TEXTS = map(list, zip(*PAIRS, strict=True))
WORDS = ["red fox", "blue jay", "green frog"]


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        ({}, []),
        ({"method": "knn", "neighbours": np.int64(5)}, ["--method", "knn", "--neighbours", 5]),
        ({"preset": "chi-nb", "features": 20}, ["--preset", "chi-nb", "--features", 20]),
        ({"stop_words": "english", "calibrate": np.False_}, ["--stop-words", "english", "--no-calibrate"]),
        ({"method": "nb", "runner": "inline"}, ["--method", "nb"]),
    ],
)
def test_text_model_file_is_the_command_lines(cli, tmp_path, parameters, flags):
    cli("train", write_tsv(tmp_path / "a.tsv", PAIRS), "--model", "command", *flags)
    TextClassifier(**parameters).fit(pd.Series(TEXTS), pd.Series(LABELS, dtype="category")).save("python")
    assert Path("python").read_bytes() == Path("command").read_bytes()


def test_grid_agrees_with_the_command_line(cli):
    table, y = load_iris(return_X_y=True, as_frame=True)
    table.assign(label=y).to_csv("a.csv", index=False)
    cli("train", "a.csv", "--model", "command")
    fitted = GridGaussianClassifier().fit(table, y)
    np.testing.assert_allclose(
        fitted.predict_proba(table.iloc[:, ::-1]), mrclassify.load("command").predict_proba(table), atol=1e-9
    )
    fitted.save("python")
    assert cli.json("evaluate", "a.csv", "--model", "python")["accuracy"] == fitted.score(table, y)


def test_parameters_cover_every_setting():
    parameters = TextClassifier().get_params() | GridGaussianClassifier().get_params()
    assert {field.name for field in dataclasses.fields(Settings)} <= parameters.keys()
    assert (
        repr(clone(TextClassifier(cost=2.0)).set_params(stem=True)) == "TextClassifier(cost=2.0, stem=True)"
    )
    with pytest.raises(TypeError, match="costs"):
        TextClassifier(costs=2)


@pytest.mark.parametrize("labels", [[10, 2, -1], [10.0, 2.0, -1.0], [True, False, True], ["10", "2", "体育"]])
@pytest.mark.parametrize("convert", [list, np.array, pd.Series])
def test_labels_keep_their_type_and_order(labels, convert, tmp_path):
    fitted = TextClassifier(method="nb").fit(WORDS, convert(labels))
    fitted.save(tmp_path / "m")
    joblib.dump(fitted, tmp_path / "j")
    for each in (fitted, mrclassify.load(tmp_path / "m"), joblib.load(tmp_path / "j", mmap_mode="r")):
        assert repr(each.classes_.tolist()) == repr(sorted(set(labels)))
        assert repr(each.predict(WORDS).tolist()) == repr(labels)
        assert each.classes_[each.predict_proba(WORDS).argmax(axis=1)].tolist() == labels
        assert repr(each.explain(WORDS)[0]["label"]) == repr(labels[0])


@pytest.mark.parametrize(
    ("labels", "dtype"), [([2**53 + 1, 2, 2], "Int64"), ([True, False, True], "boolean")]
)
def test_nullable_labels_do_not_become_floats(labels, dtype):
    fitted = TextClassifier(method="nb").fit(WORDS, pd.Series(labels, dtype=dtype))
    assert repr(fitted.classes_.tolist()) == repr(sorted(set(labels)))


def test_search_in_a_pipeline_with_two_processes():
    column = make_column_transformer((FunctionTransformer(), ["text"]))
    pipeline = make_pipeline(column, TextClassifier(method="nb"))
    table, y = pd.DataFrame({"other": 0, "text": TEXTS}), [int(label[1:]) * 5 for label in LABELS]
    grid = {"textclassifier__smoothing": np.array([1e6, 1.0])}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, scoring="roc_auc_ovr", error_score="raise").fit(
        table, y
    )
    alone = cross_val_score(TextClassifier(method="nb", smoothing=1.0), TEXTS, y, cv=2, scoring="roc_auc_ovr")
    assert search.cv_results_["mean_test_score"][1] == pytest.approx(alone.mean())
    assert alone.mean() > 0.7


def test_class_prior_applies_to_predictions():
    texts, labels = ["news"] * 9 + ["goal"], ["A"] * 9 + ["B"]
    assert TextClassifier(method="nb").fit(texts, labels).predict(["goal"]) == ["A"]
    uniform = TextClassifier(method="nb", class_prior="uniform").fit(texts, labels)
    assert uniform.predict(["goal"]) == ["B"]
    (explained,) = uniform.explain(["goal"])
    assert (explained["label"], explained["probability"]) == ("B", uniform.predict_proba(["goal"])[0, 1])


@pytest.mark.parametrize(
    ("parameters", "labels", "message"),
    [
        ({}, ["a", "b"], "3 rows and y has 2"),
        ({}, ["a", "b", np.nan], "NaN label"),
        ({}, ["a", "b", None], "NaN label"),
        ({}, pd.Series([1, 2, None], dtype="Int64"), "NaN label"),
        ({}, ["a", "b", " "], "blank"),
        ({}, ["a", "b", 1], "one type"),
        ({}, [0.5, 1, 2], "continuous"),
        ({}, ["a"] * 3, "two classes"),
        ({"method": "grid-gaussian"}, [1, 2, 3], "not for text"),
        ({"neighbours": 3}, [1, 2, 3], "applies to --method knn"),
        ({"class_prior": "even"}, [1, 2, 3], "give uniform"),
        ({"class_prior": [0.2, 0.3, 0.5]}, [1, 2, 3], "of type str"),
    ],
)
def test_a_wrong_fit_leaves_the_estimator_unfitted(parameters, labels, message):
    estimator = TextClassifier(**parameters)
    with pytest.raises(InputError, match=message):
        estimator.fit(WORDS, labels)
    with pytest.raises(NotFittedError):
        estimator.predict(WORDS)


@parametrize_with_checks([GridGaussianClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
