"""NB-SVM: one-versus-rest squared-hinge SVMs on vectors scaled by naive Bayes log-count ratios.

For a class, p and q are a term's shares of the sums inside and outside it (plus 0.1 each), and
r^2 = |ln(p/q)|, scaled to a mean of 1 over all term occurrences. The SVM on x*r is fitted by dual coordinate
descent, keeping w*r in place of w, which leaves a plain linear model on x.
"""

import math
from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Float32s, Float64s, Int32s, Int64s
from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.intrinsics import WIDTH, load, multiply, multiply_add, prefetch, spread, store
from mrclassify.kernels import kernel
from mrclassify.stats.hashes import SVM_ORDER, remix
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors

RATIO_SMOOTHING = 0.1
SHARD_ENTRIES = 2**24  # of 8 bytes
MAX_SHARDS = 32
_ENTRIES_PER_ROW = 16  # what a row's duals and bookkeeping weigh


class SvmPlan(NamedTuple):
    shards: int
    shard_entries: int  # on average, at most
    sampled_share: float
    passes: int

    @staticmethod
    def of(vocabulary: TermStatistics, shards: int | None) -> "SvmPlan":
        """From the data's size alone, so that every runner fits the same model."""
        size = int(vocabulary.document_frequencies.sum()) + _ENTRIES_PER_ROW * vocabulary.documents
        shards = shards or min(math.ceil(size / SHARD_ENTRIES), MAX_SHARDS)
        share = min(max(shards, MAX_SHARDS) * SHARD_ENTRIES / size, 1.0)
        # Passes over little data cost nothing, and little data needs more of them.
        return SvmPlan(shards, int(size * share / shards), share, passes=min(max(2**23 // size, 5), 40))


def class_groups(classes: int) -> list[range]:
    """Classes are fitted independently, as many at once as there are lanes."""
    return [range(start, min(start + WIDTH, classes)) for start in range(0, classes, WIDTH)]


def squared_ratios(table: ClassTable, classes: range) -> Float32s:
    """r^2, terms by lanes. It is never quite 0, so that weights can be divided by it."""
    vocabulary = table.vocabulary
    smoothing = RATIO_SMOOTHING * len(vocabulary)
    inside_totals = np.zeros(WIDTH)
    inside_totals[: len(classes)] = table.class_totals[classes.start : classes.stop]
    normalisers = (table.class_totals.sum() - inside_totals + smoothing) / (inside_totals + smoothing)
    ratios = np.empty((len(vocabulary), WIDTH), np.float32)
    entries = (vocabulary.offsets, vocabulary.class_ids, table.entry_sums, table.unit)
    _odds(*entries, table.term_totals, classes.start, normalisers, ratios)
    np.log(ratios, out=ratios)
    _scale_to_mean(ratios, table.term_totals, np.zeros(WIDTH))
    return ratios


class GroupFit:
    """The SVMs of one group of classes. Weights carry on from shard to shard; duals belong to a shard."""

    def __init__(self, table: ClassTable, classes: range, cost: float) -> None:
        self._classes = classes
        # A term's weights and r^2 share one 64-byte cache line.
        size = len(table.vocabulary) * 2 * WIDTH
        buffer = np.zeros(size + 2 * WIDTH, np.float32)
        self._lines = buffer[-buffer.ctypes.data % 64 // 4 :][:size].reshape(-1, 2 * WIDTH)
        self.use_ratios(table)
        self._bias = np.zeros(WIDTH, np.float32)
        sizes = table.vocabulary.class_documents
        self._cost = cost
        self._own_costs = cost * np.sqrt(sizes.max() / sizes[classes.start : classes.stop])

    @property
    def weights(self) -> Float32s:
        return self._lines[:, : len(self._classes)]

    @property
    def bias(self) -> Float64s:
        return self._bias[: len(self._classes)].astype(np.float64)

    def use_ratios(self, table: ClassTable) -> None:
        """Take r from these sums. The weights follow, so the duals stay valid."""
        _set_ratios(squared_ratios(table, self._classes), self._lines)

    def descend(self, vectors: Vectors, rows: Int64s, state: Float32s, passes: range) -> None:
        """Visit ``rows`` once for each pass, in an order drawn from their content and the pass's number."""
        state[:, WIDTH:] = 0  # r may have changed
        matrix = (vectors.offsets, vectors.term_ids, vectors.weights, vectors.class_ids, vectors.copies)
        costs = (self._classes.start, self._own_costs, self._cost)
        for number in passes:
            hashes = vectors.fingerprints[rows] + vectors.class_ids[rows].astype(np.uint64)
            order = rows[np.argsort(remix(hashes, SVM_ORDER + number))]
            _descend(*matrix, order, *costs, state, self._lines, self._bias, np.zeros(WIDTH, np.float32))

    def scores(self, vectors: Vectors) -> Float64s:
        scores = np.empty((len(vectors), WIDTH), np.float32)
        _scores(vectors.offsets, vectors.term_ids, vectors.weights, self._lines, scores)
        return scores[:, : len(self._classes)] + self.bias


def new_state(rows: int) -> Float32s:
    """For each row: its duals, then its squared lengths (0 until first needed)."""
    return np.zeros((rows, 2 * WIDTH), np.float32)


@kernel
def _odds(
    offsets: Int64s,
    class_ids: Int32s,
    sums: Int64s,
    unit: float,
    totals: Float64s,
    first_class: int,
    normalisers: Float64s,
    odds: Float32s,
) -> None:
    for term in range(len(odds)):
        absent = RATIO_SMOOTHING / (totals[term] + RATIO_SMOOTHING)
        for lane in range(WIDTH):
            odds[term, lane] = absent * normalisers[lane]
        for entry in range(np.uint64(offsets[term]), np.uint64(offsets[term + 1])):
            lane, inside = class_ids[entry] - first_class, sums[entry] / unit
            if 0 <= lane < WIDTH:
                outside = totals[term] - inside
                odds[term, lane] = (
                    (inside + RATIO_SMOOTHING) / (outside + RATIO_SMOOTHING) * normalisers[lane]
                )


@kernel
def _scale_to_mean(ratios: Float32s, totals: Float64s, scales: Float64s) -> None:
    total = 0.0
    for term in range(len(ratios)):
        total += totals[term]
        for lane in range(WIDTH):
            ratios[term, lane] = abs(ratios[term, lane]) + np.float32(1e-6)
            scales[lane] += totals[term] * ratios[term, lane]
    for lane in range(WIDTH):
        scales[lane] = total / scales[lane] if total else 1.0
    for term in range(len(ratios)):
        for lane in range(WIDTH):
            ratios[term, lane] *= scales[lane]


@kernel
def _set_ratios(ratios: Float32s, lines: Float32s) -> None:
    for term in range(len(lines)):
        for lane in range(WIDTH):
            if lines[term, WIDTH + lane]:
                lines[term, lane] *= ratios[term, lane] / lines[term, WIDTH + lane]
            lines[term, WIDTH + lane] = ratios[term, lane]


@kernel
def _scores(offsets: Int64s, term_ids: Int32s, values: Float32s, lines: Float32s, scores: Float32s) -> None:
    for row in range(len(scores)):
        total = spread(0.0)
        for entry in range(offsets[row], offsets[row + 1]):
            total = multiply_add(total, spread(values[entry]), load(lines, term_ids[entry] * 2 * WIDTH))
        store(scores, row * WIDTH, total)


@kernel
def _descend(
    offsets: Int64s,
    term_ids: Int32s,
    values: Float32s,
    class_ids: Int32s,
    copies: Int64s,
    order: Int64s,
    first_class: int,
    own_costs: Float64s,
    cost: float,
    state: Float32s,
    lines: Float32s,
    bias: Float32s,
    scratch: Float32s,
) -> None:
    last = len(order) - 1
    for turn, row in enumerate(order):
        # Rows come in random order and terms are scattered, so the time goes in waiting for memory.
        # Ask ahead: for the entries of the row after next, and for the lines of the next row's terms.
        later, following = order[min(turn + 2, last)], order[min(turn + 1, last)]
        prefetch(offsets, order[min(turn + 4, last)])
        prefetch(state, later * 2 * WIDTH)
        for place in range(offsets[later], offsets[later + 1], 16):
            prefetch(term_ids, place)
            prefetch(values, place)
        ahead, ahead_stop = np.uint64(offsets[following]), np.uint64(offsets[following + 1])

        start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        total = load(bias, 0)
        for entry in range(start, stop):
            if ahead < ahead_stop:
                prefetch(lines, term_ids[ahead] * 2 * WIDTH)
                ahead += np.uint64(1)
            total = multiply_add(total, spread(values[entry]), load(lines, term_ids[entry] * 2 * WIDTH))
        store(scratch, 0, total)
        if state[row, WIDTH] == 0:
            total = spread(1.0)  # the bias is the weight of a feature that is always 1
            for entry in range(start, stop):
                square = spread(values[entry] * values[entry])
                total = multiply_add(total, square, load(lines, term_ids[entry] * 2 * WIDTH + WIDTH))
            store(state, row * 2 * WIDTH + WIDTH, total)

        moved = False
        for lane in range(WIDTH):
            step = 0.0
            if lane < len(own_costs):
                own = class_ids[row] == first_class + lane
                sign, ridge = 1.0 if own else -1.0, 0.5 / (copies[row] * (own_costs[lane] if own else cost))
                dual = state[row, lane]
                gradient = sign * scratch[lane] - 1 + ridge * dual
                state[row, lane] = max(dual - gradient / (state[row, WIDTH + lane] + ridge), 0.0)
                step = sign * (state[row, lane] - dual)
            scratch[lane] = step
            bias[lane] += step
            moved |= step != 0
        if moved:
            steps = load(scratch, 0)
            for entry in range(start, stop):
                line = term_ids[entry] * 2 * WIDTH
                change = multiply(steps, spread(values[entry]))
                store(lines, line, multiply_add(load(lines, line), change, load(lines, line + WIDTH)))
