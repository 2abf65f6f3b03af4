"""Exact cosine nearest neighbours of unit-length vectors, and their vote.

Shards are searched in order and hold rows in order of fingerprint, so of equally similar rows the
one with the lower fingerprint wins, however the rows were sharded. A row of similarity 0 is no neighbour.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Hashes, Int32s, Int64s, offsets_of
from mrclassify.kernels import kernel
from mrclassify.stats.vectors import Vectors

SHARD_ENTRIES = 1 << 20
_DENSE_SHARE = 1 / 8  # past this share of the rows, adding a whole column beats following a list


class ShardIndex(NamedTuple):
    """A shard by term: a dense column for each common term, a list of rows for each of the others."""

    dense_places: Int32s  # each term's column, or -1
    dense: Float32s
    offsets: Int64s
    rows: Int32s
    weights: Float32s
    class_ids: Int32s
    fingerprints: Hashes

    @staticmethod
    def of(shard: Vectors, terms: int) -> "ShardIndex":
        frequencies = np.bincount(shard.term_ids, minlength=terms)
        common = frequencies > _DENSE_SHARE * len(shard)
        dense_places = np.where(common, np.cumsum(common) - 1, -1).astype(np.int32)
        dense = np.zeros((int(common.sum()), len(shard)), np.float32)
        offsets = offsets_of(np.where(common, 0, frequencies))
        rows, weights = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
        _invert(
            shard.offsets, shard.term_ids, shard.weights, dense_places, dense, offsets.copy(), rows, weights
        )
        return ShardIndex(dense_places, dense, offsets, rows, weights, shard.class_ids, shard.fingerprints)


class Neighbours(NamedTuple):
    """Queries by rank, the nearest first. Unfilled ranks have similarity 0."""

    similarities: Float32s
    class_ids: Int32s
    places: Int64s  # the row's number among all stored rows


def nearest(
    queries: Vectors, shards: Iterable[ShardIndex], count: int, leave_out: bool = False
) -> Neighbours:
    """Holds one shard at a time. With ``leave_out``, rows identical to a query are not its neighbours."""
    shape = (len(queries), count)
    found = Neighbours(np.zeros(shape, np.float32), np.zeros(shape, np.int32), np.zeros(shape, np.int64))
    first_place = 0
    for shard in shards:
        similarities = np.zeros(len(shard.class_ids), np.float32)
        matrix: tuple[Any, ...] = (
            queries.offsets,
            queries.term_ids,
            queries.weights,
            queries.fingerprints,
            leave_out,
        )
        state = (first_place, similarities, *found)
        _search(*matrix + shard + state)
        first_place += len(similarities)
    return found


def ballots(neighbours: Neighbours, vote: str) -> Float64s:
    """Each neighbour's share of the vote. Nearer ones weigh a hair more, so a tie goes to the nearest."""
    similarities = neighbours.similarities.astype(np.float64)
    weights = similarities if vote == "similarity" else (similarities > 0).astype(np.float64)
    weights = weights * (1 + 1e-6 * 0.5 ** np.arange(weights.shape[1]))
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def vote_shares(neighbours: Neighbours, vote: str, classes: int) -> Float64s:
    queries = len(neighbours.class_ids)
    cells = np.arange(queries)[:, None] * classes + neighbours.class_ids
    shares = np.bincount(cells.ravel(), ballots(neighbours, vote).ravel(), queries * classes)
    return shares.reshape(queries, classes).astype(np.float64)


@kernel
def _invert(
    offsets: Int64s,
    term_ids: Int32s,
    values: Float32s,
    dense_places: Int32s,
    dense: Float32s,
    cursors: Int64s,
    rows: Int32s,
    weights: Float32s,
) -> None:
    for row in range(len(offsets) - 1):
        for entry in range(offsets[row], offsets[row + 1]):
            term = term_ids[entry]
            if dense_places[term] >= 0:
                dense[dense_places[term], row] = values[entry]
            else:
                rows[cursors[term]], weights[cursors[term]] = row, values[entry]
                cursors[term] += 1


@kernel
def _search(
    query_offsets: Int64s,
    query_terms: Int32s,
    query_weights: Float32s,
    query_fingerprints: Hashes,
    leave_out: bool,
    dense_places: Int32s,
    dense: Float32s,
    offsets: Int64s,
    rows: Int32s,
    weights: Float32s,
    class_ids: Int32s,
    fingerprints: Hashes,
    first_place: int,
    similarities: Float32s,
    best: Float32s,
    best_classes: Int32s,
    best_places: Int64s,
) -> None:
    last = best.shape[1] - 1
    for query in range(len(best)):
        # Both paths add in the query's order of terms, so a similarity is the same in any shard.
        for entry in range(query_offsets[query], query_offsets[query + 1]):
            term, weight = query_terms[entry], query_weights[entry]
            if dense_places[term] >= 0:
                column = np.uint32(dense_places[term])
                for row in range(len(similarities)):
                    similarities[row] += weight * dense[column, row]
            for index in range(np.uint64(offsets[term]), np.uint64(offsets[term + 1])):
                similarities[np.uint32(rows[index])] += weight * weights[index]
        floor = best[query, last]
        for row in range(len(similarities)):
            similarity = similarities[row]
            similarities[row] = 0
            if similarity > floor and not (leave_out and fingerprints[row] == query_fingerprints[query]):
                rank = last
                while rank > 0 and best[query, rank - 1] < similarity:
                    best[query, rank] = best[query, rank - 1]
                    best_classes[query, rank] = best_classes[query, rank - 1]
                    best_places[query, rank] = best_places[query, rank - 1]
                    rank -= 1
                best[query, rank], best_classes[query, rank] = similarity, class_ids[row]
                best_places[query, rank] = first_place + row
                floor = best[query, last]
