"""Building a naive Bayes model from class sums."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np

from mrclassify.formulas.calibration import HeldBackScores, fit_calibration
from mrclassify.formulas.linear import linear_scores
from mrclassify.formulas.naive_bayes import ClassTable, bayes_weights, log_prior
from mrclassify.formulas.weighting import Vectorizer
from mrclassify.models.linear import LinearModel
from mrclassify.models.text import query_weighting
from mrclassify.settings.training import Settings
from mrclassify.stats.class_sums import add_class_sums
from mrclassify.stats.hashes import MIN_HELD_BACK
from mrclassify.stats.term_statistics import DOCUMENTS, TermStatistics
from mrclassify.stats.vectors import HeldBackRows, Vectors

log = logging.getLogger(__name__)

ALPHAS = tuple(step / 10 for step in range(11))


def bayes_model(table: ClassTable, settings: Settings) -> LinearModel:
    vocabulary = table.vocabulary
    # A filter that has dropped nothing yet might drop something once there are more rows.
    unfiltered = settings.select == "none" and settings.max_df == 1 and not settings.filters_noise
    updatable = (
        settings.weighting == "counts"
        and unfiltered
        and settings.min_df == 1
        and not vocabulary.dropped_terms
    )
    return LinearModel(
        bayes_weights(table, settings),
        log_prior(vocabulary, settings.prior),
        vocabulary if updatable else None,
        **LinearModel.fields_from(vocabulary, settings),
    )


def count_model(vocabulary: TermStatistics, settings: Settings) -> LinearModel:
    """Under ``--weighting counts`` the term statistics are the class sums."""
    return bayes_model(ClassTable.of(vocabulary, vocabulary.term_counts, "counts"), settings)


def calibrated_bayes_model(rest: ClassTable, held: Sequence[HeldBackRows], settings: Settings) -> LinearModel:
    """Score the held-back rows by the sums of the rest, then add them for the final model."""
    vocabulary = rest.vocabulary
    weighted = _vectors(held, Vectorizer.of(vocabulary, settings.weighting))
    same_weights = query_weighting(settings) == settings.weighting
    queries = weighted if same_weights else _vectors(held, Vectorizer.of(vocabulary, "counts"))
    whole = rest.including(weighted)
    rest = dataclasses.replace(rest, vocabulary=_without(vocabulary, weighted))

    # Only the held-back rows' terms need weights. One that only they hold is unknown, as in a test row.
    term_ids, places = np.unique(queries.term_ids.astype(np.int64), return_inverse=True)
    queries = dataclasses.replace(queries, term_ids=places.astype(np.int32))
    known = rest.vocabulary.document_frequencies[term_ids, None] > 0

    def score(trial: Settings) -> HeldBackScores:
        weights = bayes_weights(rest, trial, term_ids) * known
        scores = linear_scores(queries, weights, log_prior(rest.vocabulary, trial.prior))
        return HeldBackScores(scores, queries.class_ids, queries.copies)

    if settings.sweep_alpha and len(queries) >= MIN_HELD_BACK:
        trials = [dataclasses.replace(settings, alpha=alpha) for alpha in reversed(ALPHAS)]
        settings = max(trials, key=lambda trial: score(trial).accuracy())  # a tie goes to the higher alpha
    scores = score(settings)
    _warn_if_useless(scores, settings)
    calibration = fit_calibration(scores) if settings.calibrate else None
    return dataclasses.replace(bayes_model(whole, settings), calibration=calibration)


def _warn_if_useless(scores: HeldBackScores, settings: Settings) -> None:
    """INBCS as printed can give every document to the smallest class."""
    commonest = np.bincount(scores.class_ids, scores.copies).max() / scores.copies.sum()
    if len(scores.copies) >= MIN_HELD_BACK and scores.accuracy() < commonest / 2:
        remedy = "--sweep-alpha or --no-class-vocabulary" if settings.class_vocabulary else "--method nbsvm"
        message = "Only %.1f%% of held-back rows are right, where one label for all would get %.1f%%. Try %s."
        log.warning(message, 100 * scores.accuracy(), 100 * commonest, remedy)


def _vectors(held: Sequence[HeldBackRows], vectorizer: Vectorizer) -> Vectors:
    parts = (dataclasses.replace(vectorizer.vectorize(rows.block), copies=rows.copies) for rows in held)
    return Vectors.concatenate(parts).collapsed()


def _without(vocabulary: TermStatistics, vectors: Vectors) -> TermStatistics:
    """With these rows taken out of the document counts."""
    counts = vocabulary.counts.copy()
    presence = dataclasses.replace(vectors, weights=np.ones_like(vectors.weights))
    held_counts = np.zeros(len(counts), np.int64)
    add_class_sums(held_counts, vocabulary, presence, 1.0)
    counts[:, DOCUMENTS] -= held_counts
    held_documents = np.bincount(vectors.class_ids, vectors.copies, len(vocabulary.classes)).astype(np.int64)
    return dataclasses.replace(
        vocabulary, counts=counts, class_documents=vocabulary.class_documents - held_documents
    )
