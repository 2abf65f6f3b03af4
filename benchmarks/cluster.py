"""mrclassify beside Apache Mahout on the test cluster, and the task figures behind the sizing table.

    make hadoop-up
    .venv/bin/python benchmarks/cluster.py [--only compare|sizing] [--data FOLDER]

Both start from text that is already on HDFS, and end with an accuracy on the test rows.
"""

import argparse
import gzip
import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mrclassify.cli.main import run

ROOT = Path(__file__).resolve().parent.parent
CLUSTER = Path(os.environ.get("HADOOP_TEST_DIR") or ROOT / "build/hadoop").resolve()
ON_CLUSTER = ["-r", "hadoop", "--conf-path", str(CLUSTER / "mrjob.conf"), "--quiet"]
REMOTE = f"hdfs:///benchmark-{os.getpid()}"
BLOCK_BYTES = 128 << 20
COUNTERS = {
    "read": "Bytes Read",
    "map_ms": "Total time spent by all map tasks (ms)",
    "shuffled": "Map output materialized bytes",
    "reduce_ms": "Total time spent by all reduce tasks (ms)",
    "written": "Bytes Written",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data/20newsgroups")
    parser.add_argument("--only", choices=("compare", "sizing"))
    arguments = parser.parse_args()
    train, test = (arguments.data / f"{name}.tsv.gz" for name in ("train", "test"))
    hadoop_fs("-mkdir", REMOTE)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            model = f"{scratch}/model.mrc"
            # Compiles the kernels, as Mahout's Java has been compiled.
            mrclassify("train", str(train), "--test", str(test), "--model", model, "--quiet")
            if arguments.only != "sizing":
                compare(train, test, model)
            if arguments.only != "compare":
                measure_tasks(train, model)
    finally:
        hadoop_fs("-rm", "-R", "-skipTrash", REMOTE)


def compare(train: Path, test: Path, model: str) -> None:
    inputs = [upload(gzip.decompress(path.read_bytes()), path.stem) for path in (train, test)]
    started = time.monotonic()
    metrics = mrclassify("train", inputs[0], "--test", inputs[1], "--model", model, "--json", *ON_CLUSTER)
    ours = {"accuracy": json.loads(metrics)["accuracy"], "seconds": time.monotonic() - started}
    mahout = json.loads(subprocess.check_output([ROOT / "benchmarks/mahout/run.sh", train, test]))
    print(f"{'':12}accuracy  seconds")
    for name, result in (("mrclassify", ours), ("Mahout 0.13", mahout)):
        print(f"{name:12}{result['accuracy']:8.4f} {result['seconds']:8.1f}")
    print(f"Mahout's time over ours: {mahout['seconds'] / ours['seconds']:.2f}\n", flush=True)


def measure_tasks(train: Path, model: str) -> None:
    """One task a job on one full HDFS block, start-up included, as each task of a large job would be."""
    text = gzip.decompress(train.read_bytes())
    # Each copy of a row gets a word of its own, since the SVM would fit identical rows as one.
    copies = (text.replace(b"\n", b" copy%d\n" % copy) for copy in range(BLOCK_BYTES // len(text) + 1))
    text = b"".join(copies)[:BLOCK_BYTES]
    block = upload(text[: text.rindex(b"\n") + 1], "block.tsv")
    jobs = _Counters()
    logger = logging.getLogger("mrclassify.runners.hadoop")
    logger.handlers, logger.propagate = [jobs], False
    logger.setLevel(logging.DEBUG)
    in_containers = [*ON_CLUSTER, "-D", "mapreduce.job.ubertask.enable=false"]
    predict = ["predict", block, "--keep-columns", "1", "--output", f"{REMOTE}/predictions"]
    # With a work folder even one block is tokenized once, as large input is.
    for command in (["train", block, "--work-dir", f"{REMOTE}/work"], predict):
        if run([*command, "--model", model, *in_containers]):
            sys.exit(1)
    print(f"{'job':18}read MB  map s  input MB/s  shuffled MB  reduce s  written MB")
    for title, job in jobs.by_title.items():
        read, shuffled, written = (job.get(name, 0) / 1e6 for name in ("read", "shuffled", "written"))
        mapping, reducing = (job.get(name, 0) / 1e3 for name in ("map_ms", "reduce_ms"))
        print(
            f"{title:18}{read:7.1f} {mapping:6.1f} {BLOCK_BYTES / 1e6 / mapping:11.1f} "
            f"{shuffled:12.1f} {reducing:9.1f} {written:11.1f}"
        )


class _Counters(logging.Handler):
    """Collects the counters that Hadoop's client prints after each job."""

    def __init__(self) -> None:
        super().__init__()
        self.by_title: dict[str, dict[str, int]] = {}

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage().strip()
        if started := re.fullmatch(r"([\w -]+): application_\w+", line):
            self._job = self.by_title[started[1]] = {}
        for name, counter in COUNTERS.items():
            if line.startswith(f"{counter}="):
                self._job[name] = int(line.partition("=")[2])


def upload(content: bytes, name: str) -> str:
    hadoop_fs("-put", "-", f"{REMOTE}/{name}", content=content)
    return f"{REMOTE}/{name}"


def hadoop_fs(*arguments: str, content: bytes = b"") -> None:
    subprocess.run(
        [CLUSTER / "bin/hadoop", "fs", *arguments], input=content, stdout=subprocess.DEVNULL, check=True
    )


def mrclassify(*arguments: str) -> bytes:
    return subprocess.check_output([sys.executable, "-m", "mrclassify", *arguments])


if __name__ == "__main__":
    main()
