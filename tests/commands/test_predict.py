import csv
import json
import math
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook
from support import corpus, write_tsv

from mrclassify.inputs import source
from mrclassify.models import base, knn


@pytest.fixture(autouse=True)
def model(cli):
    cli(
        "train",
        write_tsv(Path("train.tsv"), [("A", "x"), ("A", "x"), ("财经", "y")]),
        "--model",
        "m",
        "--method",
        "nb",
    )
    Path("new.txt").write_text("x\n\nqqq\ny y\n")


def test_one_row_for_each_line_with_the_prior_where_nothing_is_known(cli):
    # x: 2/3 * 3/4 against 1/3 * 1/3. y y: 2/3 * (1/4)^2 against 1/3 * (2/3)^2.
    expected = f"1\tA\t{9 / 11:.6}\n2\tA\t0.666667\n3\tA\t0.666667\n4\t财经\t{32 / 41:.6}\n"
    assert cli("predict", "new.txt", "--model", "m") == "id\tlabel\tprobability\n" + expected


def test_ranks_all_probabilities_and_the_mark(cli):
    rows = cli.table(
        "predict", "new.txt", "--model", "m", "--top", 5, "--all-probabilities", "--mark-unknown"
    )
    assert [row["evidence"] for row in rows] == ["found", "none", "none", "found"]
    assert (rows[0]["label_2"], rows[0]["probability_2"]) == ("财经", rows[0]["p(财经)"])
    assert "label_3" not in rows[0]


def test_abstaining(cli):
    labels = [
        [row["label"] for row in cli.table("predict", "new.txt", "--model", "m", "--min-probability", p)]
        for p in (0.1, 0.8)
    ]
    assert labels == [["A", "", "", "财经"], ["A", "", "", ""]]


def test_a_warning_when_most_rows_are_unknown(cli):
    Path("new.txt").write_text("x\nqqq\nzzz\n")
    cli("predict", "new.txt", "--model", "m")
    assert "warning: 2 of the 3 rows" in cli.err


def test_a_wrong_prior_is_refused(cli):
    assert "A=1,财经=1" in cli.refuses("predict", "new.txt", "--model", "m", "--class-prior", "A=1,B=2")


@pytest.mark.parametrize("runner", [["--workers", 3], ["-r", "inline"]])
def test_rows_keep_their_order_across_batches(cli, runner, monkeypatch):
    monkeypatch.setattr(source.Source, "_batch_bytes", lambda self: 64)
    Path("new.txt").write_text("".join("y y\n" if row % 7 else "x\n" for row in range(500)))
    expected = [(str(row + 1), "财经" if row % 7 else "A") for row in range(500)]
    for grouping, order in (([], expected), (["--group-by-class"], sorted(expected, key=lambda row: row[1]))):
        rows = cli.table("predict", "new.txt", "--model", "m", *runner, *grouping)
        assert [(row["id"], row["label"]) for row in rows] == order


def test_every_output_format_keeps_users_text_as_text(cli):
    ids = ["=1+1", "007", "-5", "@SUM(A1)", 'a,"b"\nc']
    with open("new.csv", "w", newline="") as stream:
        csv.writer(stream).writerows([("key", "body"), *((key, "y y") for key in ids)])
    for name in ("out.tsv", "out.csv", "out.jsonl", "out.xlsx"):
        cli(
            "predict",
            "new.csv",
            "--model",
            "m",
            "--id-column",
            "key",
            "--text-column",
            "body",
            "--output",
            name,
        )

    lines = Path("out.tsv").read_text("utf-8").splitlines()[1:]
    assert [line.split("\t")[0] for line in lines] == [*ids[:4], 'a,"b" c']
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    with open("out.csv", encoding="utf-8-sig", newline="") as stream:
        assert [row["id"] for row in csv.DictReader(stream)] == ["'=1+1", "007", "-5", "'@SUM(A1)", ids[4]]
    objects = [json.loads(line) for line in Path("out.jsonl").read_text("utf-8").splitlines()]
    assert [row["id"] for row in objects] == ids
    sheet = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sheet[1:] == [[key, "财经", pytest.approx(32 / 41)] for key in ids]


def test_output_never_destroys_an_input_or_survives_half_written(cli):
    for target in ("new.txt", "m"):
        assert "also an input" in cli.refuses("predict", "new.txt", "--model", "m", "--output", target)
    assert ".jsonl" in cli.refuses("predict", "new.txt", "--model", "m", "--output", "out.parquet")
    Path("out.tsv").write_text("old")
    Path("bad.txt").write_bytes(b"x\n" * 100_000 + b"\xff\n")
    assert "line 100" in cli.refuses("predict", "bad.txt", "--model", "m", "--output", "out.tsv")
    assert Path("out.tsv").read_text() == "old"


def test_explain_worked(cli):
    cli("train", write_tsv(Path("train.tsv"), [("A", "x"), ("B", "y")]), "--model", "m", "--method", "nb")
    Path("new.txt").write_text("x x\n")
    explained = cli.json("explain", "new.txt", "--model", "m")
    assert (explained["label"], explained["rival"]) == ("A", "B")
    assert explained["parts"][0] == {"name": "x", "contribution": pytest.approx(2 * math.log(2))}
    assert "1.3863" in cli("explain", "new.txt", "--model", "m")


@pytest.mark.parametrize("method", ["nbsvm", "complement-nb", "knn"])
def test_explanations_match_predictions_and_sum_to_the_score(cli, method):
    cli("train", write_tsv(Path("train.tsv"), corpus(300)), "--model", "m", "--method", method)
    Path("new.txt").write_text("".join(text + "\n" for _, text in corpus(20, seed=1)) + "\n")
    predicted = cli.table("predict", "new.txt", "--model", "m")
    explained = map(
        json.loads, cli("explain", "new.txt", "--model", "m", "--parts", 3, "--json").splitlines()
    )
    for prediction, explanation in zip(predicted, explained, strict=True):
        assert explanation["label"] == prediction["label"]
        assert len(explanation["parts"]) <= 4
        assert sum(part["contribution"] for part in explanation["parts"]) == pytest.approx(
            explanation["score"]
        )


@pytest.mark.parametrize("method", ["nbsvm", "nb", "knn"])
def test_inspect_names_each_class_s_best_terms(cli, method):
    pairs = [("A", "goal the"), ("A", "goal"), ("B", "bank the"), ("B", "bank"), ("B", "bank")]
    cli("train", write_tsv(Path("train.tsv"), pairs), "--model", "m", "--method", method, "--lead-words", 0)
    facts = cli.json("inspect", "m", "--terms", 1)
    assert (facts["classes"], facts["best_terms"]) == ({"A": 2, "B": 3}, {"A": ["goal"], "B": ["bank"]})
    assert "goal" in cli("inspect", "--model", "m")


def test_a_knn_run_that_would_take_days_says_so(cli, monkeypatch):
    cli("train", write_tsv(Path("train.tsv"), corpus(50)), "--model", "m", "--method", "knn")
    cli("predict", "new.txt", "--model", "m")
    assert "core-hours" not in cli.err
    monkeypatch.setattr(knn, "_MULTIPLICATIONS_PER_SECOND", 1e-9)
    cli("predict", "new.txt", "--model", "m")
    assert "core-hours" in cli.err


def test_tokenize_writes_a_line_for_each_line(cli):
    Path("new.txt").write_text("今天下雨，ＧＰＵ\t2031\n\n...\nThe End", encoding="utf-8")
    assert cli("tokenize", "new.txt") == "今天 下雨 gpu 2031\n\n\nthe end\n"
    assert cli("tokenize", "new.txt", "--stop-words", "english").endswith("\nend\n")


def test_a_kept_column_cannot_pass_for_the_prediction(cli):
    Path("new.csv").write_text("id,label,text\n7,A,y y\n")
    row = cli.json("predict", "new.csv", "--model", "m", "--keep-columns", "label")
    assert (row["label"], row["input_label"]) == ("财经", "A")


def test_slices_of_a_batch_keep_their_order(cli, monkeypatch):
    whole = [cli(command, "new.txt", "--model", "m") for command in ("predict", "explain")]
    monkeypatch.setattr(base, "_MAX_CELLS", 6)
    assert [cli(command, "new.txt", "--model", "m") for command in ("predict", "explain")] == whole


def test_a_prior_for_labels_with_commas(cli):
    cli("train", write_tsv(Path("train.tsv"), [("a,b", "x"), ("c", "y")]), "--model", "m")
    row = cli.table("predict", "new.txt", "--model", "m", "--class-prior", "a,b=1,c=3")[1]
    assert (row["label"], row["probability"]) == ("c", "0.75")


def test_explain_breaks_a_tie_of_priors_as_predict_does(cli):
    Path("unknown.txt").write_text("qqq\n")
    for first, second in ("AB", "BA"):  # the bias favours the class with the more varied rows
        pairs = [(first, "x"), (second, "y"), (first, "x"), (second, "z")]
        cli("train", write_tsv(Path("train.tsv"), pairs), "--model", "m")
        assert cli.table("predict", "unknown.txt", "--model", "m")[0]["label"] == "A"
        assert cli.json("explain", "unknown.txt", "--model", "m")["label"] == "A"


def test_packed_rows_keep_their_numbers_when_others_are_skipped(cli):
    Path("rows.tsv").write_text("A\tx\nno label\nA\tx x\n财经\ty\n", encoding="utf-8")
    cli("pack", "rows.tsv", "--max-bad-rows", 1, "--output", "packed")
    assert "Read 3 rows of 2 classes from rows.tsv as TSV" in cli.err and "skipped 1 bad row" in cli.err
    assert [row["id"] for row in cli.table("predict", "packed", "--model", "m")] == ["1", "3", "4"]


@pytest.mark.parametrize("command", ["explain", "tokenize"])
def test_commands_without_jobs_say_how_they_read_the_input(cli, command):
    cli(command, "new.txt", "--model", "m")
    assert "Read 4 rows from new.txt as lines of text." in cli.err


@pytest.mark.parametrize("name", ["out.json", "out.tsv.gz", "out.tsv.xz"])
def test_a_name_that_would_mislead_is_refused(cli, name):
    assert "cannot write" in cli.refuses("predict", "new.txt", "--model", "m", "--output", name)
