"""Shards of term statistics in; the vocabulary out."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrclassify.arrays import Float64s
from mrclassify.formulas import selection
from mrclassify.formulas.dfrf_thresholds import DfrfScores
from mrclassify.reducers.merging import merge_all, merge_by_key
from mrclassify.settings.text import VocabularySettings
from mrclassify.stats.term_statistics import TermStatistics

Groups = Iterable[tuple[str, Iterable[Any]]]
Pairs = Iterator[tuple[str, Any]]

_RANKED_AT_ONCE = 1 << 19


def keep_all(groups: Groups, settings: VocabularySettings, dfrf_thresholds: Float64s | None) -> Pairs:
    """Holds one shard."""
    for key, value in _denoised(groups, settings, dfrf_thresholds):
        yield key, selection.cap_shard(value, settings) if isinstance(value, TermStatistics) else value


def keep_candidates(groups: Groups, settings: VocabularySettings, dfrf_thresholds: Float64s | None) -> Pairs:
    """Holds a few shards."""
    return _prune(_denoised(groups, settings, dfrf_thresholds), settings, final=False)


def keep_best(groups: Groups, settings: VocabularySettings) -> Pairs:
    """Holds the best candidates so far and a bounded batch of new ones."""
    return _prune(((key, value) for key, values in groups for value in values), settings, final=True)


def score_dfrf(groups: Groups, settings: VocabularySettings) -> Pairs:
    shards = (value for _, value in _denoised(groups, settings, None) if isinstance(value, TermStatistics))
    scores = list(map(DfrfScores.of, shards))
    if scores:
        yield "dfrf", merge_all(scores)


def _denoised(groups: Groups, settings: VocabularySettings, dfrf_thresholds: Float64s | None) -> Pairs:
    for key, value in merge_by_key(groups):
        is_shard = isinstance(value, TermStatistics)
        yield key, selection.drop_noise(value, settings, dfrf_thresholds) if is_shard else value


def _prune(pairs: Pairs, settings: VocabularySettings, final: bool) -> Pairs:
    held: list[TermStatistics] = []
    for key, value in pairs:
        if not isinstance(value, TermStatistics):
            yield key, value
            continue
        if sum(map(len, held[1:])) > _RANKED_AT_ONCE:
            held = [selection.candidates(TermStatistics.join(held), settings)]
        held.append(value)
    if held:
        keep = selection.select if final else selection.candidates
        yield "vocabulary", keep(TermStatistics.join(held), settings)
