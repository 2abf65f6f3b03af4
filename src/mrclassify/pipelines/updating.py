"""Adding rows to a model without its old input."""

import dataclasses

from mrclassify.errors import InputError
from mrclassify.formulas.selection import term_limit
from mrclassify.inputs.source import Source
from mrclassify.models.base import Model
from mrclassify.models.bayes import count_model
from mrclassify.models.linear import LinearModel
from mrclassify.pipelines.training import label_check
from mrclassify.pipelines.vocabulary import count_all_terms
from mrclassify.runners.base import Runner
from mrclassify.stats.term_statistics import TermStatistics


def update(model: Model, source: Source, runner: Runner) -> Model:
    """The counts are those of training on old and new rows together. The calibration stays as it was."""
    check = label_check(source, old_sizes=model.sizes_by_class())
    if model.settings.kind == "numbers":
        from mrclassify.pipelines.grid_training import update_grid

        return update_grid(model, source, runner, check)

    old = _statistics_of(model)
    new = count_all_terms(source, model.settings, runner)
    check(new.class_sizes() if new is not None else {})
    assert new is not None
    merged = TermStatistics.merge([old, new])
    if new.dropped_terms or len(merged) > term_limit(merged, model.settings):
        raise InputError("The new rows take the vocabulary past its cap. Train again on all the rows.")
    updated = count_model(merged, model.settings)
    return dataclasses.replace(updated, calibration=model.calibration, label_type=model.label_type)


def _statistics_of(model: Model) -> TermStatistics:
    if isinstance(model, LinearModel) and model.statistics is not None:
        return model.statistics
    settings = model.settings
    if settings.weighting != "counts":
        cause = f"--method {settings.method} weighs old rows by an IDF that new rows change"
    else:
        cause = "its vocabulary was selected or filtered, so the counts of the other terms are gone"
    raise InputError(
        f"This model cannot be updated: {cause}. Train again on all the rows, "
        "or use --method nb with no selection."
    )
