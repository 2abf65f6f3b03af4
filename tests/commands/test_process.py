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
from mrclassify.files import atomic_write
from mrclassify.jobs.tokenize_job import TokenizeJob
from mrclassify.runners.threads import ThreadRunner
from mrclassify.settings.training import Settings

COMMAND = [sys.executable, "-m", "mrclassify"]
TRAIN = [*COMMAND, "train", "train.tsv", "--model", "m"]
PREDICT = [*COMMAND, "predict", "train.tsv", "--model", "m", "--output"]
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
def test_a_kill_leaves_no_copy_of_standard_input(tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    command = [*COMMAND, "train", "-", "--model", "m"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(b"a\tprivate words\n" * 200_000)  # more than a pipe holds, so copying has begun
        process.stdin.flush()
        process.kill()
    assert sorted(os.listdir()) == ["m", "train.tsv"]


@posix_only
@pytest.mark.parametrize(
    ("command", "name"),
    [
        (TRAIN[:-1], "new"),
        (PREDICT, "out.tsv"),
        (PREDICT, "out.xlsx"),
        ([*COMMAND, "predict", "few.txt", "--model", "m", "--output"], "out.xlsx"),
    ],
)
def test_a_full_disk_leaves_the_old_file_and_no_scratch_files(command, name, tmp_path):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    Path("few.txt").write_text("w1\n")  # a workbook this small fails only as it is closed
    Path(name).write_text("old")
    before = sorted(os.listdir())
    done = subprocess.run(
        [*command, name, "-q"],
        capture_output=True,
        text=True,
        preexec_fn=limit_file_size,
        env={**os.environ, "TMPDIR": str(tmp_path)},
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"mrclassify: error: {name}: ") and done.stderr.count("\n") == 1, (
        done.stderr
    )
    assert Path(name).read_text() == "old" and sorted(os.listdir()) == before


@posix_only
def test_a_full_disk_does_not_damage_the_cache(old_model, tmp_path):
    import resource

    cache = shutil.copytree(cache_folder(), tmp_path / "cache")
    for folder in list(cache.glob("kernels/*.lookup-*")):
        shutil.rmtree(folder)
    environment = {**os.environ, "MRCLASSIFY_CACHE": str(cache)}
    full = subprocess.run(
        TRAIN,
        capture_output=True,
        env=environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert b"Compiling" in full.stderr and b"Traceback" not in full.stderr
    Path("m").unlink()
    subprocess.run(TRAIN, capture_output=True, env=environment, check=True)
    assert Path("m").read_bytes() == old_model


# Stops the process once the new file's bytes are written, and before it has its name.
STOP_IN_WRITE = """
import os, signal, sys
from mrclassify.cli.main import main
number = int(sys.argv.pop(1))
os.fsync = lambda descriptor: signal.raise_signal(number)
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a kill leaves a hidden draft")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (9, -9)])
@pytest.mark.parametrize("command", [TRAIN[:-1], PREDICT], ids=["train", "predict"])
def test_a_signal_in_the_middle_of_writing_leaves_only_the_old_file(command, number, status):
    Path("out").write_text("old")
    stopped = [sys.executable, "-c", STOP_IN_WRITE, str(int(number)), *command[len(COMMAND) :], "out"]
    done = subprocess.run(stopped, capture_output=True)
    assert done.returncode == status and b"Traceback" not in done.stderr
    assert Path("out").read_text() == "old" and sorted(os.listdir()) == ["m", "out", "train.tsv"]


@pytest.mark.parametrize("nameless", [True, False])
def test_two_writers_at_once_leave_the_later_ones_whole_file_as_private_as_the_old(nameless, monkeypatch):
    if not nameless:
        monkeypatch.setattr("mrclassify.files._open_nameless", lambda folder, mode: None)
    Path("m").chmod(0o600)
    with atomic_write("m") as slow:
        slow.write(b"slow ")
        assert os.fstat(slow.fileno()).st_mode == Path("m").stat().st_mode
        with atomic_write("m") as quick:
            quick.write(b"quick")
        assert Path("m").read_bytes() == b"quick"
        slow.write(b"writer")
    assert Path("m").read_bytes() == b"slow writer" and sorted(os.listdir()) == ["m", "train.tsv"]


def test_two_predictions_at_once_leave_one_whole_output(cli):
    choices = [["--top", "1"], ["--top", "3"]]
    expected = [cli("predict", "train.tsv", "--model", "m", *flags) for flags in choices]
    runs = [subprocess.Popen([*PREDICT, "out.tsv", "-q", *flags]) for flags in choices]
    assert [run.wait() for run in runs] == [0, 0]
    assert Path("out.tsv").read_text("utf-8") in expected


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
