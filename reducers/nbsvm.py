"""Shards of weighted documents in; the NB-SVM's weights out."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from mrclassify.arrays import Float32s, Float64s
from mrclassify.formulas.calibration import HeldBackScores
from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.formulas.nbsvm import GroupFit, SvmPlan, class_groups, new_state
from mrclassify.records import record
from mrclassify.spool import Spool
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
    pieces: Iterable[tuple[int, Vectors]],
    table: ClassTable,
    plan: SvmPlan,
    cost: float,
    held_share: float,
    threads: int,
) -> Iterator[tuple[str, Any]]:
    """Holds the weights and one shard. The last shard scores its held-back rows, then learns them too."""
    groups = class_groups(len(table.vocabulary.classes))
    # Three groups on two cores finish sooner sharing them than taking turns.
    with ThreadPoolExecutor(len(groups) if len(groups) < 2 * threads else threads) as pool:
        starting = pool.map(lambda group: GroupFit(table, group, cost), groups)
        shards = _in_order(pieces, plan.shards)
        vectors = next(shards)
        fits = list(starting)
        for _ in range(plan.shards - 1):
            _fit_shard(vectors, fits, table, plan.passes, 0.0, pool.map)
            del vectors
            vectors = next(shards)
        yield "held-back", _fit_shard(vectors, fits, table, plan.passes, held_share, pool.map)
    del vectors

    bias = np.concatenate([fit.bias for fit in fits])
    step = max(_PIECE_CELLS // len(bias), 1)
    for start in range(0, len(table.vocabulary), step):
        yield (
            "weights",
            WeightPiece(start, np.hstack([fit.weights[start : start + step] for fit in fits]), bias),
        )


def _in_order(pieces: Iterable[tuple[int, Vectors]], shards: int) -> Iterator[Vectors]:
    """Values reach a reducer in any order, so all shards but the first wait on disk for their turn."""
    waiting = Spool(memory_bytes=0)

    def first_shard() -> Iterator[Vectors]:
        for number, vectors in pieces:
            if number:
                waiting.add(str(number), vectors)
            else:
                yield vectors

    yield Vectors.concatenate(first_shard())
    for number in range(1, shards):
        yield Vectors.concatenate(waiting.values(str(number)))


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
