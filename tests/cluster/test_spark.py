"""-r spark beyond its jobs' results: on YARN with data on HDFS, failing, and being stopped."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cluster.support import python_that
from cluster.test_hadoop import HIVE_COLUMNS, write_hive_table
from runners.awkward_job import AwkwardJob
from runners.awkward_text import CLASS_PRIOR, awkward_rows
from support import corpus, rows_of, write_tsv

from mrclassify import InputError
from mrclassify.inputs.source import MemorySource
from mrclassify.runners.choose import open_runner
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings


def test_on_yarn_a_hive_table_is_labelled_in_place(cli, hadoop):
    table = hadoop.put(write_hive_table("table", awkward_rows(400)))
    cli("train", "table", *HIVE_COLUMNS, "--model", "m")
    predict = [*HIVE_COLUMNS, *CLASS_PRIOR, "--model", "m"]
    expected = sorted(cli("predict", "table", *predict).split("\n")[1:-1])
    cli("predict", table, *predict, "--output", f"{hadoop.home}/labels", *hadoop.spark_flags())
    assert hadoop.lines("labels") == expected
    assert "labels/_SUCCESS" in hadoop.names() and len(hadoop.applications()) == 1


def test_invalid_utf8_far_into_a_file_is_refused_and_a_true_replacement_character_is_not(cli, hdfs):
    """On this machine's disk, which Spark reads in place as it would HDFS."""
    root = hdfs.replace("hdfs://", "file://")
    config = json.loads(Path("hadoop.conf").read_text())
    config["runners"]["spark"] = {"spark_tmp_dir": f"{root}/tmp"}
    Path("hadoop.conf").write_text(json.dumps(config))
    cli("train", write_tsv(Path("rows.tsv"), corpus(300)), "--model", "m")
    padding = "".join(f"r\t{'w1 ' * 1000}\n" for _ in range(2000))
    Path("hdfs/new").write_bytes(f"{padding}true\tw2 \ufffd\nbroken\tw3 ".encode() + b"\xff\n")
    predict = ["predict", f"{root}/new", "--model", "m", "--id-column", 1, "--output", f"{root}/out"]
    message = cli.refuses(*predict, "-r", "spark", "--workers", 1)
    assert "In the line 'broken" in message and "not valid UTF-8" in message


def test_a_tasks_error_reaches_the_caller():
    with (
        pytest.raises(InputError, match=r'^The label "财经" is wrong\.$'),
        open_runner(RunOptions("spark")) as runner,
    ):
        runner.run(AwkwardJob, MemorySource(rows_of(corpus(30))), Settings(), {"act": "refuse"})


def test_a_signal_ends_spark_and_removes_scratch_data(cli, tmp_path):
    Path("scratch").mkdir()
    python = python_that(f"echo $$ $PPID >{tmp_path}/pids")
    Path("spark.conf").write_text(f"runners: {{spark: {{task_python_bin: {python}}}}}")
    command = [
        sys.executable,
        "-m",
        "mrclassify",
        "train",
        write_tsv(Path("rows.tsv"), corpus(50)),
        "--model",
        "m",
    ]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen([*command, "-r", "spark", "--conf-path", "spark.conf"], env=environment) as driver:
        while not Path("pids").exists() and driver.poll() is None:
            time.sleep(0.05)
        driver.send_signal(signal.SIGTERM)
    assert driver.returncode == 143 and not os.listdir("scratch")
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pids").read_text().split()[1]), 0)  # the JVM
