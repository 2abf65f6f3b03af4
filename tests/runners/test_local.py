"""Tasks as processes of their own, which is how a cluster runs them."""

import os
import select
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from runners.awkward_job import AwkwardJob
from runners.awkward_text import CLASS_PRIOR, awkward_options, awkward_rows, write_csv
from support import corpus, rows_of, write_tsv

from mrclassify import InputError, JobError
from mrclassify.inputs.source import MemorySource
from mrclassify.runners.choose import open_runner
from mrclassify.runners.processes import failure
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings


def act(runner, act, **options):
    with open_runner(RunOptions(runner, workers=1, **options)) as opened:
        return opened.collect(AwkwardJob, MemorySource(rows_of(corpus(30))), Settings(), {"act": act})


@pytest.fixture
def interruptible():
    """A shell starts a background command with Ctrl-C ignored, which its children would inherit."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def python_conf(script):
    Path("python").write_text(f"#!/bin/sh\n{script}\n")
    Path("python").chmod(0o755)
    Path("task.conf").write_text(f"runners: {{local: {{python_bin: ['{Path.cwd()}/python']}}}}")
    return "task.conf"


def test_tasks_run_the_drivers_code_and_compile_nothing_though_they_have_no_home(cli, tmp_path):
    train = ["train", write_csv("train.csv", awkward_rows(200)), "--method", "nb", *awkward_options()]
    expected = cli.json(*train, "--test", "train.csv", "--model", "expected")
    conf = python_conf(
        "unset MRCLASSIFY_CACHE XDG_CACHE_HOME\n"
        f'HOME=/dev/null exec {shlex.quote(sys.executable)} -v "$@" 2>>{tmp_path}/tasks.log'
    )
    command = [sys.executable, "-m", "mrclassify", *train, "--test", "train.csv", "--model", "m", "--json"]
    driver = subprocess.run(
        [*command, "-r", "local", "--workers", "1", "--conf-path", conf],
        env=os.environ | {"MRCLASSIFY_CACHE": str(tmp_path / "empty cache")},
        capture_output=True,
        text=True,
    )
    assert "Compiling kernels" in driver.stderr and driver.returncode == 0, driver.stderr
    assert Path("m").read_bytes() == Path("expected").read_bytes()
    assert f'"accuracy": {expected["accuracy"]}' in driver.stdout
    tasks = Path("tasks.log").read_text()
    assert "Compiling kernels" not in tasks and "Building the dictionary" not in tasks
    loaded = [
        line for line in tasks.splitlines() if line.startswith("# code object from") and "/kernels." in line
    ]
    assert loaded and all("/mrclassify-" in line for line in loaded)


def test_awkward_text_and_options_change_nothing_inline(cli):
    rows = write_csv("train.csv", awkward_rows(200))
    results = []
    for runner in ([], ["-r", "inline"]):
        cli("train", rows, "--model", "m", *awkward_options(), *runner)
        results.append((Path("m").read_bytes(), cli("predict", rows, "--model", "m", *CLASS_PRIOR, *runner)))
    assert results[0] == results[1]


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_a_tasks_error_reaches_the_caller(runner):
    with pytest.raises(InputError, match=r'^The label "财经" is wrong\.$'):
        act(runner, "refuse")
    with pytest.raises(JobError, match=r"^Acting, step 1 \(reduce\) failed: KeyError: '财经'$"):
        act(runner, "crash")


def test_a_task_that_dies_or_lacks_a_package_is_reported(cli):
    with pytest.raises(JobError, match="Acting, step 1 failed: a task ended with status 9"):
        act("local", "die")
    conf = python_conf(f'exec {shlex.quote(sys.executable)} -S "$@"')
    with pytest.raises(JobError, match="step 1 failed: ModuleNotFoundError: No module named 'mrjob'"):
        act("local", "none", conf_path=(conf,))


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (
            "Container [pid=7] is running 9B beyond the 'PHYSICAL' memory limit. Current usage: "
            "1.1 GB of 1 GB physical memory used; 2 GB of 3 GB virtual memory used. Killing container.\n"
            "Streaming Command Failed!",
            "is running 9B beyond the 'PHYSICAL' memory limit. Current usage: 1.1 GB of 1 GB physical",
        ),
        ("ERROR x: Error Launching job : unknown queue: q\nStreaming Command Failed!", "unknown queue: q"),
        ("AttemptID:attempt_1 Timed out after 8 secs\nStreaming Command Failed!", "Timed out after 8 secs"),
        ("INFO Job job_1_2 failed with state KILLED due to: x\nStreaming Command Failed!", "state KILLED"),
        ("", "it gave no reason"),
    ],
)
def test_the_reason_is_picked_from_a_clients_output(output, reason):
    assert reason in str(failure("Step", output))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.usefixtures("interruptible")
def test_a_signal_ends_the_tasks_and_removes_scratch_data(cli, tmp_path, number, status):
    write_tsv(Path("train.tsv"), corpus(50))
    Path("scratch").mkdir()
    conf = python_conf(f"echo $$ >>{tmp_path}/pids; exec sleep 120")
    command = [sys.executable, "-m", "mrclassify", "train", "train.tsv", "--model", "m", "-r", "local"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen([*command, "--conf-path", conf], env=environment, stderr=subprocess.PIPE) as driver:
        while not Path("pids").exists() and driver.poll() is None:
            time.sleep(0.05)
        driver.send_signal(number)
        assert b"Traceback" not in driver.stderr.read()
    assert driver.returncode == status
    assert not os.listdir("scratch") and not Path("m").exists()
    for pid in Path("pids").read_text().split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


def test_tasks_end_when_the_driver_is_killed_outright(cli, tmp_path):
    os.mkfifo("alive")
    conf = python_conf(f"exec sleep 120 9>{tmp_path}/alive")
    command = [sys.executable, "-m", "mrclassify", "train", write_tsv(Path("train.tsv"), corpus(50))]
    flags = ["--model", "m", "-r", "local", "--workers", "1", "--conf-path", conf]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*command, *flags], env=environment) as driver, open("alive") as alive:
        time.sleep(0.5)  # for the task's watcher to start
        driver.kill()
        assert select.select([alive], [], [], 60)[0], "the task still holds the pipe open"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-r", "local", "--conf-path", "absent.conf"], "absent.conf"),
        (["-r", "inline", "--conf-path", "typo.conf"], "no option 'pyhton_bin'"),
        (["-r", "inline", "--conf-path", "train.tsv"], "cannot be read"),
        (["-r", "inline", "-D", "queue"], "KEY=VALUE"),
        (["-D", "a=b"], "-r hadoop"),
        (["-r", "inline", "--bundle", "absent.tar.gz"], "takes no --bundle"),
        (["-r", "local", "--bundle", "absent.tar.gz"], "no such file"),
        (["-r", "hadoop", "--conf-path", "no-hadoop.conf"], "/absent/hadoop cannot be run"),
        (["-r", "emr"], "cloud_tmp_dir"),
        (["--work-dir", "train.tsv"], "--work-dir train.tsv"),
    ],
)
def test_wrong_run_options_are_refused(cli, flags, message):
    Path("typo.conf").write_text("runners: {inline: {pyhton_bin: python}}")
    Path("no-hadoop.conf").write_text("runners: {hadoop: {hadoop_bin: /absent/hadoop}}")
    assert message in cli.refuses("train", write_tsv(Path("train.tsv"), corpus(50)), "--model", "m", *flags)
    assert "warning" not in cli.err
