"""Input, models and output folders on S3 (moto) and on disk."""

import gzip
import os
from pathlib import Path

import pytest
from support import corpus, write_tsv

from mrclassify import InputError
from mrclassify.runners.in_place import input_paths
from mrclassify.runners.paths import literal
from mrclassify.runners.storage import Storage
from mrclassify.runners.store import Disk
from mrclassify.settings.running import RunOptions

NEW = "id\ttext\n" + "".join(f"r{row}\t{text}\n" for row, (_, text) in enumerate(corpus(50, seed=1)))
PREDICT = ["predict", "s3://data/new.tsv", "--model", "m", "--id-column", "id"]


@pytest.fixture(autouse=True)
def expected(cli, bucket):
    cli("train", write_tsv(Path("train.tsv"), corpus(300)), "--model", "m")
    Path("new.tsv").write_text(NEW)
    bucket.put("new.tsv", NEW)
    return sorted(cli("predict", "new.tsv", "--model", "m", "--id-column", "id").splitlines()[1:])


@pytest.mark.parametrize("pattern", ["table", "table/", "table/day=*", "t?ble/day=[12]/*.gz"])
def test_training_reads_and_writes_s3(cli, bucket, pattern):
    lines = Path("train.tsv").read_bytes().splitlines(keepends=True)
    for day in (1, 2):
        bucket.put(f"table/day={day}/part-0.gz", gzip.compress(b"".join(lines[day - 1 :: 2])))
    bucket.put("table/_SUCCESS", b"")
    bucket.put("table2/part-00000", b"other\trows\n")
    cli("train", f"s3://data/{pattern}", "--model", "s3://data/models/m")
    assert bucket.files("models") == {"models/m": Path("m").read_bytes()}
    assert cli("inspect", "s3://data/models/m", "--json") == cli("inspect", "m", "--json")


def test_bad_remote_rows_are_counted_and_listed(cli, bucket):
    uri = bucket.put("train.tsv", Path("train.tsv").read_bytes() + b"no label here\n")
    train = ["train", uri, "--model", "again", "-r", "inline"]
    assert f"{uri}, line 301" in cli.refuses(*train)
    cli(*train, "--max-bad-rows", 1, "--bad-rows-file", "bad.tsv")
    assert Path("again").read_bytes() == Path("m").read_bytes()
    assert "no label here" in Path("bad.tsv").read_text()


@pytest.mark.parametrize("runner", [[], ["-r", "inline"]])
def test_predictions_replace_a_folder_only_when_asked(cli, bucket, expected, runner):
    bucket.put("out/part-00007", "old\n")
    Path("out").mkdir()
    Path("out/part-00007").write_text("old\n")
    for output in ("s3://data/out/", "out"):
        assert "--overwrite" in cli.refuses(*PREDICT, "--output", output, *runner)
        cli(*PREDICT, "--output", output, "--overwrite", *runner)
    assert bucket.lines("out") == expected
    assert sorted(b"".join(Disk().lines("out")).decode().splitlines()) == expected
    assert "out/_SUCCESS" in bucket.files() and Path("out/_SUCCESS").exists()
    assert not [name for name in [*bucket.files(), *os.listdir()] if "mrclassify" in name]


def test_a_failed_run_leaves_the_old_predictions(cli, bucket, monkeypatch):
    from botocore.exceptions import EndpointConnectionError

    cli(*PREDICT, "--output", "s3://data/out")
    before = bucket.files()

    def cut_off(*arguments, **keywords):
        raise EndpointConnectionError(endpoint_url="S3")

    with monkeypatch.context() as patch:
        patch.setattr("boto3.s3.inject.copy", cut_off)
        cli(*PREDICT, "--output", "s3://data/out", "--overwrite", status=1)
    assert bucket.files() == before
    bucket.put("new.tsv", NEW.encode() + b"r\t\xff\n")
    cli.refuses(*PREDICT, "--output", "s3://data/out", "--overwrite")
    assert bucket.files("out") == {key: content for key, content in before.items() if key != "new.tsv"}


@pytest.mark.parametrize(
    "name", [".git/config", "_posts/first.md", "part-1-intro.docx", "__init__.py", "part-1/notes.txt"]
)
def test_overwrite_spares_what_only_looks_like_a_jobs_output(cli, name):
    (kept := Path("out", name)).parent.mkdir(parents=True)
    kept.touch()
    assert "something else" in cli.refuses(*PREDICT, "--output", "out", "--overwrite")
    assert kept.exists()


@pytest.mark.parametrize("target", ["../kept", "nowhere"])
def test_overwrite_spares_a_folder_of_links(cli, target):
    Path("kept").mkdir()
    Path("out").mkdir()
    Path("out/link").symlink_to(target)
    assert "something else" in cli.refuses(*PREDICT, "--output", "out", "--overwrite")
    assert Path("out/link").is_symlink()


def test_a_local_input_is_known_inside_a_folder_and_behind_a_link(cli):
    Path("table/day=1").mkdir(parents=True)
    Path("table/day=1/part-00000").symlink_to(Path("train.tsv").absolute())
    for flags in (
        ["--output", "table/day=1", "--overwrite"],
        ["--output", "o", "--bad-rows-file", "train.tsv"],
    ):
        assert "also an input" in cli.refuses("pack", "table", *flags)


def test_a_folder_that_appears_during_a_run_is_not_replaced_unasked():
    with (
        pytest.raises(InputError, match="--overwrite"),
        Storage(RunOptions()).replacing("out", False) as draft,
    ):
        for folder in (draft, "out"):
            Path(folder).mkdir()
            Path(folder, "part-00000").write_text(folder)
    assert Path("out/part-00000").read_text() == "out" and not os.path.exists(draft)


def test_two_runs_parts_in_one_s3_folder_are_not_marked_as_a_success(cli, bucket, monkeypatch):
    from boto3.s3 import inject

    def beside_another_run(*arguments, copy=inject.copy, **keywords):
        bucket.put("out/part-00000-other", "row\n")
        bucket.put("out/_SUCCESS", "")
        return copy(*arguments, **keywords)

    monkeypatch.setattr(inject, "copy", beside_another_run)
    cli(*PREDICT, "--output", "s3://data/out", status=1)
    assert "another run" in cli.err and "out/_SUCCESS" not in bucket.files()


def test_a_failed_rename_puts_the_old_folder_back():
    Path("out").mkdir()
    Path("out/part-00000").write_text("old")
    with pytest.raises(FileNotFoundError):
        Disk().replace_folder(os.path.abspath("absent"), os.path.abspath("out"))
    assert Path("out/part-00000").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (PREDICT, "needs an --output folder"),
        (
            ["predict", "s3://data/bare.txt", "--model", "m", "--output", "out"],
            "--id-column or --keep-columns",
        ),
        ([*PREDICT, "--output", "out", "--json"], "leave out --json"),
        ([*PREDICT, "--output", "s3://other", "--overwrite"], "name a folder"),
        (["pack", "s3://data/table", "--output", "s3://data/table/day=1", "--overwrite"], "also an input"),
        (["pack", "s3://data/t*/day=?", "--output", "s3://data/table/day=1", "--overwrite"], "also an input"),
        (["train", "s3://data/table", "--model", "s3://data/table/day=1/part-00000"], "also an input"),
        (["train", "train.tsv", "--model", "m", "--bad-rows-file", "s3://data/bad"], "on this machine"),
        (["train", "train.tsv", "--model", "m", "--stages", "s3://data/stages"], "on this machine"),
        ([*PREDICT, "--output", ".", "--overwrite"], "also an input"),
        ([*PREDICT, "--output", "s3://data/new.tsv", "--overwrite"], "also an input"),
        ([*PREDICT, "--output", "s3://data/table", "--overwrite"], "day=1/part-00000 is something else"),
        ([*PREDICT, "--output", "train.tsv", "--overwrite"], "something else"),
        (["train", "s3://data/absent", "--model", "m"], "no such file"),
        (["train", "s3://absent/rows", "--model", "m"], "NoSuchBucket"),
        (["train", "train.tsv", "--model", "s3://absent/m"], "cannot be written"),
        (["train", "train.tsv", "--model", "s3://data/table"], "is a folder"),
        (["train", "s3://data/new.tsv", "--model", "s3://data/new.tsv"], "also an input"),
        (["train", "s3://data/table", "--model", "m", "--work-dir", "s3://data/table/w"], "read it as input"),
        (["train", ".", "--model", "new", "--work-dir", "work"], "read it as input"),
        (["inspect", "s3://data/absent"], "cannot read the model"),
        (["inspect", "s3://data/new.tsv"], "s3://data/new.tsv: not an mrclassify model"),
    ],
)
def test_wrong_places_are_refused_and_nothing_is_touched(cli, bucket, arguments, message):
    bucket.put("bare.txt", "w1 w2\n")
    bucket.put("table/day=1/part-00000", "kept\n")
    before = bucket.files()
    assert message in cli.refuses(*arguments)
    assert bucket.files() == before


@pytest.mark.parametrize("output", ["packed", "s3://data/packed"])
def test_packed_input_gives_the_same_results(cli, bucket, expected, output):
    cli("pack", "train.tsv", "--output", output)
    cli("train", output, "--model", "again")
    assert Path("again").read_bytes() == Path("m").read_bytes()
    pack = ["pack", "new.tsv", "--unlabelled", "--id-column", "id", "--output", output]
    assert "--overwrite" in cli.refuses(*pack)
    cli(*pack, "--overwrite")
    cli("predict", output, "--model", "m", "--output", "s3://data/out")
    assert bucket.lines("out") == expected


def test_many_files_are_named_by_the_folders_that_hold_nothing_else(bucket):
    name = "part-" + "0" * 200
    uris = [bucket.put(f"table/day={day}/{name}{part}", "x") for day in (1, 2) for part in range(12)]
    bucket.put("table/day=1/_SUCCESS", "x")
    storage = Storage(RunOptions())
    assert input_paths(uris, storage) == ["s3://data/table"]
    assert input_paths(uris[:-1], storage) == ["s3://data/table/day=1", *uris[12:-1]]
    assert input_paths(uris[:2], storage) == uris[:2]


def test_names_are_not_taken_as_patterns():
    assert literal("/a[1]*,b") == r"/a\[1\]\*{\,}b"


@pytest.mark.parametrize("test", ["typo.tsv", "s3://data/typo.tsv"])
def test_a_missing_test_file_costs_no_training_on_remote_rows(cli, bucket, test):
    rows = bucket.put("train.tsv", Path("train.tsv").read_bytes())
    assert "typo.tsv: no such file" in cli.refuses("train", rows, "--model", "m", "--test", test)
    assert "Tokenizing" not in cli.err


def test_many_files_keep_their_names_if_their_folder_cannot_be_listed(bucket):
    uris = [f"s3://absent/table/{'x' * 200}{part}" for part in range(30)]
    assert input_paths(uris, Storage(RunOptions())) == uris
