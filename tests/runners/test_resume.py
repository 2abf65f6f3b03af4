"""--work-dir."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import corpus, write_tsv

from mrclassify import JobError
from mrclassify.jobs import shipping
from mrclassify.jobs.nbsvm_training_job import NbSvmTrainingJob
from mrclassify.runners import resume

TRAIN = ["train", "train.tsv", "--model", "m"]


@pytest.fixture(autouse=True)
def expected(cli):
    write_tsv(Path("train.tsv"), corpus(300))
    cli(*TRAIN)
    return Path("m").read_bytes()


def resumed(cli, *arguments, work="work", status=0):
    cli(*arguments, "--work-dir", work, status=status)
    return [line.partition(":")[0] for line in cli.err.splitlines() if "taken from" in line]


@pytest.mark.parametrize("runner", [[], ["-r", "inline"]])
@pytest.mark.parametrize("work", ["my work", "s3://data/work"])
def test_a_rerun_starts_at_the_job_that_failed(cli, expected, monkeypatch, runner, work, bucket):
    def fail(*ignored):
        raise JobError("the disk is full")

    os.remove("m")
    with monkeypatch.context() as patch:
        patch.setattr(NbSvmTrainingJob, "fit", fail)
        assert resumed(cli, *TRAIN, *runner, work=work, status=1) == []
    folders = os.listdir(work) if os.path.isdir(work) else {key.split("/")[1] for key in bucket.files()}
    assert len(folders) == 3
    assert resumed(cli, *TRAIN, *runner, work=work) == ["Tokenizing", "Counting terms", "Summing classes"]
    assert Path("m").read_bytes() == expected


def test_other_input_settings_subsets_or_code_are_never_resumed_from(cli, monkeypatch):
    resumed(cli, *TRAIN)
    assert len(resumed(cli, *TRAIN, "--workers", 1)) == 4
    assert resumed(cli, *TRAIN, "--min-df", 3) == []
    assert resumed(cli, *TRAIN, "--holdout", 0.5) == []
    assert resumed(cli, *TRAIN, "--classes", "c00,c01") == []
    with monkeypatch.context() as patch:
        patch.setattr(resume, "code_files", lambda: shipping.code_files() | {"new.py": Path(__file__)})
        assert resumed(cli, *TRAIN) == []
    Path("train.tsv").write_bytes(Path("train.tsv").read_bytes().replace(b"w1", b"w2"))
    assert resumed(cli, *TRAIN) == []


@pytest.mark.parametrize("method", ["nb", "knn"])
def test_predictions_resume_only_with_the_same_model(cli, method):
    predict = ["predict", "train.tsv", "--model", "m"]
    for seed in (1, 2):
        cli("train", write_tsv(Path("other.tsv"), corpus(200, seed=seed)), "--model", "m", "--method", method)
        plain = cli(*predict)
        assert (resumed(cli, *predict), cli.out) == ([], plain)
        assert (len(resumed(cli, *predict)), cli.out) == (1, plain)


def test_an_unfinished_folder_is_not_used(cli, expected):
    resumed(cli, *TRAIN)
    (tokens,) = Path("work").glob("Tokenize*")
    (tokens / "_SUCCESS").unlink()
    (tokens / "part-00000").write_bytes(b"")
    assert "Tokenizing" not in resumed(cli, *TRAIN)
    assert Path("m").read_bytes() == expected


def test_runs_at_once_share_a_work_folder(cli, expected):
    command = [sys.executable, "-m", "mrclassify", "train", "train.tsv", "--work-dir", "work", "--model"]
    runs = {name: subprocess.Popen([*command, name]) for name in "abc"}
    assert [(run.wait(), Path(name).read_bytes()) for name, run in runs.items()] == [(0, expected)] * 3
    resumed(cli, *TRAIN)
    assert Path("m").read_bytes() == expected


def test_a_rerun_still_reports_the_rows_that_were_skipped(cli):
    Path("train.tsv").write_text(Path("train.tsv").read_text() + "no label\n")
    assert [len(resumed(cli, *TRAIN, "--max-bad-rows", 1)) for _ in range(2)] == [0, 4]
    assert "skipped 1 bad row" in cli.err
