"""Training a text model: selection, then the method's own jobs, then calibration."""

import dataclasses
import logging
from typing import Any

import numpy as np

from mrclassify.formulas.calibration import HeldBackScores, fit_calibration
from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.formulas.nbsvm import SvmPlan
from mrclassify.inputs.label_checks import LabelCheck
from mrclassify.inputs.source import Source
from mrclassify.jobs.knn_training_job import KnnTrainingJob
from mrclassify.jobs.nb_training_job import NbTrainingJob
from mrclassify.jobs.nbsvm_training_job import NbSvmTrainingJob
from mrclassify.models.base import Model
from mrclassify.models.bayes import bayes_model, calibrated_bayes_model
from mrclassify.models.knn import KnnModel
from mrclassify.models.linear import LinearModel
from mrclassify.pipelines.vocabulary import build_vocabulary
from mrclassify.reducers.nbsvm import WeightPiece
from mrclassify.runners.base import Dataset, Runner
from mrclassify.settings.training import Settings
from mrclassify.spool import Spool
from mrclassify.stats.class_sums import ClassSums
from mrclassify.stats.hashes import RowSample, held_back_share, is_held_back
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import HeldBackRows, Vectors

log = logging.getLogger(__name__)


def fit_text(
    tokens: Source | Dataset, settings: Settings, runner: Runner, check: LabelCheck
) -> tuple[Model, RowSample]:
    vocabulary, training_rows = build_vocabulary(tokens, settings, runner, check)
    fit = {"nbsvm": _fit_nbsvm, "knn": _fit_knn}.get(settings.method, _fit_bayes)
    return fit(tokens, vocabulary, settings, runner), training_rows


def _fit_bayes(
    tokens: Source | Dataset, vocabulary: TermStatistics, settings: Settings, runner: Runner
) -> Model:
    output = runner.collect(NbTrainingJob, tokens, settings, vocabulary=[vocabulary])
    entry_sums = ClassSums.assemble(_only(ClassSums, output), vocabulary)
    table = ClassTable.of(vocabulary, entry_sums, settings.weighting)
    held = _only(HeldBackRows, output)
    return calibrated_bayes_model(table, held, settings) if held else bayes_model(table, settings)


def _fit_nbsvm(
    tokens: Source | Dataset, vocabulary: TermStatistics, settings: Settings, runner: Runner
) -> Model:
    share = SvmPlan.of(vocabulary, settings.svm_shards).sampled_share
    if share < 1:
        log.info(
            "The SVM sees a %.2g%% sample of the rows; IDF and the class ratios come from all.", 100 * share
        )
    sums = _only(ClassSums, runner.collect(NbTrainingJob, tokens, settings, vocabulary=[vocabulary]))
    weights = np.empty((len(vocabulary), len(vocabulary.classes)), np.float32)
    for _, value in runner.run(
        NbSvmTrainingJob, tokens, settings, vocabulary=[vocabulary], class_sums=sums
    ).pairs():
        if isinstance(value, WeightPiece):
            weights[value.start : value.start + len(value.weights)], bias = value.weights, value.bias
        else:
            calibration = fit_calibration(value)
    fields = LinearModel.fields_from(vocabulary, settings)
    return LinearModel(weights, bias, calibration=calibration, **fields)


def _fit_knn(
    tokens: Source | Dataset, vocabulary: TermStatistics, settings: Settings, runner: Runner
) -> Model:
    shards = Spool(runner.run(KnnTrainingJob, tokens, settings, vocabulary=[vocabulary]).pairs())
    frequencies = vocabulary.document_frequencies.astype(np.float64)
    work = (float((frequencies * frequencies).sum()) + vocabulary.documents**2) / int(
        vocabulary.class_words.sum()
    )
    model = KnnModel(len(shards), work, parts=shards, **KnnModel.fields_from(vocabulary, settings))
    share = held_back_share(vocabulary.documents, settings.calibrate)
    if not share:
        return model
    held = Vectors.concatenate(
        shard.take(np.flatnonzero(is_held_back(shard.fingerprints, share))).collapsed() for shard in shards
    )
    scores = model.score_vectors(held, leave_out=True).values
    return dataclasses.replace(
        model, calibration=fit_calibration(HeldBackScores(scores, held.class_ids, held.copies))
    )


def _only(kind: type, records: list[Any]) -> list[Any]:
    return [value for value in records if isinstance(value, kind)]
