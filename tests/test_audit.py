import random
from collections import Counter, defaultdict

import pytest
from support import SHARED, needs_shared, write_tsv

from mrclassify.mappers import auditing as mapper
from mrclassify.pipelines import auditing as pipeline

TRAIN = [
    ("体育", "足球比赛"),
    ("news", "rates rise"),
    ("体育", "足球比赛"),
    ("news", ""),
    ("News", "shares fall"),
    ("体育", "rates rise"),
    ("news", " \u3000"),
    ("体育", "足球比赛"),
]
TEST = [("体育", "足球比赛"), ("news", "shares fall"), ("art", "a new play"), ("体育", "足球比赛")]


def counts(result, *flaws):
    return [result[flaw]["rows"] for flaw in flaws]


@pytest.fixture
def files(tmp_path):
    return write_tsv(tmp_path / "train.tsv", TRAIN), "--test", write_tsv(tmp_path / "test.tsv", TEST)


def test_worked_example(cli, files):
    result = cli.json("audit", *files)
    assert counts(result, "empty", "duplicates", "conflicts") == [2, 3, 2]
    assert result["empty"]["examples"] == [
        {"excerpt": "", "labels": {"news": {"rows": 2, "ids": ["4", "7"]}}}
    ]
    assert result["conflicts"]["examples"] == [
        {
            "excerpt": "rates rise",
            "labels": {"news": {"rows": 1, "ids": ["2"]}, "体育": {"rows": 1, "ids": ["6"]}},
        }
    ]
    assert result["case_variants"] == [["News", "news"]]
    assert result["imbalance"] == {"ratio": 4.0, "rare_classes": {}}
    assert result["training_error"] is None
    assert counts(result["test"], "duplicates", "overlap", "overlap_relabelled") == [1, 3, 1]
    assert result["test"]["missing_labels"] == {"art": 1}


def test_plain_output_names_the_rows(cli, files):
    output = cli("audit", *files)
    for part in ("3 (37.5%)", '"足球比赛"', "'体育' in rows 1, 3, 8", "'News' / 'news'", "'art' in 1 row"):
        assert part in output


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_runners_agree(cli, files, runner):
    assert cli.json("audit", *files, "-r", runner) == cli.json("audit", *files)


def test_many_batches_and_shards_against_plain_python(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(mapper, "_FLUSH_ROWS", 1000)
    monkeypatch.setattr(pipeline, "_SHARD_BYTES", 20_000)  # the larger test input gets more shards
    draw = random.Random(0)
    train, test = (
        [(draw.choice("aaab"), f"a longer text, number {draw.randrange(20_000)}") for _ in range(rows)]
        for rows in (12_000, 40_000)
    )
    result = cli.json(
        "audit", write_tsv(tmp_path / "a.tsv", train), "--test", write_tsv(tmp_path / "b.tsv", test)
    )
    labels = defaultdict(set)
    for label, text in train:
        labels[text].add(label)
    assert result["classes"] == Counter(label for label, _ in train)
    assert result["duplicates"]["rows"] == len(train) - len(labels)
    assert result["conflicts"]["rows"] == sum(len(labels[text]) > 1 for _, text in train)
    assert counts(result["test"], "overlap", "overlap_relabelled") == [
        sum(text in labels for _, text in test),
        sum(text in labels and label not in labels[text] for label, text in test),
    ]
    for rows, finding in ((train, result["conflicts"]), (test, result["test"]["overlap"])):
        assert len(finding["examples"]) == 3
        for example in finding["examples"]:
            for label, found in example["labels"].items():
                numbers = [str(n) for n, row in enumerate(rows, 1) if row == (label, example["excerpt"])]
                assert found == {"rows": len(numbers), "ids": numbers[:3]}


def test_numbers_are_compared_by_value_and_named_by_id(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,label,x,y\np,A,1,0\nq,B,1.0,-0\nr,A,,\ns,B,0,1\nt,B,2,\nu,B,2,\n")
    (tmp_path / "b.csv").write_text("y,x,label\n1,0,B\n5,5,A\n")
    result = cli.json("audit", "a.csv", "--test", "b.csv")
    assert counts(result, "empty", "duplicates", "conflicts") == [1, 2, 2]
    assert result["conflicts"]["examples"] == [
        {"excerpt": "1, 0", "labels": {"A": {"rows": 1, "ids": ["p"]}, "B": {"rows": 1, "ids": ["q"]}}}
    ]
    assert result["test"]["overlap"]["examples"] == [
        {"excerpt": "0, 1", "labels": {"B": {"rows": 1, "ids": ["1"]}}}
    ]


def test_skipped_rows_keep_their_numbers(cli, tmp_path):
    write_tsv(
        tmp_path / "a.tsv", [("a", "one two"), ("", "no label"), ("b", "three four"), ("b", "three four")]
    )
    (example,) = cli.json("audit", "a.tsv", "--max-bad-rows", 1)["duplicates"]["examples"]
    assert example["labels"]["b"]["ids"] == ["3", "4"]


@pytest.mark.parametrize(
    ("labels", "cause"), [(["a"] * 60, "two classes"), ([f"l{n}" for n in range(11_000)], "only once")]
)
def test_reports_what_train_refuses(cli, tmp_path, labels, cause):
    write_tsv(tmp_path / "a.tsv", [(label, f"the words of row {n}") for n, label in enumerate(labels)])
    write_tsv(tmp_path / "b.tsv", [("other", "some more words")] * 2)
    result = cli.json("audit", "a.tsv", "--test", "b.tsv", "--label-column", 1)
    assert cause in result["training_error"]
    assert result["test"]["missing_labels"] == {"other": 2}


def test_rare_classes_and_control_characters(cli, tmp_path):
    write_tsv(tmp_path / "a.tsv", [("big", "red \x1b[31m text")] * 21 + [("small", "other text")] * 2)
    assert cli.json("audit", "a.tsv")["imbalance"] == {"ratio": 10.5, "rare_classes": {"small": 2}}
    assert "\x1b" not in cli("audit", "a.tsv")


@needs_shared
@pytest.mark.parametrize(("name", "overlap"), [("fudan", 426), ("sogou", 161), ("skin", 82_115)])
def test_known_overlap_of_public_data(cli, name, overlap):
    result = cli.json("audit", SHARED / name / "train.*", "--test", SHARED / name / "test.*")
    assert result["test"]["overlap"]["rows"] == overlap
