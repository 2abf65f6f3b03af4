"""Check the segmenter against jieba on every Han run of the Chinese corpora, and time both on one core.

Usage: python benchmarks/segmenter.py DATA_FOLDER [--corpora sogou fudan] [--documents N]
"""

import argparse
import gzip
import itertools
import logging
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import jieba

from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.strings import Strings

HAN_RUN = re.compile("[\u4e00-\u9fd5]+")
DOCUMENTS_A_BATCH = 300


def batches(path: Path, limit: int | None) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        texts = (line.partition("\t")[2] for line in itertools.islice(lines, limit))
        while batch := list(itertools.islice(texts, DOCUMENTS_A_BATCH)):
            yield batch


def compare(path: Path, limit: int | None, oracle: jieba.Tokenizer) -> int:
    """Print one line of figures. Returns the number of runs that were cut differently."""
    plain = tokenizer_for(TokenizerSettings())
    with_lead = tokenizer_for(TokenizerSettings(lead_words=30, lead_characters=160))
    with_lead.count(Strings.of(["预热"]))  # load the kernels before timing
    plain.words(Strings.of(["预热"]))
    run_count = differing = run_bytes = text_bytes = 0
    our_time = their_time = count_time = 0.0
    for texts in batches(path, limit):
        runs = [run for text in texts for run in HAN_RUN.findall(text)]
        packed_runs, packed_texts = Strings.of(runs), Strings.of(texts)
        start = time.process_time()
        ours = plain.words(packed_runs)
        segmented = time.process_time()
        with_lead.count(packed_texts)
        counted = time.process_time()
        theirs = [" ".join(oracle.cut(run)) for run in runs]
        their_time += time.process_time() - counted
        count_time += counted - segmented
        our_time += segmented - start
        differing += sum(our != their for our, their in zip(ours.tolist(), theirs, strict=True))
        run_count += len(runs)
        run_bytes += len(packed_runs.data)
        text_bytes += len(packed_texts.data)
    print(
        f"{path.parent.name}/{path.name}: {run_count:,} Han runs, {differing} differ; "
        f"{run_bytes / our_time / 1e6:.1f} MB/s against jieba's {run_bytes / their_time / 1e6:.2f}, "
        f"{their_time / our_time:.0f}x; whole texts to counts {text_bytes / count_time / 1e6:.0f} MB/s",
        flush=True,
    )
    return differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds CORPUS/train.tsv.gz and test.tsv.gz")
    parser.add_argument("--corpora", nargs="+", default=["sogou", "fudan"])
    parser.add_argument("--documents", type=int, help="read only this many of each file")
    arguments = parser.parse_args()
    paths = [
        arguments.data / name / f"{part}.tsv.gz" for name in arguments.corpora for part in ("train", "test")
    ]
    if missing := [path for path in paths if not path.is_file()]:
        parser.error(f"{missing[0]} does not exist.")
    jieba.setLogLevel(logging.WARNING)
    oracle = jieba.Tokenizer()
    with tempfile.TemporaryDirectory() as oracle.tmp_dir:
        oracle.initialize()
    if sum(compare(path, arguments.documents, oracle) for path in paths):
        raise SystemExit("The segmenter and jieba disagree.")


if __name__ == "__main__":
    main()
