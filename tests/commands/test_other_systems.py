"""What macOS and Windows would take, forced here: spawned processes, and none of Linux's own calls."""

import subprocess
import sys
from pathlib import Path

from support import corpus, write_tsv

# A spawned child imports this file again, so the calls are missing there too.
WITHOUT_LINUX = """
import multiprocessing, os
for name in ("fork", "sched_getaffinity", "O_TMPFILE"):
    vars(os).pop(name, None)

import mrclassify
from mrclassify.cli.main import run

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(run, [["train", "train.tsv", "--model", "spawned", "--workers", "3"]]) == 0
        texts = [line.split("\\t")[1] for line in open("train.tsv")]
        print(*pool.apply(mrclassify.load("spawned").predict, [texts]))
"""


def test_a_spawned_process_trains_the_same_model_and_applies_one_sent_to_it(cli):
    cli("train", write_tsv(Path("train.tsv"), corpus(300)), "--model", "m")
    expected = [line.split("\t")[1] for line in cli("predict", "train.tsv", "--model", "m").splitlines()[1:]]
    Path("script.py").write_text(WITHOUT_LINUX)
    assert subprocess.check_output([sys.executable, "script.py"], text=True, timeout=300).split() == expected
    assert Path("spawned").read_bytes() == Path("m").read_bytes()
