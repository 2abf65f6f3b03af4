"""Seeded corpora and short cuts that many tests share."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from mrclassify.cli.main import run
from mrclassify.inputs.source import MemorySource
from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.pipelines.training import train
from mrclassify.records import encode
from mrclassify.rows import Labels, Rows
from mrclassify.runners.threads import ThreadRunner
from mrclassify.settings.resolve import resolve
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.strings import Strings

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the public corpora are not beside the checkout"
)


def corpus(rows, classes=3, seed=0, words=300, length=20):
    """(label, text) pairs: each class favours some words of one Zipf vocabulary, and sizes differ."""
    bias = np.random.default_rng(classes).gamma(2.0, size=(classes, words))
    shares = bias / np.arange(2, words + 2)
    shares /= shares.sum(axis=1, keepdims=True)
    random = np.random.default_rng(seed)
    sizes = np.linspace(1, 2, classes)
    return [
        (
            f"c{label:02}",
            " ".join(
                f"w{word}" for word in random.choice(words, random.integers(1, length), p=shares[label])
            ),
        )
        for label in random.choice(classes, rows, p=sizes / sizes.sum())
    ]


def rows_of(pairs):
    return Rows(Strings.of(text for _, text in pairs), labels=Labels.of(label for label, _ in pairs))


def block_of(pairs):
    rows = rows_of(pairs)
    return tokenizer_for(TokenizerSettings()).count(rows.texts, rows.labels)


def statistics_of(pairs):
    return TermStatistics.of(block_of(pairs))


def fitted(pairs, preset=None, workers=1, **options):
    return train(MemorySource(rows_of(pairs)), resolve(options, preset), ThreadRunner(workers)).model


def probabilities(model, *texts, class_prior=None):
    return model.probabilities(model.scores(Rows(Strings.of(texts))), class_prior)


def count_matrix(pairs, terms):
    """Counted in plain Python, in the order of ``terms``."""
    words = [text.split() for _, text in pairs]
    return np.array([[document.count(term) for term in terms] for document in words], float)


def matrix_of(vectors, terms):
    return sparse.csr_array(
        (vectors.weights, vectors.term_ids, vectors.offsets), (len(vectors), terms)
    ).toarray()


def as_bytes(value):
    return b"".join(encode(value))


def write_tsv(path, pairs):
    path.write_text("".join(f"{label}\t{text}\n" for label, text in pairs), encoding="utf-8")
    return path


class Command:
    """Runs the command line in this process."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments, status=0):
        code = run([str(argument) for argument in arguments])
        self.out, self.err = self._capture.readouterr()
        assert code == status, self.err
        return self.out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def table(self, *arguments):
        header, *lines = (line.split("\t") for line in self(*arguments).removesuffix("\n").split("\n"))
        return [dict(zip(header, line, strict=True)) for line in lines]

    def refuses(self, *arguments):
        """The one error message of a call that must exit with 2."""
        self(*arguments, status=2)
        assert self.err.count("mrclassify: error:") == 1
        assert "Traceback" not in self.err
        return self.err.split("mrclassify: error:")[1]
