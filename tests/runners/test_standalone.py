"""Each job as a plain mrjob."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest
from runners.awkward_text import CLASS_PRIOR, awkward_options, awkward_rows
from support import as_bytes, corpus, statistics_of, write_tsv

from mrclassify import jobs, wire
from mrclassify.stats.term_statistics import TermStatistics

JOBS = sorted(path.stem for path in Path(jobs.__file__).parent.glob("*_job.py"))


def run_job(name, *arguments, status=0):
    command = [sys.executable, "-m", f"mrclassify.jobs.{name}", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr.decode()
    return done


@pytest.mark.parametrize("name", JOBS)
def test_every_job_file_can_be_a_tasks_script(name):
    module = importlib.import_module(f"mrclassify.jobs.{name}")
    (job,) = (
        value
        for value in vars(module).values()
        if getattr(value, "__module__", "") == module.__name__ and hasattr(value, "steps")
    )
    source = Path(module.__file__).read_text("utf-8")
    assert source.endswith(f'if __name__ == "__main__":\n    {job.__name__}.run()\n')
    assert "__future__" not in source
    job(["--no-conf"])  # its flags do not clash with mrjob's


def test_jobs_chain_through_files(cli):
    pairs = corpus(200)
    Path("tokens").write_bytes(
        run_job("tokenize_job", write_tsv(Path("train.tsv"), pairs), "--method", "nb").stdout
    )
    Path("terms").write_bytes(run_job("vocabulary_job", "tokens", "--method", "nb").stdout)
    shards = [value for value in wire.read_file("terms") if isinstance(value, TermStatistics)]
    assert as_bytes(TermStatistics.join(shards)) == as_bytes(statistics_of(pairs))


def test_a_job_ships_its_model_and_awkward_options_to_task_processes(cli):
    rows = write_tsv(Path("rows.tsv"), awkward_rows(100))
    cli("train", rows, "--model", "my model", *awkward_options())
    Path("new.tsv").write_text(
        "".join(f"r{n}\t{text}\n" for n, (_, text) in enumerate(awkward_rows(20))), "utf-8"
    )
    flags = ["new.tsv", "--model", "my model", "--id-column", 1, *CLASS_PRIOR]
    alone = run_job("nb_testing_job", *flags, "-r", "local", "--num-cores", 1).stdout.decode()
    assert sorted(alone.splitlines()) == sorted(cli("predict", *flags).splitlines()[1:])


def test_a_wrong_call_is_one_message(cli):
    said = run_job("nb_training_job", write_tsv(Path("train.tsv"), corpus(20)), "-q", status=2).stderr
    assert b"needs --vocabulary" in said and b"Traceback" not in said
