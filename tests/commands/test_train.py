import gzip
import random
from pathlib import Path

import pytest
from support import corpus, write_tsv

from mrclassify.inputs import source
from mrclassify.models import file

TRAIN = [
    *corpus(400),
    ("c00", "今天的足球比赛很精彩"),
    ("c01", "电脑网络 'quoted' \0 \u2028 text"),
    ("c02", ""),
]
TEST = corpus(100, seed=1)
PIPELINES = [
    [],
    ["--svm-shards", "3"],
    ["--method", "nb"],
    ["--method", "complement-nb", "--select", "chi-f", "--features", "40"],
    ["--method", "inbcs", "--sweep-alpha"],
    ["--method", "knn", "--knn-shards", "3"],
    ["--preset", "chi-nb"],
    ["--preset", "improved-chi-knn"],
    ["--preset", "inbcs"],
]


@pytest.fixture(autouse=True)
def files(cli):
    write_tsv(Path("train.tsv"), TRAIN)
    write_tsv(Path("test.tsv"), TEST)


@pytest.mark.parametrize("flags", PIPELINES, ids=" ".join)
def test_the_model_file_is_the_same_in_any_order_split_and_runner(cli, flags, monkeypatch):
    cli("train", "train.tsv", "--model", "one", "--workers", 1, *flags)
    shuffled = random.Random(0).sample(TRAIN, len(TRAIN))
    parts = [write_tsv(Path(f"part{start}.tsv"), shuffled[start::3]) for start in range(3)]
    monkeypatch.setattr(source.Source, "_batch_bytes", lambda self: 2000)
    for runner in (["--workers", 3], ["-r", "inline"]):
        cli("train", *parts, "--model", "other", *runner, *flags)
        assert Path("other").read_bytes() == Path("one").read_bytes()


def test_the_local_runner_gives_the_same_model_and_figures(cli):
    figures = [
        cli.json("train", "train.tsv", "--test", "test.tsv", "--model", name, *runner)
        for name, runner in (("one", []), ("other", ["-r", "local", "--workers", 1]))
    ]
    assert figures[0] == figures[1]
    assert Path("other").read_bytes() == Path("one").read_bytes()


def test_train_reports_what_evaluate_does(cli):
    trained = cli.json("train", "train.tsv", "--test", "test.tsv", "--model", "m")
    assert "403 rows of 3 classes" in cli.err
    assert trained == cli.json("evaluate", "test.tsv", "--model", "m")
    assert trained["rows"] == sum(figures["support"] for figures in trained["classes"].values()) == 100
    assert trained["settings"]["method"] == "nbsvm"
    assert f"accuracy           {trained['accuracy']:.4f}" in cli("evaluate", "test.tsv", "--model", "m")


def test_a_holdout_is_not_trained_on_and_keeps_identical_rows_together(cli):
    write_tsv(
        Path("twice.tsv"),
        [("AB"[row % 2], f"{word}{row}") for row in range(300) for word in ("only", "!ONLY")],
    )
    figures = cli.json("train", "twice.tsv", "--holdout", 0.3, "--model", "m", "--method", "nb")
    assert cli.err.count("--holdout") == 2
    assert 120 < figures["rows"] < 240
    assert figures["unknown_rows"] == figures["rows"]
    assert cli.json("inspect", "m")["training_rows"] == 600 - figures["rows"]


def test_flags_override_a_preset(cli):
    settings = cli.json(
        "train", "train.tsv", "--model", "m", "--preset", "improved-chi-knn", "--features", 5
    )["settings"]
    assert (settings["select"], settings["features"], settings["total_features"]) == ("improved-chi", 5, None)


def test_overlap_with_the_test_rows_is_pointed_out(cli):
    write_tsv(Path("train.tsv"), [("A", "a b"), ("B", "c d"), ("B", "!")])
    write_tsv(Path("test.tsv"), [("A", "a b"), ("B", "c"), ("B", "?")])
    cli("train", "train.tsv", "--test", "test.tsv", "--model", "m")
    assert "warning: 1 of the 3 test rows" in cli.err
    assert "not calibrated" in cli.err


def test_unseen_test_labels_count_as_mistakes(cli):
    write_tsv(Path("train.tsv"), [("A", "x"), ("B", "y")])
    figures = cli.json(
        "train", "train.tsv", "--model", "m", "--test", write_tsv(Path("t.tsv"), [("A", "x"), ("C", "x")])
    )
    assert (figures["accuracy"], figures["classes"]["C"]["recall"]) == (0.5, 0)
    assert "'C'" in cli.err
    assert "share no label" in cli.refuses(
        "evaluate", write_tsv(Path("t.tsv"), [("D", "x"), ("C", "x")]), "--model", "m"
    )


def test_a_model_that_falls_short_does_not_replace_the_old_one(cli):
    Path("m").write_bytes(b"old")
    cli("train", "train.tsv", "--test", "test.tsv", "--model", "m", "--min-macro-f1", 0.999, status=1)
    assert "below --min-macro-f1" in cli.err and Path("m").read_bytes() == b"old"
    cli("train", "train.tsv", "--test", "test.tsv", "--model", "m", "--min-macro-f1", 0.3)
    assert cli.json("inspect", "m")["training_rows"] == len(TRAIN)


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("missing.tsv", None, "missing.tsv"),
        ("empty.tsv", b"", "empty.tsv"),
        ("one.tsv", b"A\tx\nA\ty\n", "one.tsv"),
        ("unlabelled.tsv", b"A\tx\nB\ty\nA\tz\nno label here\n", "line 4"),
        ("latin.tsv", b"A\tx\nB\tcaf\xe9\n", "line 2"),
        ("cut.tsv.gz", gzip.compress(b"A\tx y z\nB\tu v w\n" * 500)[:-20], "cut.tsv.gz"),
        ("wordless.tsv", b"A\t...\nB\t!!!\n", "No document has a word"),
    ],
)
@pytest.mark.parametrize("runner", [[], ["-r", "inline"]])
def test_bad_input_gets_one_message_and_leaves_the_old_model(cli, name, content, told, runner):
    if content is not None:
        Path(name).write_bytes(content)
    Path("m").write_bytes(b"old")
    assert told in cli.refuses("train", name, "--model", "m", *runner)
    assert Path("m").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--model", "train.tsv"], "also an input"),
        (["--model", "m", "--test", "test.tsv", "--bad-rows-file", "test.tsv"], "also an input"),
        (["--model", "test.tsv", "--stop-words", "test.tsv"], "also an input"),
        (["--model", "test.tsv", "--test", "te*.tsv"], "also an input"),
        (["--model", "m", "--test", "test.tsv", "--report", "./m"], "both write"),
        (["--model", "out/weight.tsv", "--stages", "out"], "both write"),
        (["--model", "m", "--stages", "test.tsv"], "is a file"),
        (["--model", "-"], "give a file name"),
        (["--model", "m", "--test", "test.tsv", "--report", "-"], "give a file name"),
        (["--model", "m", "--dfrf-theta", 0, "--dfrf-keep", 0.1], "give one of them"),
        (["--model", "m", "--method", "nb", "--smoothing", "inf"], "finite"),
        (["--model", "nowhere/m"], "folder is missing"),
        (["--model", "m", "--test", "typo.tsv"], "typo.tsv"),
        (["--model", "m", "--neighbours", 3], "applies to --method knn"),
        (["--model", "m", "--features", 0], "--features is 0"),
        (["--model", "m", "--select", "none", "--features", 5], "does nothing"),
        (["--model", "m", "--holdout", 1], "between 0 and 1"),
        (["--model", "m", "--report", "r.html"], "needs rows to test on"),
    ],
)
def test_wrong_calls_are_refused_before_any_work(cli, flags, told):
    assert told in cli.refuses("train", "train.tsv", *flags)
    assert "Tokenizing" not in cli.err


def test_damage_anywhere_in_a_model_is_noticed(cli):
    cli("train", "train.tsv", "--model", "m", "--method", "knn")
    whole = Path("m").read_bytes()
    for place in [*range(0, 160, 3), *range(160, len(whole), len(whole) // 20), len(whole) - 1]:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            Path("damaged.mrc").write_bytes(damaged)
            assert "damaged.mrc" in cli.refuses("inspect", "damaged.mrc")


def test_a_newer_format_is_refused_naming_both_versions(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(file, "FORMAT_VERSION", 99)
        cli("train", "train.tsv", "--model", "m")
    message = cli.refuses("evaluate", "test.tsv", "--model", "m")
    assert "version 99" in message and f"version {file.FORMAT_VERSION}" in message


def test_a_model_carries_its_dictionary(cli):
    Path("words.txt").write_text("蓝莓酱饼 50\n", encoding="utf-8")
    write_tsv(Path("train.tsv"), [("A", "蓝莓酱饼"), ("B", "蓝莓 酱 饼")])
    cli("train", "train.tsv", "--model", "m", "--user-dictionary", "words.txt", "--method", "nb")
    Path("words.txt").unlink()
    Path("new.txt").write_text("买蓝莓酱饼\n", encoding="utf-8")
    assert cli("tokenize", "new.txt", "--model", "m") == "买 蓝莓酱饼\n"
    assert cli.table("predict", "new.txt", "--model", "m")[0]["label"] == "A"


def test_stage_results_can_be_read_as_text(cli):
    write_tsv(Path("train.tsv"), [("A", "xx xx the ww"), ("A", "xx"), ("B", "yy"), ("B", "yy")])
    cli("train", "train.tsv", "--model", "m", "--preset", "chi-nb", "--stages", "out")
    stages = {path.stem: path.read_text().splitlines()[1:] for path in Path("out").iterdir()}
    assert stages["totalnews"] == ["A\txx xx ww", "A\txx", "B\tyy", "B\tyy"]
    assert stages["wordcount"] == ["A\txx\t3", "A\tww\t1", "B\tyy\t2"]
    assert stages["CHI"][0] == "A\txx\t4\t2"
    assert "A\txx:0.249877" in stages["TF-IDF"]  # 2 * log10(4 / 3)
    assert [line[:11] for line in stages["weight"]] == ["A\txx\t0.3748", "B\tyy\t0.2498"]


def test_terms_lists_scores_and_counts(cli):
    write_tsv(Path("train.tsv"), [("A", "x w"), ("A", "x"), ("B", "y"), ("B", "y")])
    chi = [list(row.values()) for row in cli.table("terms", "train.tsv", "--select", "chi", "--features", 3)]
    assert chi[0] == ["A", "x", "4", "2", "0", "0", "2"]
    assert chi[2] == ["A", "w", "1.333333333", "1", "0", "1", "2"]
    gain = cli.table("terms", "train.tsv", "--select", "ig")
    assert [(row["label"], row["term"], round(float(row["score"]), 4)) for row in gain] == [
        ("A", "x", 1),
        ("A", "w", 0.3113),
        ("B", "y", 1),
    ]
    assert len(cli.table("terms", "train.tsv", "--total-features", 2)) == 2


def test_a_test_file_of_another_layout_is_refused_before_training(cli):
    Path("wide.tsv").write_text("label\ttitle\tbody\nc00\tw1\tw2\n")
    assert "--text-column" in cli.refuses("train", "train.tsv", "--model", "m", "--test", "wide.tsv")
    assert "Tokenizing" not in cli.err


@pytest.mark.parametrize("twin", ["CAFÉ", "cafe\u0301", "ｃafé", "tea"])
def test_labels_that_differ_only_in_form_stay_apart_with_a_warning(cli, twin):
    rows = write_tsv(Path("rows.tsv"), [("café", "one"), (twin, "two"), ("bar", "three")] * 3)
    assert set(cli.json("train", rows, "--model", "m")["class_sizes"]) == {"café", twin, "bar"}
    assert ("differ only in case or form" in cli.err) == (twin != "tea")


def test_a_threshold_sets_a_presets_number_of_terms_aside(cli):
    flags = ["--model", "m", "--preset", "improved-chi-knn", "--min-score", 1]
    assert cli.json("train", "train.tsv", *flags)["settings"]["total_features"] is None


def test_training_rows_sorted_by_class_do_not_spoil_the_trial_of_the_test_file(cli, monkeypatch):
    monkeypatch.setattr(source, "BATCH_BYTES", 300)
    lines = [f"{0 if n % 5 else n + 0.25},{n}.5,{n // 70}\n" for n in range(210)]
    Path("sorted.csv").write_text("".join(lines))
    Path("mixed.csv").write_text("".join(lines[::7] + lines[1::7]))
    result = cli.json("train", "sorted.csv", "--model", "m", "--test", "mixed.csv")
    assert result["rows"] == 60


def test_a_label_with_a_line_break_stays_on_its_line_in_listings(cli):
    Path("rows.csv").write_text('label,text\n"a\nb",xx\n"a\nb",xx\nc,yy\nc,yy\n')
    cli("train", "rows.csv", "--model", "m", "--method", "nb", "--stages", "out")
    assert Path("out/wordcount.tsv").read_text().splitlines()[1:] == ["a b\txx\t2", "c\tyy\t2"]
    assert {row["label"] for row in cli.table("terms", "rows.csv")} == {"a b", "c"}
