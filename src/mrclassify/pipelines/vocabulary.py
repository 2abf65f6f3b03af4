"""From token blocks to the selected terms and their statistics."""

import dataclasses
import logging

from mrclassify.errors import InputError
from mrclassify.formulas.selection import term_limit
from mrclassify.inputs.label_checks import LabelCheck
from mrclassify.inputs.source import Source
from mrclassify.jobs.chi_square_job import ChiSquareJob
from mrclassify.jobs.dfrf_job import DfrfJob
from mrclassify.jobs.improved_chi_job import ImprovedChiJob
from mrclassify.jobs.information_gain_job import InformationGainJob
from mrclassify.jobs.vocabulary_job import VocabularyJob
from mrclassify.runners.base import Dataset, Runner
from mrclassify.settings.training import Settings
from mrclassify.stats.hashes import RowSample
from mrclassify.stats.term_statistics import TermStatistics

log = logging.getLogger(__name__)

SELECTION_JOBS = {
    "none": VocabularyJob,
    "chi": ChiSquareJob,
    "chi-f": ChiSquareJob,
    "improved-chi": ImprovedChiJob,
    "improved-chi-scaled": ImprovedChiJob,
    "ig": InformationGainJob,
}


def build_vocabulary(
    data: Source | Dataset, settings: Settings, runner: Runner, check: LabelCheck
) -> tuple[TermStatistics, RowSample]:
    """``check`` is given each class's size, and must refuse input with no rows."""
    noise = runner.collect(DfrfJob, data, settings) if settings.filters_noise else None
    output = runner.collect(SELECTION_JOBS[settings.select], data, settings, noise=noise or None)
    shards = [value for value in output if isinstance(value, TermStatistics)]
    check(shards[0].class_sizes() if shards else {})
    vocabulary = TermStatistics.join(shards)
    require_terms(vocabulary, settings)
    if (
        settings.select == "none"
        and vocabulary.dropped_terms
        and len(vocabulary) > 0.9 * term_limit(vocabulary, settings)
    ):
        log.info(
            "Kept the best %s of %s terms.",
            f"{len(vocabulary):,}",
            f"{len(vocabulary) + vocabulary.dropped_terms:,}",
        )
    return vocabulary, RowSample.merge([value for value in output if isinstance(value, RowSample)])


def count_all_terms(data: Source | Dataset, settings: Settings, runner: Runner) -> TermStatistics | None:
    """With no filter or selection, though still under the cap. None if there are no rows."""
    unfiltered = dataclasses.replace(settings, min_df=1, max_df=1.0, dfrf_keep=None, dfrf_theta=None)
    output = runner.collect(VocabularyJob, data, unfiltered)
    shards = [value for value in output if isinstance(value, TermStatistics)]
    return TermStatistics.join(shards) if shards else None


def require_terms(vocabulary: TermStatistics, settings: Settings) -> None:
    if len(vocabulary):
        return
    if not vocabulary.dropped_terms:
        raise InputError("No document has a word in it. Check --text-column and --stop-words.")
    limits = {
        f"--min-df {settings.min_df}": settings.min_df > 1,
        f"--max-df {settings.max_df}": settings.max_df < 1,
        f"--min-score {settings.min_score}": settings.min_score is not None,
        f"--select {settings.select}": settings.select != "none",
    }
    in_force = " and ".join(limit for limit, applies in limits.items() if applies)
    raise InputError(f"None of the {vocabulary.dropped_terms:,} terms is left after {in_force}. Loosen that.")
