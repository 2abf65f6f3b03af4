"""The stage results of the chi-nb paper, as tab-separated text."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mrclassify.files import atomic_write
from mrclassify.formulas.weighting import WEIGHTINGS
from mrclassify.inputs.source import Source
from mrclassify.jobs.tfidf_job import TfIdfJob
from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.outputs.predictions import tsv_field
from mrclassify.pipelines.terms import ranked_terms
from mrclassify.pipelines.training import prepare
from mrclassify.pipelines.vocabulary import build_vocabulary, count_all_terms
from mrclassify.runners.base import Runner
from mrclassify.settings.training import Settings
from mrclassify.stats.class_sums import add_class_sums
from mrclassify.stats.subsets import Holdout
from mrclassify.stats.term_statistics import TermStatistics

Lines = Iterator[tuple[Any, ...]]

STAGE_FILES = ("totalnews.tsv", "wordcount.tsv", "CHI.tsv", "TF-IDF.tsv", "weight.tsv")


def write_stages(
    source: Source, settings: Settings, runner: Runner, folder: Path, holdout: Holdout | None
) -> None:
    """Runs the stages again one by one, since training fuses them. Every row passes through the driver."""
    folder.mkdir(parents=True, exist_ok=True)
    totalnews, wordcount, chi, tf_idf, weight = (folder / name for name in STAGE_FILES)
    tokens = prepare(source, settings, runner)
    counted = count_all_terms(tokens, settings, runner)
    assert counted is not None
    vocabulary, _ = build_vocabulary(tokens, settings, runner, check=lambda class_sizes: None)
    unit = WEIGHTINGS[settings.weighting].unit
    entry_sums = np.zeros(len(vocabulary.class_ids), np.int64)

    def documents() -> Lines:
        for load in source.batches():
            rows = load()
            if holdout is not None and rows.texts is not None:
                rows = rows.take(holdout.members(tokenizer_for(settings).count(rows.texts)))
            assert rows.labels is not None and rows.texts is not None
            yield from zip(
                rows.labels.tolist(), tokenizer_for(settings).words(rows.texts).tolist(), strict=True
            )

    def weighted_documents() -> Lines:
        texts = vocabulary.terms.texts.tolist()
        for _, vectors in runner.run(TfIdfJob, tokens, settings, vocabulary=[vocabulary]).pairs():
            add_class_sums(entry_sums, vocabulary, vectors, unit)
            for row, class_id in enumerate(vectors.class_ids):
                pairs = zip(*(array.tolist() for array in vectors.row(row)), strict=True)
                yield (
                    vocabulary.classes[class_id],
                    " ".join(f"{texts[term]}:{weight:.6g}" for term, weight in pairs),
                )

    _write(totalnews, ("label", "words"), documents())
    _write(wordcount, ("label", "term", "count"), _by_entry(counted, counted.term_counts))
    if settings.select != "none":
        scores = ((*term[:3], math.sqrt(term.score)) for term in ranked_terms(vocabulary, settings))
        _write(chi, ("label", "term", "score", "root"), scores)
    else:
        chi.unlink(missing_ok=True)  # an earlier run's
    _write(tf_idf, ("label", "weights"), weighted_documents())
    _write(weight, ("label", "term", "weight"), _by_entry(vocabulary, entry_sums / unit))


def _by_entry(statistics: TermStatistics, values: np.ndarray) -> Lines:
    order = np.lexsort((-values, statistics.class_ids))
    labels = (statistics.classes[class_id] for class_id in statistics.class_ids[order].tolist())
    terms = statistics.terms.texts.take(statistics.terms_of_entries()[order]).tolist()
    return zip(labels, terms, values[order].tolist(), strict=True)


def _write(path: Path, header: tuple[str, ...], lines: Iterable[tuple[Any, ...]]) -> None:
    with atomic_write(path) as stream:
        stream.write("\t".join(header).encode() + b"\n")
        for line in lines:
            fields = (f"{field:.6g}" if isinstance(field, float) else tsv_field(str(field)) for field in line)
            stream.write("\t".join(fields).encode() + b"\n")
