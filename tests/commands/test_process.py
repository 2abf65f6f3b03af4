"""The command as a process: its locale, its signals, a full disk, a damaged cache."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import corpus, write_tsv

from mrclassify.cache import cache_folder
from mrclassify.errors import InputError, JobError
from mrclassify.jobs.tokenize_job import TokenizeJob
from mrclassify.runners.threads import ThreadRunner
from mrclassify.settings.training import Settings

COMMAND = [sys.executable, "-m", "mrclassify"]
TRAIN = [*COMMAND, "train", "train.tsv", "--model", "m"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def old_model(cli):
    cli("train", write_tsv(Path("train.tsv"), [*corpus(300), ("财经", "股票")]), "--model", "m")
    return Path("m").read_bytes()


def test_help_loads_neither_numba_nor_mrjob():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "train", "--help"], capture_output=True
    )
    assert b"--preset" in imports.stdout and b"argparse" in imports.stderr
    assert b"numba" not in imports.stderr and b"mrjob" not in imports.stderr


def test_chinese_is_utf8_in_the_c_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for arguments in (["predict", "-"], ["explain", "-"], ["inspect"]):
        command = [*COMMAND, *arguments, "--model", "m"]
        done = subprocess.run(
            command, input="股票\n".encode(), env=environment, capture_output=True, check=True
        )
        assert "财经".encode() in done.stdout


@posix_only
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (9, -9)])
def test_a_signal_leaves_the_old_model_and_no_scratch_files(old_model, number, status, tmp_path):
    Path("scratch").mkdir()
    Path("train.tsv").write_text(
        "".join(f"{row % 9}\t{f'word{row} more{row % 977} ' * 5}\n" for row in range(400_000))
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen(TRAIN, stderr=subprocess.PIPE, env=environment) as process:
        assert any(b"Tokenizing" in line for line in process.stderr)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert Path("m").read_bytes() == old_model
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["m", "scratch", "train.tsv"]


@posix_only
def test_a_write_that_fails_midway_leaves_the_old_files(old_model):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    Path("out.tsv").write_text("old")
    for command, name in (
        (TRAIN, "m"),
        ([*COMMAND, "predict", "train.tsv", "--model", "m", "--output", "out.tsv"], "out.tsv"),
    ):
        done = subprocess.run([*command, "-q"], capture_output=True, text=True, preexec_fn=limit_file_size)
        assert done.returncode == 1
        assert done.stderr.startswith(f"mrclassify: error: {name}: ") and done.stderr.count("\n") == 1
    assert (Path("m").read_bytes(), Path("out.tsv").read_text()) == (old_model, "old")
    assert sorted(os.listdir()) == ["m", "out.tsv", "train.tsv"]


def test_two_runs_at_once_mend_a_damaged_cache_and_write_one_whole_model(old_model, tmp_path):
    cache = shutil.copytree(cache_folder(), tmp_path / "cache")
    damaged = [*cache.glob("kernels/*.lookup-*/*.nbc"), *cache.glob("kernels/*.class_sums-*/*.nbi")]
    assert len(damaged) >= 2
    for path in damaged:
        path.write_bytes(path.read_bytes()[:50])
    Path("m").unlink()
    environment = {**os.environ, "MRCLASSIFY_CACHE": str(cache)}
    runs = [subprocess.Popen(TRAIN, stderr=subprocess.PIPE, env=environment) for _ in range(2)]
    assert b"Compiling" in b"".join(run.communicate()[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert Path("m").read_bytes() == old_model
    assert b"Compiling" not in subprocess.run(TRAIN, capture_output=True, env=environment, check=True).stderr


class Failing:
    size = 0

    def __init__(self, *loaders):
        self.batches = lambda: iter(loaders)


def test_a_failed_task_names_its_step_and_its_error():
    with pytest.raises(JobError, match=r"Tokenizing, step 1 \(map\) failed: ZeroDivisionError"):
        ThreadRunner(2).run(TokenizeJob, Failing(lambda: 1 / 0), Settings())


def test_the_earliest_bad_input_is_reported_whichever_thread_fails_first():
    second_failed = threading.Event()

    def first():
        second_failed.wait()
        raise InputError("line 1")

    def second():
        second_failed.set()
        raise InputError("line 2")

    with pytest.raises(InputError, match="line 1"):
        ThreadRunner(2).run(TokenizeJob, Failing(first, second), Settings())


@posix_only
def test_standard_streams_that_are_files_are_not_replaced():
    predict = [*COMMAND, "predict", "-", "--model", "m", "--output"]
    Path("new.txt").write_text("w1\n")
    with open("new.txt") as source:
        assert (
            b"also an input"
            in subprocess.run([*predict, "new.txt"], stdin=source, capture_output=True).stderr
        )
    with open("new.txt", "a") as log:
        subprocess.run([*predict, "/dev/stdout"], input=b"w1\n", stdout=log, check=True)
    assert Path("new.txt").read_text().startswith("w1\nid\tlabel")
