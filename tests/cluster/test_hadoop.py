"""-r hadoop on YARN, with data on HDFS."""

import gzip
import re
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cluster.support import python_that
from runners.awkward_job import AwkwardJob
from runners.awkward_text import CLASS_PRIOR, awkward_options, awkward_rows
from support import corpus, rows_of, write_tsv

from mrclassify import JobError
from mrclassify.inputs.source import MemorySource
from mrclassify.runners.choose import open_runner
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings

HIVE_COLUMNS = ["--id-column", 1, "--label-column", 2, "--text-column", 3]
# The first attempt of the first task gets half its input, writes what follows from that, and is killed.
KILL_FIRST = """case $mapreduce_task_attempt_id in *_m_000000_0|*_r_000000_0)
  cat >all; head -n $(($(wc -l <all) / 2)) all | python "$@"; echo killed midway >&2; kill -9 $$;; esac"""


def write_hive_table(name, pairs):
    """Four partitions, as Hive names and writes them; one is compressed, and each has its own line end."""
    rows = [f"r{row}\x01{label}\x01{text}\tx" for row, (label, text) in enumerate(pairs)]
    rows[5] = "r5\x01c01\x01\\N"
    for number, (day, end) in enumerate({"1": "\n", "2%3A00": "\r\n", "3 [a,b]": "\r", "四": "\n"}.items()):
        (folder := Path(name, f"day={day}")).mkdir(parents=True)
        content = ("\ufeff" * (number == 1) + "".join(row + end for row in rows[number::4])).encode()
        (folder / ("000000_0.gz" if number == 3 else "000000_0")).write_bytes(
            gzip.compress(content) if number == 3 else content
        )
    Path(name, "_SUCCESS").touch()
    return name


def act(hadoop, context, *properties):
    options = RunOptions("hadoop", conf_path=(hadoop.flags()[-1],), jobconf=properties)
    with open_runner(options) as runner:
        return runner.collect(AwkwardJob, MemorySource(rows_of(corpus(30))), Settings(), context)


def test_a_hive_table_is_trained_on_and_labelled_in_place_while_tasks_are_killed(cli, hadoop):
    table = hadoop.put(write_hive_table("table", awkward_rows(400)))
    train = [*HIVE_COLUMNS, "--method", "nb", *awkward_options()]
    cli("train", "table", *train, "--model", "m")
    predict = [*HIVE_COLUMNS, *CLASS_PRIOR]
    expected = sorted(cli("predict", "table", *predict, "--model", "m").split("\n")[1:-1])

    flags = [*hadoop.flags(python_bin=python_that(KILL_FIRST)), "--model", f"{hadoop.home}/m"]
    cli(
        "train",
        table,
        *train,
        *flags,
        "-D",
        "mapreduce.job.reduces=3",
        "-D",
        "mapreduce.job.queuename=nightly",
    )
    cli("predict", table, *predict, *flags, "--output", f"{hadoop.home}/labels")

    hadoop.fs("-get", f"{hadoop.home}/m", "fetched")
    assert Path("fetched").read_bytes() == Path("m").read_bytes()
    assert hadoop.lines("labels") == expected
    left = [name for name in hadoop.names() if not name.startswith("table/")]
    assert left == ["labels/_SUCCESS", *(f"labels/part-0000{part}" for part in range(4)), "m"]
    assert list(map(hadoop.tasks, hadoop.applications())) == [(4, 0), (4, 3), (4, 3), (4, 0)]
    assert "nightly" in hadoop.client("yarn", "application", "-status", hadoop.applications()[0])
    said = hadoop.logs("stderr")
    assert said.count("killed midway") == 6
    assert "Compiling kernels" not in said and "Building the dictionary" not in said


def test_one_small_file_is_trained_on_with_no_job_to_tokenize_it(cli, hadoop):
    cli("train", write_tsv(Path("rows.tsv"), awkward_rows(300)), "--model", "expected")
    cli("train", hadoop.put("rows.tsv"), "--model", "m", *hadoop.flags())
    assert Path("m").read_bytes() == Path("expected").read_bytes()
    assert len(hadoop.applications()) == 3
    assert "Compiling kernels" not in hadoop.logs("stderr")


def test_a_small_job_survives_a_killed_task_too(cli, hadoop):
    cli("train", write_tsv(Path("rows.tsv"), corpus(300)), "--model", "m")
    expected = cli.json("evaluate", "rows.tsv", "--model", "m")
    flags = hadoop.flags(python_bin=python_that(KILL_FIRST))
    assert cli.json("evaluate", hadoop.put("rows.tsv"), "--model", "m", *flags) == expected
    assert "killed midway" in hadoop.logs("stderr")


def test_parquet_is_read_by_the_tasks_and_bad_input_spares_the_old_output(cli, hadoop):
    pairs = corpus(300)
    cli("train", write_tsv(Path("rows.tsv"), pairs), "--model", "m")
    Path("table").mkdir()
    for part in (0, 1):
        columns = {"id": list(range(part, 300, 2)), "text": [text for _, text in pairs[part::2]]}
        pq.write_table(pa.table(columns), f"table/part-{part} [a].parquet")
    expected = sorted(cli("predict", "table", "--model", "m", "--id-column", "id").splitlines()[1:])
    predict = [
        "--model",
        "m",
        "--id-column",
        "id",
        "--output",
        f"{hadoop.home}/out",
        "--overwrite",
        *hadoop.flags(),
    ]
    hadoop.fs("-mkdir", f"{hadoop.home}/out")
    hadoop.fs("-touchz", f"{hadoop.home}/out/part-00009")
    cli("predict", hadoop.put("table"), *predict)
    assert hadoop.lines("out") == expected

    Path("new").mkdir()
    Path("new/part-0").write_text("id\ttext\n1\tw1 w2\n")
    Path("new/part-1").write_bytes("2\t财经 ".encode() + b"\xff\n")
    message = cli.refuses("predict", hadoop.put("new"), *predict)
    assert "In the line '2\\t财经 " in message and "not valid UTF-8" in message
    assert "warning" not in cli.err
    assert hadoop.lines("out") == expected
    assert [name for name in hadoop.names() if not name.startswith(("table/", "new/"))] == [
        "out/_SUCCESS",
        "out/part-00000",
    ]


def test_a_failure_gives_the_step_and_the_tasks_own_error(hadoop):
    with pytest.raises(JobError, match=r"^Acting, step 1 \(reduce\) failed: KeyError: '财经'$"):
        act(hadoop, {"act": "crash"})
    with pytest.raises(JobError, match=r"^Acting, step 1 failed: .*unknown queue: absent"):
        act(hadoop, {"act": "none"}, "mapreduce.job.queuename=absent")
    assert hadoop.names() == []


def test_a_task_that_computes_in_silence_is_not_timed_out(hadoop):
    impatient = ["mapreduce.task.timeout=8000", "mapreduce.task.timeout.check-interval-ms=500"]
    context = {"act": "compute", "seconds": 14}
    assert act(hadoop, context, *impatient, "mapreduce.job.ubertask.enable=false") == [30]


def test_a_signal_ends_the_application_and_removes_scratch_data(hadoop):
    rows = write_tsv(Path("rows.tsv"), corpus(50))
    flags = hadoop.flags(python_bin=python_that("sleep 300"))
    command = [sys.executable, "-m", "mrclassify", "train", rows, "--model", "m", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as driver:
        application = next(
            found[0] for line in driver.stderr if (found := re.search(r"application_\w+", line))
        )
        driver.send_signal(signal.SIGTERM)
        assert "warning" not in driver.stderr.read()
    assert driver.returncode == 143
    assert "Final-State : KILLED" in hadoop.client("yarn", "application", "-status", application)
    assert hadoop.names() == []
    assert application.replace("application", "job") not in hadoop.fs(
        "-ls", "/tmp/hadoop-yarn/staging/*/.staging"
    )


def test_a_rerun_resumes_from_hdfs_unless_the_input_changed(cli, hadoop):
    rows = write_tsv(Path("rows.tsv"), corpus(300))
    cli("train", rows, "--model", "m")
    evaluate = [
        "evaluate",
        hadoop.put(rows),
        "--model",
        "m",
        "--work-dir",
        f"{hadoop.home}/work",
        *hadoop.flags(),
    ]
    first = cli.json(*evaluate)
    assert cli.json(*evaluate) == first and len(hadoop.applications()) == 1
    rows.write_text(rows.read_text().replace("c00", "c01"))  # of the same size, and likely in the same minute
    hadoop.fs("-put", "-f", rows, hadoop.home)
    assert cli.json(*evaluate) == cli.json("evaluate", rows, "--model", "m") != first


def test_packed_input_and_a_bundle_serve_nodes_that_have_no_python(cli, hadoop):
    rows = write_tsv(Path("rows.tsv"), awkward_rows(300))
    cli("train", rows, "--model", "m")
    expected = cli.json("evaluate", rows, "--model", "m")
    cli("bundle", "--output", "bundle.tar.gz", "--with-python")
    flags = hadoop.flags(python_bin="/bin/false")
    cli("pack", rows, "--output", f"{hadoop.home}/packed", *flags)
    assert (
        cli.json("evaluate", f"{hadoop.home}/packed", "--model", "m", "--bundle", "bundle.tar.gz", *flags)
        == expected
    )
    assert "Compiling kernels" not in hadoop.logs("stderr")


def test_a_model_is_replaced_whatever_a_killed_run_left(cli, hadoop):
    rows, flags = write_tsv(Path("rows.tsv"), corpus(100)), hadoop.flags()[2:]
    model, previous = f"{hadoop.home}/m", f"{hadoop.home}/_m.previous"
    cli("train", rows, "--model", "m", "--method", "nb")
    hadoop.fs("-put", "m", previous)
    assert cli.json("inspect", model, *flags)["method"] == "nb"
    hadoop.fs("-put", "m", model)
    cli("train", rows, "--model", model, *flags)
    assert cli.json("inspect", model, *flags)["method"] == "nbsvm" and hadoop.names() == ["m"]


def test_a_job_runs_alone(cli, hadoop):
    rows = write_tsv(Path("rows.tsv"), awkward_rows(100))
    cli("train", rows, "--model", "my model")
    Path("new.tsv").write_text("".join(f"r{row}\t{text}\n" for row, (_, text) in enumerate(corpus(20))))
    flags = ["new.tsv", "--model", "my model", "--id-column", "1", *CLASS_PRIOR]
    alone = subprocess.check_output(
        [sys.executable, "-m", "mrclassify.jobs.nb_testing_job", *flags, *hadoop.flags()]
    )
    assert sorted(alone.decode().splitlines()) == sorted(cli("predict", *flags).splitlines()[1:])
