"""Repeated stratified k-fold cross-validation, with everything refitted inside each fold."""

import logging
from collections.abc import Iterator
from statistics import fmean, stdev
from typing import Any

from mrclassify.errors import InputError
from mrclassify.formulas.metrics import summarize
from mrclassify.inputs.source import Source
from mrclassify.jobs.class_sample_job import ClassSampleJob
from mrclassify.models.base import Model
from mrclassify.pipelines.scoring import count_outcomes
from mrclassify.pipelines.training import fit, label_check, prepare
from mrclassify.runners.base import Dataset, Runner
from mrclassify.runners.subset import SubsetRunner
from mrclassify.settings.training import Settings
from mrclassify.stats.evaluation import Evaluation
from mrclassify.stats.subsets import ClassSample, Fold, FoldClasses, Folds

log = logging.getLogger(__name__)

FIGURES = ("accuracy", "macro_f1", "macro_auc")


def validate(
    source: Source, settings: Settings, runner: Runner, folds: int = 10, repeats: int = 1, seed: int = 0
) -> dict[str, Any]:
    """JSON values: the mean scores, their ``deviation``, each of the ``folds``, and pooled ``classes``."""
    data = prepare(source, settings, runner)
    sample = ClassSample.merge(runner.collect(ClassSampleJob, data, settings))
    label_check(source)(sample.sizes)
    scores, evaluations = [], []
    for repeat in range(repeats):
        dealt = Folds.deal(sample, folds, seed * 1_000_003 + repeat)
        if len(dealt.dealt_hashes) < folds:
            raise InputError(
                f"--folds {folds} needs as many distinct rows, not {len(dealt.dealt_hashes)}. Lower it."
            )
        for number, model in enumerate(
            _fold_models(data, source, settings, runner, dealt, sorted(sample.sizes))
        ):
            evaluation = count_outcomes(model, data, SubsetRunner(runner, Fold(dealt, number, testing=True)))
            assert evaluation is not None
            figures = summarize(evaluation)
            scores.append(
                {"repeat": repeat + 1, "fold": number + 1}
                | {name: figures[name] for name in ("rows", *FIGURES)}
            )
            evaluations.append(evaluation)
            log.info("Repeat %d, fold %d: accuracy %.4f", repeat + 1, number + 1, figures["accuracy"])
    defined = {name: [fold[name] for fold in scores if fold[name] is not None] for name in FIGURES}
    pooled = summarize(Evaluation.merge(evaluations))
    return {
        "rows": sum(sample.sizes.values()),
        **{name: fmean(values) if values else None for name, values in defined.items()},
        "deviation": {name: stdev(values) if len(values) > 1 else None for name, values in defined.items()},
        "folds": scores,
        "classes": {
            label: {name: value for name, value in figures.items() if name != "auc"}
            for label, figures in pooled["classes"].items()
        },
    }


def _fold_models(
    data: Source | Dataset,
    source: Source,
    settings: Settings,
    runner: Runner,
    folds: Folds,
    classes: list[str],
) -> Iterator[Model]:
    subtracted = _count_models(data, settings, runner, FoldClasses(folds, classes))
    for number in range(folds.count):
        training = SubsetRunner(runner, Fold(folds, number, testing=False))
        yield next(subtracted, None) or fit(data, source, settings, training, _require_two_classes).model


def _count_models(
    data: Source | Dataset, settings: Settings, runner: Runner, labels: FoldClasses
) -> Iterator[Model]:
    """Each fold's model from one counting pass; nothing where counts are not enough to build it."""
    if (
        settings.kind != "text"
        or settings.weighting != "counts"
        or settings.filters_noise
        or settings.sweep_alpha
    ):
        return
    from mrclassify.formulas.selection import reduce_vocabulary
    from mrclassify.models.bayes import count_model
    from mrclassify.pipelines.vocabulary import count_all_terms, require_terms
    from mrclassify.stats.fold_statistics import FoldStatistics

    counted = count_all_terms(data, settings, SubsetRunner(runner, labels))
    if counted is None or counted.dropped_terms or not len(counted):
        return
    statistics = FoldStatistics(counted, labels)
    for number in range(labels.folds.count):
        others = statistics.without(number)
        _require_two_classes(others.class_sizes())
        vocabulary = reduce_vocabulary(others, settings)
        require_terms(vocabulary, settings)
        yield count_model(vocabulary, settings)


def _require_two_classes(class_sizes: dict[str, int]) -> None:
    if len(class_sizes) < 2:
        raise InputError("A fold leaves only one class to train on. Two classes need two distinct rows each.")
