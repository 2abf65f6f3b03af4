"""Cutting runs of Han characters into the words that jieba gives.

The likeliest path through the lattice of dictionary words comes first. Where it leaves a row of single
characters, a hidden Markov model looks for unknown words. The sums are taken in jieba's order and ties
broken its way, so the two agree exactly. A character's label is its code point less FIRST_HAN.
"""

import numpy as np

from mrclassify.arrays import Float64s, Int32s
from mrclassify.intrinsics import choose
from mrclassify.kernels import subkernel
from mrclassify.text.characters import FIRST_HAN, LAST_HAN
from mrclassify.text.trie import ROOT, VALUE, child, prefetch_child
from mrclassify.text.utf8 import i64, u64

GAP = LAST_HAN - FIRST_HAN + 1  # the label that ends a run
ALPHABET = GAP + 1
SHORT = 4  # characters, for each of which the kernels below have a line: few words are longer

# A trie value is a place in the list of frequencies, which starts with these.
NO_WORD, REMOVED, ONCE = range(3)

# A character begins, ends, is in the middle of, or singly makes a word. START comes before the first.
STATES = "BEMS"
B, E, M, S, START = range(5)

_UNREACHED = -1e300

Model = tuple[Int32s, Float64s, Float64s, Float64s]  # a lexicon's trie, weights, transitions and emissions
Scratch = tuple[Int32s, Int32s, Float64s]


def new_scratch(labels: int) -> Scratch:
    return np.empty((labels, SHORT + 1), np.int32), np.empty(labels, np.int32), np.empty(labels + 1)


@subkernel
def segment(labels: Int32s, length: int, model: Model, scratch: Scratch, steps: Int32s) -> None:
    """Cut ``labels[:length]``: ``steps[i]`` becomes the length of the word that starts at ``i``.

    The labels are any number of runs, each followed by GAP, whose step is 0.
    """
    trie, weights, transitions, emissions = model
    lattice, walks, scores = scratch
    _find_short_words(labels, length, trie, lattice, walks)
    _best_path(labels, length, trie, weights, lattice, scores, steps)
    start = i64(0)
    while start < length:
        step = steps[u64(start)]
        end = start + step + (step == 0)
        if (step == 1) & (steps[u64(end)] == 1):
            while steps[u64(end)] == 1:
                end += 1
            if _look_up(labels, start, end, trie) < ONCE:
                _unknown_words(labels, start, end, trie, transitions, emissions, steps)
        start = end


@subkernel
def _find_short_words(labels: Int32s, length: int, trie: Int32s, lattice: Int32s, walks: Int32s) -> None:
    """Note the trie's value for the 1 to SHORT characters from each position, and the node they reach.

    All walks take their next step together. One at a time, each step would wait for memory and then
    mispredict whether there is another.
    """
    labels[length] = GAP
    for start in range(length):
        one = walks[start] = child(trie, i64(ROOT), labels[start])
        prefetch_child(trie, one, labels[start + 1])
    for start in range(length):
        one = i64(walks[start])
        two = u64(choose(one != ROOT, child(trie, one, labels[start + 1]), ROOT))
        lattice[start, 0], lattice[start, 1] = trie[u64(one), VALUE], trie[two, VALUE]
        lattice[start, 2] = lattice[start, 3] = NO_WORD
        lattice[start, SHORT], walks[start] = two, start
    alive = length
    for depth in range(2, SHORT):
        # A loop of its own: a store whose address awaits memory would hold up every load after it.
        walking, alive = alive, 0
        for walk in range(walking):
            start = walks[u64(alive)] = walks[walk]
            alive += lattice[u64(start), SHORT] != ROOT
        for walk in range(alive):
            at = u64(walks[walk])
            prefetch_child(trie, i64(lattice[at, SHORT]), labels[at + u64(depth)])
        for walk in range(alive):
            at = u64(walks[walk])
            node = child(trie, i64(lattice[at, SHORT]), labels[at + u64(depth)])
            lattice[at, depth], lattice[at, SHORT] = trie[u64(node), VALUE], node


@subkernel
def _best_path(
    labels: Int32s,
    length: int,
    trie: Int32s,
    weights: Float64s,
    lattice: Int32s,
    scores: Float64s,
    steps: Int32s,
) -> None:
    next1 = next2 = next3 = next4 = 0.0  # the scores of the best paths from the following positions
    start = length
    while start > 0:
        start -= 1
        at = u64(start)
        one, two = weights[u64(lattice[at, 0])] + next1, weights[u64(lattice[at, 1])] + next2
        three, four = weights[u64(lattice[at, 2])] + next3, weights[u64(lattice[at, 3])] + next4
        best = _larger(one, _larger(two, _larger(three, four)))
        step = choose(four == best, 4, choose(three == best, 3, 1 + (two == best)))
        node, end = i64(lattice[at, SHORT]), start + SHORT
        while node != ROOT:
            node = child(trie, node, labels[u64(end)])
            end += 1
            score = weights[u64(trie[u64(node), VALUE])] + scores[u64(end)]
            if score >= best:
                best, step = score, end - start
        if best < _UNREACHED:
            best, step = (0.0, 0) if labels[at] == GAP else (weights[ONCE] + next1, 1)
        scores[at], steps[at] = best, step
        next1, next2, next3, next4 = best, next1, next2, next3


@subkernel
def _larger(first: float, second: float) -> float:
    return first if first > second else second


@subkernel
def _look_up(labels: Int32s, start: int, end: int, trie: Int32s) -> int:
    node = child(trie, i64(ROOT), labels[u64(start)])
    while node != ROOT and start + 1 < end:
        start += 1
        node = child(trie, node, labels[u64(start)])
    return trie[u64(node), VALUE]


@subkernel
def _unknown_words(
    labels: Int32s, start: int, end: int, trie: Int32s, moves: Float64s, emissions: Float64s, steps: Int32s
) -> None:
    """Viterbi. A state follows one of two others, so a bit each in ``steps`` remembers the way back."""
    label = u64(labels[start])
    b, e = moves[START, B] + emissions[label, B], moves[START, E] + emissions[label, E]
    m, s = moves[START, M] + emissions[label, M], moves[START, S] + emissions[label, S]
    position = start + 1
    while position < end:
        label = u64(labels[u64(position)])
        next_b, turn_b = _better(e + moves[E, B], s + moves[S, B], emissions[label, B])
        next_e, turn_e = _better(b + moves[B, E], m + moves[M, E], emissions[label, E])
        m, turn_m = _better(b + moves[B, M], m + moves[M, M], emissions[label, M])
        s, turn_s = _better(e + moves[E, S], s + moves[S, S], emissions[label, S])
        b, e = next_b, next_e
        steps[u64(position)] = turn_b << B | turn_e << E | turn_m << M | turn_s << S
        position += 1
    state = S if s >= e else E
    while position > start:
        position -= 1
        turn = (steps[u64(position)] >> state) & 1
        steps[u64(position)] = 1
        if (1 << state) & (1 << B | 1 << S) or position == start:
            if end > position + 1 and _look_up(labels, position, end, trie) != REMOVED:
                steps[u64(position)] = end - position
            state, end = S if turn else E, position
        else:
            state = M if turn else B


@subkernel
def _better(first: float, second: float, emission: float) -> tuple[float, int]:
    first, second = first + emission, second + emission
    return (second, 1) if second >= first else (first, 0)
