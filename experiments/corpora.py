"""The experiments' data: a user's, the public corpora, scikit-learn's or generated. All held in memory."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.mixture import CLASSES, Mixture
from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation, open_source
from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.rows import Labels, Rows
from mrclassify.settings.reading import ReadingOptions
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.stats.subsets import Holdout
from mrclassify.strings import Strings

TEST_SHARE = 0.4

ORIGINS = {
    "sogou": "github.com/supercoderhawk/DNN_CWS, folder Reduced",
    "fudan": "github.com/GenTang/intro_ds, folder ch09-generative_models/naive_bayes/data",
    "r8": "github.com/yao8839836/text_gcn, folder data/R8",
    "20newsgroups": "scikit-learn's loader",
}


class Split(NamedTuple):
    train: Rows
    test: Rows

    @staticmethod
    def of(rows: Rows) -> "Split":
        """By content, so that identical rows fall on one side."""
        content = rows if rows.texts is None else tokenizer_for(TokenizerSettings()).count(rows.texts)
        return Split(*(rows.take(Holdout(TEST_SHARE, testing).members(content)) for testing in (False, True)))

    @property
    def kind(self) -> str:
        return "numbers" if self.train.texts is None else "text"

    def only(self, classes: Sequence[str]) -> "Split":
        return Split(*(rows.take(np.flatnonzero(rows.labels.codes_in(classes) >= 0)) for rows in self))


@functools.cache
def load(data: str, reading: ReadingOptions) -> Split:
    """A folder with train and test files, any other labelled input, or a name that needs no files."""
    if data in PROVIDED and not Path(data).exists():
        return PROVIDED[data]()
    train, test = (sorted(map(str, Path(data).glob(f"{part}*"))) for part in ("train", "test"))
    # Files beside the two are ignored, but further folders are classes: "training" and "testing" may be too.
    if train and test and {str(path) for path in Path(data).iterdir() if path.is_dir()} <= {*train, *test}:
        rows, expect = _read(train, reading, Expectation())
        return Split(rows, _read(test, reading, expect)[0])
    return Split.of(_read([data], reading, Expectation())[0])


def joined(parts: Sequence[Rows]) -> Rows:
    labels = Labels.of(label for part in parts for label in part.labels.tolist())
    if parts[0].texts is None:
        return Rows(values=np.concatenate([part.values for part in parts]), labels=labels)
    return Rows(texts=Strings.concatenate([part.texts for part in parts]), labels=labels)


def resized(rows: Rows, count: int) -> Rows:
    """A seeded sample; past the last row, the rows repeat."""
    return rows.take(np.resize(np.random.default_rng(0).permutation(len(rows)), count))


def _read(paths: list[str], reading: ReadingOptions, expect: Expectation) -> tuple[Rows, Expectation]:
    """Also gives what further rows must look like to go with these."""
    source = open_source(paths, reading, expect)
    parts = [batch() for batch in source.batches()]
    source.finish()
    if not sum(map(len, parts)):
        raise InputError(f"{source.name} has no rows. Check the path, and --classes.")
    rows = joined(parts)
    return rows, Expectation(True, source.kind, source.attributes or None, sorted(rows.labels.names))


def _newsgroups() -> Split:
    from sklearn import datasets

    try:
        parts = [datasets.fetch_20newsgroups(subset=part) for part in ("train", "test")]
    except OSError as error:
        raise InputError(
            f"scikit-learn could not download 20 Newsgroups ({error}). Try again with a network, copy "
            "~/scikit_learn_data from a machine that has it, or give other data with DATA=PATH."
        ) from None
    return Split(
        *(
            Rows(texts=Strings.of(part.data), labels=Labels(part.target_names, part.target.astype(np.int32)))
            for part in parts
        )
    )


def _iris() -> Split:
    from sklearn.datasets import load_iris

    iris = load_iris()
    return Split.of(Rows(values=iris.data, labels=Labels.of(iris.target_names[iris.target].tolist())))


def _mixture() -> Split:
    """The paper's 500 rows from each Gaussian, a tenth of them for testing."""
    gaussians, random = Mixture(), np.random.default_rng(1)
    drawn = (gaussians.draw(each * len(gaussians.means), random) for each in (450, 50))
    return Split(*(Rows(values=x, labels=Labels(list(CLASSES), y.astype(np.int32))) for x, y in drawn))


PROVIDED = {"20newsgroups": _newsgroups, "iris": _iris, "mixture": _mixture}
