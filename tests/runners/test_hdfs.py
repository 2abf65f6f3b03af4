"""Replacing a model through `hadoop fs`, which has no rename that overwrites."""

import contextlib
import os
from pathlib import Path

import pytest
from support import corpus, write_tsv

from mrclassify.runners.choose import open_runner
from mrclassify.runners.hdfs import Hdfs
from mrclassify.settings.running import RunOptions


@pytest.mark.parametrize("dies_at", [1, 2, 3, 4])
def test_a_crash_at_any_call_leaves_a_whole_file_and_the_next_run_clears_up(hdfs, monkeypatch, dies_at):
    store = Hdfs(RunOptions())

    def write(content):
        Path("local").write_text(content)
        store.replace_file(Path("local"), f"{hdfs}/m")

    def read():
        store.get(f"{hdfs}/m", Path("copy"))
        return Path("copy").read_text()

    write("old")
    for _ in range(2):  # the second crash starts from what the first one left
        Path(os.environ["FS_CALLS"]).unlink()
        with monkeypatch.context() as patch, contextlib.suppress(OSError):
            patch.setenv("FS_DIES_AT", str(dies_at))
            write("new")
        assert read() == ("new" if dies_at == 4 else "old")
    write("newest")
    assert read() == "newest" and not Path("hdfs/_m.previous").exists()


def test_a_model_that_was_moved_aside_still_serves(cli, hdfs):
    cli("train", write_tsv(Path("rows.tsv"), corpus(50)), "--model", f"{hdfs}/m")
    assert os.listdir("hdfs") == ["m"]
    expected = cli("inspect", "hdfs/m")
    os.rename("hdfs/m", "hdfs/_m.previous")
    assert cli("inspect", f"{hdfs}/m") == expected and "_m.previous" in cli.err
    assert "/absent': No such file" in cli.refuses("inspect", f"{hdfs}/absent")


def test_a_file_is_read_whole_past_its_remembered_head(hdfs):
    Path("hdfs/large").write_bytes(content := os.urandom(12 << 20))
    store = Hdfs(RunOptions())
    assert [store.open(f"{hdfs}/large").read() == content for _ in range(2)] == [True, True]


def test_an_input_is_known_under_another_spelling(cli, hdfs):
    write_tsv(Path("hdfs/rows.tsv"), corpus(50))
    model = f"{hdfs}//./rows.tsv".replace("hdfs://", "hdfs://namenode:8020")
    assert "also an input" in cli.refuses("train", hdfs, "--model", model)


def test_hadoops_tasks_are_not_sent_to_amazons_scheme(hdfs):
    with open_runner(RunOptions(runner="hadoop")) as runner:
        assert runner.writing_to("s3://data/out") is None
        assert runner.writing_to("s3a://data/out") and runner.writing_to(f"{hdfs}/out")
