"""Larger inputs, made from a seed: ``python -m benchmarks.corpora KIND ...``.

They are made in a process of their own, because a child's peak memory starts from its parent's.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.peers import read_corpus
from mrclassify.files import atomic_write

# A changed character usually makes a new word. These rates about triple the vocabulary at ten times the size.
_LETTER_CHANGES, _HAN_CHANGES = 0.003, 0.003


def enlarged(source: str, megabytes: float | None, times: int, grow: bool) -> Iterator[str]:
    """The corpus, then rounds of new documents: the start of one and the end of another of its class."""
    labels, texts = read_corpus(source, chinese=False)
    if megabytes is not None:
        times = round(megabytes * 1e6 / sum(len(text.encode()) for text in texts))
    members: dict[str, list[str]] = {}
    for label, text in zip(labels, texts, strict=True):
        members.setdefault(label, []).append(text)
    random = np.random.default_rng(len(texts))
    yield "".join(map("{}\t{}\n".format, labels, texts))
    for _ in range(times - 1):
        spliced = []
        for label, text in zip(labels, texts, strict=True):
            other, share = members[label][random.integers(len(members[label]))], random.uniform(0.2, 0.8)
            start, end = text[: int(share * len(text))], other[int(share * len(other)) :]
            spliced.append(
                start.rsplit(" ", 1)[0] + " " + end.split(" ", 1)[-1] if text.isascii() else start + end
            )
        changed = _mutated("\n".join(spliced), random).split("\n") if grow else spliced
        yield "".join(map("{}\t{}\n".format, labels, changed))


def _mutated(text: str, random: np.random.Generator) -> str:
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).copy()
    for first, last, rate in ((ord("a"), ord("z"), _LETTER_CHANGES), (0x4E00, 0x9FA5, _HAN_CHANGES)):
        places = np.flatnonzero((codes >= first) & (codes <= last))
        count = int(rate * len(places))
        if count:
            codes[random.choice(places, count)] = codes[random.choice(places, count)]
    return codes.tobytes().decode("utf-32-le")


def many_classes(classes: int, terms: int, rows_per_class: int) -> Iterator[str]:
    """Each document has words of its class, common words, and rare ones that together cover ``terms``."""
    random = np.random.default_rng(0)
    for round_number in range(rows_per_class):
        for label in range(classes):
            row = round_number * classes + label
            own, common = label * 20 + random.integers(20, size=8), random.zipf(1.2, 80) % terms
            words = np.concatenate([own, common, (row * 20 + np.arange(20)) % terms])
            yield f"c{label}\t" + " ".join(f"w{word}" for word in words.tolist()) + "\n"


def main(target: str, kind: str, *arguments: str) -> None:
    if kind == "many-classes":
        pieces = many_classes(1000, 1_000_000, 100)
    elif kind == "times":
        pieces = enlarged(arguments[0], None, int(arguments[1]), grow=True)
    else:
        pieces = enlarged(arguments[0], float(arguments[1]), 0, grow=kind == "growing-megabytes")
    with atomic_write(Path(target)) as stream:
        stream.writelines(piece.encode() for piece in pieces)


if __name__ == "__main__":
    main(*sys.argv[1:])
