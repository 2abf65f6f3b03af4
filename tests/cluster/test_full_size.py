"""All of the Sogou corpus on YARN and on Spark. It takes minutes, so it runs only with FULL_SIZE=1."""

import gzip
import os
from pathlib import Path

import pytest
from support import SHARED, needs_shared

pytestmark = [
    needs_shared,
    pytest.mark.skipif(not os.environ.get("FULL_SIZE"), reason="FULL_SIZE is not set"),
]


@pytest.mark.parametrize("method", ["nbsvm", "nb"])
@pytest.mark.parametrize("runner", ["hadoop", "spark"])
def test_sogou_gets_the_default_runners_model_and_labels(cli, hadoop, runner, method):
    train, test = (
        gzip.decompress((SHARED / f"sogou/{name}.tsv.gz").read_bytes()) for name in ("train", "test")
    )
    Path("train.tsv").write_bytes(train)
    Path("test.tsv").write_bytes(test)
    texts = (line.partition(b"\t")[2] for line in test.splitlines())
    Path("new.tsv").write_bytes(b"".join(b"r%d\t%s\n" % row for row in enumerate(texts)))
    metrics = cli.json("train", "train.tsv", "--method", method, "--test", "test.tsv", "--model", "expected")
    labels = sorted(cli("predict", "new.tsv", "--id-column", 1, "--model", "expected").splitlines()[1:])

    flags = hadoop.flags() if runner == "hadoop" else hadoop.spark_flags()
    flags += ["--model", "m", "-D", "mapreduce.job.maps=4", "-D", "mapreduce.job.reduces=3"]
    cli("train", hadoop.put("train.tsv"), "--method", method, *flags)
    assert Path("m").read_bytes() == Path("expected").read_bytes()
    evaluated = cli.json("evaluate", hadoop.put("test.tsv"), *flags)
    assert (evaluated["confusion"], evaluated["accuracy"]) == (metrics["confusion"], metrics["accuracy"])
    cli("predict", hadoop.put("new.tsv"), "--id-column", 1, "--output", f"{hadoop.home}/labels", *flags)
    assert hadoop.lines("labels") == labels
    if runner == "hadoop":
        tasks = list(map(hadoop.tasks, hadoop.applications()))
        assert all(maps >= 4 for maps, _ in tasks) and {reducers for _, reducers in tasks} == {0, 3}
