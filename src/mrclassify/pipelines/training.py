"""Training by any method."""

import logging
from collections import Counter
from typing import NamedTuple

from mrclassify.errors import InputError
from mrclassify.inputs.convert import shown
from mrclassify.inputs.label_checks import LabelCheck, case_variants
from mrclassify.inputs.source import Source, check_labels
from mrclassify.models.base import Model
from mrclassify.runners.base import Dataset, Runner
from mrclassify.settings.training import Settings
from mrclassify.stats.hashes import RowSample, held_back_share

log = logging.getLogger(__name__)


class Trained(NamedTuple):
    model: Model
    training_rows: RowSample


def train(source: Source, settings: Settings, runner: Runner, note: str = "") -> Trained:
    data = source if runner.prefers_fewer_jobs(source) else prepare(source, settings, runner)
    trained = fit(data, source, settings, runner, label_check(source, note))
    if settings.calibrate and trained.model.calibration is None:
        log.warning("Too few distinct rows to hold any back: the probabilities are not calibrated.")
    if settings.sweep_alpha and not held_back_share(len(trained.training_rows.fingerprints)):
        log.warning(
            "Too few distinct rows for --sweep-alpha to choose well: alpha is %g.",
            trained.model.settings.alpha,
        )
    return trained


def label_check(source: Source, note: str = "", old_sizes: dict[str, int] | None = None) -> LabelCheck:
    """Refuses labels that cannot be trained on, and says how the input was read, ending on ``note``.

    Rows that are added to a model of ``old_sizes`` may all be of one class.
    """

    def check(class_sizes: dict[str, int]) -> None:
        source.finish()
        all_sizes = Counter(class_sizes) + Counter(old_sizes if class_sizes else None)
        try:
            check_labels(source, all_sizes)
        except InputError as error:
            raise InputError(f"{error}{note}") from None
        log.info("%s%s", source.summary(sum(class_sizes.values()), len(class_sizes)), note)
        if alike := case_variants(all_sizes):
            example = " and ".join(map(shown, alike[0]))
            log.warning("Labels such as %s differ only in case or form, yet are separate classes.", example)

    return check


def prepare(source: Source, settings: Settings, runner: Runner) -> Source | Dataset:
    """The work that does not depend on which rows are trained on."""
    if settings.kind == "numbers":
        return source
    from mrclassify.jobs.tokenize_job import TokenizeJob

    return runner.run(TokenizeJob, source, settings)


def fit(
    data: Source | Dataset, source: Source, settings: Settings, runner: Runner, check: LabelCheck
) -> Trained:
    """Train on prepared data. Each method's modules load only when it is used."""
    if settings.kind == "numbers":
        from mrclassify.pipelines.grid_training import fit_grid

        return Trained(*fit_grid(data, source.attributes, settings, runner, check))
    from mrclassify.pipelines.text_training import fit_text

    return Trained(*fit_text(data, settings, runner, check))
