from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB
from support import as_bytes, block_of, corpus, count_matrix, statistics_of, write_tsv

from mrclassify.pipelines import validation
from mrclassify.stats import subsets
from mrclassify.stats.fold_statistics import FoldStatistics
from mrclassify.stats.subsets import ClassSample, FoldClasses, Folds
from mrclassify.stats.term_statistics import TermStatistics

PAIRS = [*corpus(240), ("rare", "lonely words")]


def folds_of(pairs, count, seed=0):
    return Folds.deal(ClassSample.of(block_of(pairs)), count, seed)


def test_an_update_gives_the_model_of_retraining(cli):
    old, new = corpus(100), [*corpus(50, seed=1, words=400), ("fresh", "brand new words")]
    cli("train", write_tsv(Path("old.tsv"), old), "--model", "m", "--method", "nb")
    cli("update", write_tsv(Path("new.tsv"), new), "--model", "m")
    cli("train", "old.tsv", "new.tsv", "--model", "retrained", "--method", "nb")
    assert Path("m").read_bytes() == Path("retrained").read_bytes()


def test_an_update_points_out_a_label_that_differs_only_in_case(cli):
    cli("train", write_tsv(Path("old.tsv"), corpus(100)), "--model", "m", "--method", "nb")
    cli("update", write_tsv(Path("new.tsv"), [("C00", "w1 w2")]), "--model", "m")
    assert "differ only in case" in cli.err


def test_an_update_with_one_new_class(cli):
    cli("train", write_tsv(Path("old.tsv"), [("A", "x"), ("B", "y")]), "--model", "m", "--method", "nb")
    cli("update", write_tsv(Path("new.tsv"), [("C", "z")]), "--model", "m", "--output", "m2")
    Path("new.txt").write_text("z\n")
    assert cli.table("predict", "new.txt", "--model", "m2") == [
        {"id": "1", "label": "C", "probability": "0.5"}
    ]
    assert list(cli.json("inspect", "m")["classes"]) == ["A", "B"]


@pytest.mark.parametrize(
    "flags", [[], ["--method", "knn"], ["--method", "complement-nb"], ["--method", "nb", "--features", 9999]]
)
def test_an_update_that_cannot_be_exact_is_refused(cli, flags):
    cli("train", write_tsv(Path("old.tsv"), PAIRS), "--model", "m", *flags)
    before = Path("m").read_bytes()
    assert "cannot be updated" in cli.refuses("update", "old.tsv", "--model", "m")
    assert Path("m").read_bytes() == before


def test_discarded_words_are_not_in_the_model(cli):
    pairs = [("AB"[row % 2], " ".join(f"once{row}x{word}" for word in range(100))) for row in range(100)]
    cli(
        "train", write_tsv(Path("train.tsv"), pairs), "--model", "m", "--method", "nb", "--total-features", 10
    )
    assert cli.json("inspect", "m")["terms"] == 10
    assert Path("m").stat().st_size < 4000


def test_folds_are_stratified_follow_the_seed_and_keep_identical_rows_together():
    pairs = [
        (label, f"{label} {row}") for label, size in (("A", 50), ("B", 10), ("C", 5)) for row in range(size)
    ]
    folds = folds_of(pairs, 5).of(block_of(pairs))
    assert Counter(zip((label for label, _ in pairs), folds, strict=True)) == {
        (label, fold): size for label, size in (("A", 10), ("B", 2), ("C", 1)) for fold in range(5)
    }
    assert (folds_of(pairs, 5, seed=1).of(block_of(pairs)) != folds).any()
    conflicting = pairs + [("C", text) for _, text in pairs]
    first, second = folds_of(conflicting, 5).of(block_of(conflicting)).reshape(2, -1)
    np.testing.assert_array_equal(first, second)


def test_rows_beyond_the_dealt_sample_are_spread_too(monkeypatch):
    monkeypatch.setattr(subsets, "DEALT_PER_CLASS", 10)
    pairs = [("A", f"row {row}") for row in range(2000)]
    assert np.bincount(folds_of(pairs, 4).of(block_of(pairs))).min() > 430


def test_subtraction_equals_counting_the_other_folds():
    labels = FoldClasses(folds_of(PAIRS, 4), sorted({label for label, _ in PAIRS}))
    statistics = FoldStatistics(TermStatistics.of(labels.apply(block_of(PAIRS))), labels)
    folds = labels.folds.of(block_of(PAIRS))
    for fold in range(4):
        others = [pair for pair, number in zip(PAIRS, folds, strict=True) if number != fold]
        assert as_bytes(statistics.without(fold)) == as_bytes(statistics_of(others))


def test_each_fold_scores_as_scikit_learn_does_on_it(cli):
    result = cli.json("validate", write_tsv(Path("all.tsv"), PAIRS), "--method", "nb", "--folds", 4)
    folds, labels = folds_of(PAIRS, 4).of(block_of(PAIRS)), np.array([label for label, _ in PAIRS])
    counts = count_matrix(PAIRS, sorted({word for _, text in PAIRS for word in text.split()}))
    for fold, scores in enumerate(result["folds"]):
        seen = counts[:, counts[folds != fold].any(axis=0)]
        oracle = MultinomialNB().fit(seen[folds != fold], labels[folds != fold])
        assert scores["accuracy"] == pytest.approx(oracle.score(seen[folds == fold], labels[folds == fold]))
    assert result["rows"] == sum(scores["rows"] for scores in result["folds"]) == len(PAIRS)


def test_subtraction_and_refitting_select_alike(cli, monkeypatch):
    flags = ("--method", "nb", "--select", "improved-chi", "--features", 15, "--min-df", 2, "--no-calibrate")
    command = ("validate", write_tsv(Path("all.tsv"), PAIRS), "--folds", 3, "--repeats", 2, *flags)
    subtracted = cli.json(*command)
    assert subtracted == cli.json(*command, "-r", "inline")
    monkeypatch.setattr(validation, "_count_models", lambda *arguments: iter(()))
    assert cli.json(*command) == subtracted


@pytest.mark.parametrize("method", ["nbsvm", "nb", "knn"])
def test_selection_inside_the_fold_finds_nothing_in_noise(cli, method):
    random = np.random.default_rng(0)
    noise = [
        ("AB"[row % 2], " ".join(f"w{word}" for word in random.integers(3000, size=150)))
        for row in range(120)
    ]
    command = (
        "validate",
        write_tsv(Path("all.tsv"), noise * 2),
        "--method",
        method,
        "--features",
        50,
        "--folds",
        4,
    )
    assert cli.json(*command)["accuracy"] < 0.65


def test_validate_on_numbers_and_named_classes(cli):
    random = np.random.default_rng(0)
    rows = (f"{'abc'[row % 3]},{random.normal(row % 3 * 6)},{random.normal()}\n" for row in range(150))
    Path("table.csv").write_text("label,x,y\n" + "".join(rows))
    result = cli.json("validate", "table.csv", "--folds", 5, "--classes", "a,c")
    assert (result["settings"]["method"], list(result["classes"]), result["accuracy"]) == (
        "grid-gaussian",
        ["a", "c"],
        1,
    )
    assert [fold["rows"] for fold in result["folds"]] == [20] * 5
    assert "deviation" in cli("validate", "table.csv", "--folds", 2)
    assert "--folds 500" in cli.refuses("validate", "table.csv", "--folds", 500)


def test_an_update_with_one_row_for_each_known_class(cli):
    rows = [(f"c{number}", f"w{number}") for number in range(60)]
    cli("train", write_tsv(Path("old.tsv"), rows * 5), "--model", "m", "--method", "nb")
    cli("update", write_tsv(Path("new.tsv"), rows), "--model", "m", "--output", "m")
    assert set(cli.json("inspect", "m")["classes"].values()) == {6}
