"""Every job runs on Hadoop and on Spark, and changes no result."""

from pathlib import Path

import numpy as np
import pytest
from runners.awkward_text import CLASS_PRIOR, awkward_options, awkward_rows, write_csv

from mrclassify import jobs
from mrclassify.cli import session, validate_command
from mrclassify.runners.base import Runner
from mrclassify.runners.choose import open_runner
from mrclassify.runners.threads import ThreadRunner

# Each JVM lives for seconds, so start-up is all that counts.
QUICK_SPARK = ["-r", "spark", "-D", "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"]


class EachJobOnce(Runner):
    """Sends a job to the cluster the first time, and after that to the default runner, to save minutes."""

    def __init__(self, options, seen):
        self._cluster, self._seen = open_runner(options), seen

    def __exit__(self, *exception):
        self._cluster.__exit__(*exception)

    def run(self, job_class, *arguments, **side_inputs):
        name = job_class.__module__.rpartition(".")[2]
        runner = ThreadRunner() if name in self._seen else self._cluster
        self._seen.add(name)
        return runner.run(job_class, *arguments, **side_inputs)


def results(cli, flags):
    def trained(*options):
        cli("train", "text.csv", "--model", "m", *options, *flags)
        return Path("m").read_bytes()

    yield trained(*awkward_options(), "--svm-shards", 2)
    yield cli("predict", "text.csv", "--model", "m", *CLASS_PRIOR, *flags)
    yield trained("--method", "knn", "--select", "improved-chi", "--features", 30)
    yield cli("evaluate", "text.csv", "--model", "m", "--json", *flags)
    yield trained("--method", "nb", "--select", "ig", "--features", 30, "--dfrf-keep", 0.9, "--holdout", 0.2)
    yield trained("--preset", "chi-nb", "--stages", "stages")
    yield sorted(Path("stages/TF-IDF.tsv").read_bytes().splitlines())
    yield cli("validate", "text.csv", "--method", "nb", "--folds", 2, "--json", *flags)
    yield cli("audit", "text.csv", "--json", *flags)
    cli("train", "numbers.csv", "--model", "m", "--resolution", 3, "--components", 2, *flags)
    yield [row["label"] for row in cli.table("predict", "numbers.csv", "--model", "m", *flags)]


@pytest.mark.parametrize("runner", ["hadoop", "spark"])
def test_every_job_gives_the_default_runners_result(cli, request, monkeypatch, runner):
    write_csv("text.csv", awkward_rows(300) + awkward_rows(300)[:5])  # duplicates, for the audit to show
    points = np.random.default_rng(0).normal(size=(600, 2))
    Path("numbers.csv").write_text("label,x,y\n" + "".join(f"{x * y > 0},{x},{y}\n" for x, y in points))
    expected = list(results(cli, []))

    seen = set()
    for module in (session, validate_command):
        monkeypatch.setattr(module, "open_runner", lambda options, *_: EachJobOnce(options, seen))
    flags = request.getfixturevalue("hadoop").flags() if runner == "hadoop" else QUICK_SPARK
    for result, wanted in zip(results(cli, flags), expected, strict=True):
        assert result == wanted
    assert seen == {path.stem for path in Path(jobs.__file__).parent.glob("*_job.py")}
