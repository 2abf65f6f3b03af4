"""Shards of weighted documents in; the NB-SVM's weights out."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from mrclassify.arrays import Float32s, Float64s
from mrclassify.formulas.calibration import HeldBackScores
from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.formulas.nbsvm import GroupFit, SvmPlan, class_groups, new_state
from mrclassify.records import record
from mrclassify.spool import Ranked
from mrclassify.stats.hashes import is_held_back
from mrclassify.stats.vectors import Vectors, distinct_rows

_PIECE_CELLS = 1 << 19


@record
class WeightPiece:
    """The weights of some terms, from ``start``."""

    start: int
    weights: Float32s
    bias: Float64s


def fit_svm(
    pieces: Iterable[Ranked],
    table: ClassTable,
    plan: SvmPlan,
    cost: float,
    held_share: float,
    threads: int,
) -> Iterator[tuple[str, Any]]:
    """Takes pieces of shards, by shard, and holds the weights and one shard.

    The last shard scores its held-back rows, then learns them too.
    """
    groups = class_groups(len(table.vocabulary.classes))
    # Three groups on two cores finish sooner sharing them than taking turns.
    with ThreadPoolExecutor(len(groups) if len(groups) < 2 * threads else threads) as pool:
        starting = pool.map(lambda group: GroupFit(table, group, cost), groups)
        fits: list[GroupFit] = []
        for number, vectors in _shards(pieces, plan):
            fits += starting
            if number < plan.shards - 1:
                _fit_shard(vectors, fits, table, plan.passes, 0.0, pool.map)
            else:
                yield "held-back", _fit_shard(vectors, fits, table, plan.passes, held_share, pool.map)
            del vectors

    bias = np.concatenate([fit.bias for fit in fits])
    step = max(_PIECE_CELLS // len(bias), 1)
    for start in range(0, len(table.vocabulary), step):
        yield (
            "weights",
            WeightPiece(start, np.hstack([fit.weights[start : start + step] for fit in fits]), bias),
        )


def _shards(pieces: Iterable[Ranked], plan: SvmPlan) -> Iterator[tuple[int, Vectors]]:
    """Ends with the last shard, even if that has no rows."""
    ending = Ranked(plan.shards - 1, Vectors.concatenate([]))
    for number, ranked in itertools.groupby(itertools.chain(pieces, [ending]), lambda piece: piece.rank):
        yield number, Vectors.concatenate((piece.value for piece in ranked), room=2 * plan.shard_entries)


def _fit_shard(
    vectors: Vectors,
    fits: list[GroupFit],
    table: ClassTable,
    passes: int,
    held_share: float,
    parallel_map: Callable[..., Any],
) -> HeldBackScores:
    rows, copies = distinct_rows(vectors.fingerprints, vectors.class_ids, vectors.copies)
    vectors = dataclasses.replace(vectors, copies=vectors.copies.copy())
    vectors.copies[rows] = copies
    is_held = is_held_back(vectors.fingerprints[rows], held_share)
    held = vectors.take(rows[is_held])
    whole = table.including(held) if len(held) else table

    def fit_group(fit: GroupFit) -> Float64s:
        state = new_state(len(vectors))
        fit.descend(vectors, rows[~is_held], state, range(passes))
        scores = fit.scores(held)
        if len(held):
            fit.use_ratios(whole)
            fit.descend(vectors, rows, state, range(passes, passes + max(passes // 2, 2)))
        return scores

    return HeldBackScores(np.hstack(list(parallel_map(fit_group, fits))), held.class_ids, held.copies)
