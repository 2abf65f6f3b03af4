import dataclasses
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import corpus, fitted, write_tsv

import mrclassify
from mrclassify import Classifier, InputError
from mrclassify.inputs import objects

EXAMPLES = Path(__file__).parents[1] / "examples"
TEXTS = [text for _, text in corpus(50, seed=1)]


@pytest.fixture(scope="module")
def classifier():
    return Classifier(fitted(corpus(400)))


@pytest.fixture
def grid(cli):
    values = np.random.default_rng(0).normal(size=(300, 2))
    table = pd.DataFrame({"Petal Width": values[:, 0], "height": values[:, 1]})
    table.assign(label=np.where(values[:, 0] > 0, "wide", "thin")).to_csv("a.csv", index=False)
    cli("train", "a.csv", "--model", "m.mrc")
    return mrclassify.load("m.mrc"), table


def test_the_demo_gives_what_the_command_line_does(cli):
    assert (
        cli.json("train", EXAMPLES / "train.tsv", "--test", EXAMPLES / "test.tsv", "--model", "m")["accuracy"]
        > 0.8
    )
    loaded, texts = mrclassify.load("m"), (EXAMPLES / "new.txt").read_text("utf-8").splitlines()
    rows = cli.table("predict", EXAMPLES / "new.txt", "--model", "m", "--all-probabilities")
    assert loaded.model.calibration is not None
    assert loaded.predict(texts).tolist() == [row["label"] for row in rows]
    expected = [[float(row[f"p({label})"]) for label in loaded.classes_] for row in rows]
    np.testing.assert_allclose(loaded.predict_proba(texts), expected, rtol=1e-5)


def test_imports_stay_light(classifier, tmp_path):
    classifier.save(tmp_path / "m")
    script = (
        "import sys, mrclassify; assert 'numpy' not in sys.modules;"
        "mrclassify.load(sys.argv[1]).predict(['w1']); assert not {'mrjob', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "m"], check=True)


def test_explanation_and_prior_of_a_worked_example():
    small = Classifier(fitted([("A", "x"), ("B", "y")], method="nb"))
    (why,) = small.explain(["x x"])
    assert (why["label"], why["rival"]) == ("A", "B")
    assert why["parts"][0] == {"name": "x", "contribution": pytest.approx(2 * np.log(2))}
    np.testing.assert_allclose(small.predict_proba(["x"], "A=1,B=4"), [[1 / 3, 2 / 3]], rtol=1e-6)


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        iter,
        np.array,
        pd.DataFrame,
        lambda texts: np.array(texts)[:, None],
        lambda texts: pd.Series(texts, texts),
    ],
)
def test_containers_of_text(classifier, convert):
    assert (classifier.predict_proba(convert(TEXTS)) == classifier.predict_proba(TEXTS)).all()


def test_missing_texts_are_empty_and_no_texts_give_no_rows(classifier):
    assert (classifier.predict_proba([None, np.nan, pd.NA, "", "\ud800"]) == classifier.model.prior).all()
    assert (classifier.predict([]).shape, classifier.predict_proba([]).shape) == ((0,), (0, 3))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", r"\[text\]"),
        (None, "NoneType"),
        ({"a": "b"}, "dict"),
        (["a", 3], "position 1 is of type int"),
        ([b"a"], "Decode"),
        ([["a", "b"]], "type list"),
        (pd.DataFrame({"label": ["a"], "text": ["b"]}), "one column"),
    ],
)
def test_wrong_texts(classifier, texts, message):
    with pytest.raises(InputError, match=message):
        classifier.predict(texts)


def test_batches_keep_their_order(classifier, monkeypatch):
    whole = classifier.predict_proba(TEXTS)
    monkeypatch.setattr(objects, "_BATCH_CHARACTERS", 50)
    assert len(list(objects.text_batches(TEXTS, 1000))) > 15
    assert (Classifier(classifier.model, workers=3).predict_proba(iter(TEXTS)) == whole).all()


@pytest.mark.parametrize("method", ["nbsvm", "nb", "knn"])
def test_pickling_a_loaded_model(method, tmp_path):
    Classifier(fitted(corpus(300), method=method)).save(tmp_path / "m")
    loaded = mrclassify.load(tmp_path / "m")
    before = loaded.predict_proba(TEXTS)
    assert (pickle.loads(pickle.dumps(loaded)).predict_proba(TEXTS) == before).all()


def test_labels_from_a_file_are_strings_and_so_are_those_that_outgrow_their_type(cli, tmp_path):
    cli("train", write_tsv(tmp_path / "a.tsv", [("01", "red fox"), ("2", "blue jay")] * 2), "--model", "m")
    loaded = mrclassify.load("m")
    assert loaded.predict(["fox", "jay"]).tolist() == ["01", "2"]
    for label_type in ("int", "float", "bool"):
        assert Classifier(dataclasses.replace(loaded.model, label_type=label_type)).classes_.tolist() == [
            "01",
            "2",
        ]


def test_tables_match_by_name_or_position(cli, grid, monkeypatch):
    loaded, table = grid
    expected = [row["label"] for row in cli.table("predict", "a.csv", "--model", "m.mrc")]
    monkeypatch.setattr(objects, "_BATCH_CELLS", 64)
    shuffled = table.assign(note="x")[["height", "note", "Petal Width"]]
    renamed = shuffled.rename(columns={"Petal Width": "petal_width"})
    for rows in (
        table,
        shuffled,
        renamed,
        table.to_numpy(),
        table.to_numpy().tolist(),
        pd.DataFrame(table.to_numpy()),
    ):
        assert loaded.predict(rows).tolist() == expected
    missing = loaded.predict_proba([[1.0, np.nan]])
    assert (loaded.predict_proba([[1, None]]) == missing).all()
    assert (
        loaded.predict_proba(pd.DataFrame([[1, pd.NA]], columns=table.columns, dtype="Int64")) == missing
    ).all()


def test_wrong_tables(grid):
    loaded, table = grid
    for rows, message in [
        ([[1, 2, 3]], "rows of 2 numbers"),
        ([1, 2], r"\[row\]"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, 2], [1, np.inf]], "position 1: 'height' is infinite"),
        (table[["height"]], "named 'Petal Width'"),
        (table.assign(height="tall"), "'height' must hold numbers"),
        (table.assign(height=pd.Timestamp(0)), "datetime"),
    ]:
        with pytest.raises(InputError, match=message):
            loaded.predict(rows)


def test_a_prior_that_is_no_string_is_told_its_form(classifier):
    with pytest.raises(InputError, match="c00=1,c01=1,c02=1"):
        classifier.predict(TEXTS, class_prior={"c00": 1})


def test_flags_name_attributes_as_columns_are_matched(cli, grid):
    cli("train", "a.csv", "--model", "m.mrc", "--edges", "petal_width=-1,0,1")
    assert "Petal Width 4" in cli("inspect", "m.mrc")
