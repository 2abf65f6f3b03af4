"""Which terms stay. Equal scores go to the term with the lower key, whatever the order of the input."""

from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.formulas.selectors import SELECTORS, Selector, TermTable, chi_square, dfrf
from mrclassify.settings.text import VocabularySettings
from mrclassify.stats.hashes import run_starts
from mrclassify.stats.term_statistics import TermStatistics

MAX_CELLS = 2**26  # of terms by classes in a model


class Ranking(NamedTuple):
    """The best terms, by column and then from best to worst. A column is a class, or all classes."""

    columns: Int64s
    term_ids: Int64s
    scores: Float64s

    def ranks(self) -> Int64s:
        starts = run_starts(self.columns)
        return np.arange(len(self.columns)) - np.repeat(starts, np.diff(starts, append=len(self.columns)))

    def first_turns(self) -> "Ranking":
        """Each term once, in the order in which the columns pick them when they take turns."""
        in_turn = self.take(np.lexsort((self.term_ids, -self.scores, self.ranks())))
        return in_turn.take(np.sort(np.unique(in_turn.term_ids, return_index=True)[1]))

    def take(self, indices: np.ndarray) -> "Ranking":
        return Ranking(self.columns[indices], self.term_ids[indices], self.scores[indices])


def rank_terms(statistics: TermStatistics, selector: Selector, depth: int) -> Ranking:
    """Holds a few times ``depth`` candidates a column, never the whole table."""
    floors = np.full(len(statistics.classes) if selector.per_class else 1, selector.floor)
    pending = [Ranking(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    held = 0
    for term_ids in statistics.slabs():
        scores = selector.score(TermTable.of(statistics, term_ids))
        # Terms come in order of key, so a later one must beat the last that is kept, not merely tie it.
        rows, columns = np.nonzero(scores > floors)
        pending.append(Ranking(columns, term_ids[rows], scores[rows, columns]))
        held += len(rows)
        if held > 2 * depth * len(floors):
            best = _best(pending, depth)
            last = best.take(best.ranks() == depth - 1)
            floors[last.columns] = last.scores
            pending, held = [best], len(best.columns)
    return _best(pending, depth)


def ranking_for(statistics: TermStatistics, settings: VocabularySettings) -> Ranking:
    selector = SELECTORS[settings.select]
    if settings.min_score is not None:
        selector = selector._replace(floor=max(selector.floor, settings.min_score))
    depth = settings.total_features or settings.features * (
        1 if selector.per_class else len(statistics.classes)
    )
    return rank_terms(statistics, selector, min(depth, term_limit(statistics, settings)))


def candidates(statistics: TermStatistics, settings: VocabularySettings) -> TermStatistics:
    """Of a part of the vocabulary, the terms that might be selected from the whole."""
    return statistics.keep(np.unique(ranking_for(statistics, settings).term_ids))


def select(statistics: TermStatistics, settings: VocabularySettings) -> TermStatistics:
    """The union of each class's best terms. Under an overall limit the classes take turns, best first."""
    in_turn = ranking_for(statistics, settings).first_turns().term_ids
    limit = min(settings.total_features or MAX_CELLS, term_limit(statistics, settings))
    return statistics.keep(np.sort(in_turn[:limit]))


def drop_noise(
    statistics: TermStatistics, settings: VocabularySettings, dfrf_thresholds: Float64s | None = None
) -> TermStatistics:
    """Apply the frequency limits; then keep terms whose DFRF passes any class's threshold, if given."""
    if settings.min_df > 1 or settings.max_df < 1:
        frequencies = statistics.document_frequencies
        within = (frequencies >= settings.min_df) & (frequencies / statistics.documents <= settings.max_df)
        statistics = statistics.keep(np.flatnonzero(within))
    if dfrf_thresholds is None or not len(statistics):
        return statistics
    passed = [
        (dfrf(TermTable.of(statistics, slab)) > dfrf_thresholds).any(axis=1) for slab in statistics.slabs()
    ]
    return statistics.keep(np.flatnonzero(np.concatenate(passed)))


def cap_shard(shard: TermStatistics, settings: VocabularySettings) -> TermStatistics:
    """Shards are fair samples of the terms, so each fills an equal part of the cap, by chi-square."""
    quota = max(term_limit(shard, settings) // settings.term_shards, 1)
    if len(shard) <= quota:
        return shard
    frequencies = shard.document_frequencies[shard.terms_of_entries()].astype(np.float64)
    class_sizes = shard.class_documents[shard.class_ids].astype(np.float64)
    scores = chi_square(shard.document_counts.astype(np.float64), frequencies, class_sizes, shard.documents)
    best_scores = np.maximum.reduceat(scores, shard.offsets[:-1])
    return shard.keep(np.sort(np.argsort(-best_scores, kind="stable")[:quota]))


def reduce_vocabulary(statistics: TermStatistics, settings: VocabularySettings) -> TermStatistics:
    """What the selection jobs do, in one process: for statistics that are under the cap already."""
    filtered = drop_noise(statistics, settings)
    return filtered if settings.select == "none" else select(filtered, settings)


def term_limit(statistics: TermStatistics, settings: VocabularySettings) -> int:
    return min(settings.max_terms, MAX_CELLS // len(statistics.classes))


def _best(parts: list[Ranking], depth: int) -> Ranking:
    joined = Ranking(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    # Stable, and within a column the parts already list equal scores in order of key.
    ordered = joined.take(np.lexsort((-joined.scores, joined.columns)))
    return ordered.take(ordered.ranks() < depth)
