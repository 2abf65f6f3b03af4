"""Cutting a run of Han characters into the words that jieba gives.

The likeliest path through the lattice of dictionary words comes first. Where it leaves a row of single
characters, a hidden Markov model looks for unknown words. The sums are taken in jieba's order and ties
broken its way, so the two agree exactly. A character's label is its code point less FIRST_HAN.
"""

from mrclassify.arrays import Float64s, Int32s
from mrclassify.kernels import subkernel
from mrclassify.text.characters import FIRST_HAN, LAST_HAN
from mrclassify.text.trie import ROOT, VALUE, child
from mrclassify.text.utf8 import i64, u64

ALPHABET = LAST_HAN - FIRST_HAN + 1

# A trie value is a place in the list of frequencies, which starts with these.
NO_WORD, REMOVED, ONCE = range(3)

# A character begins, ends, is in the middle of, or singly makes a word. START comes before the first.
STATES = "BEMS"
B, E, M, S, START = range(5)

_UNREACHED = -1e300


@subkernel
def segment(
    labels: Int32s,
    length: int,
    trie: Int32s,
    weights: Float64s,
    transitions: Float64s,
    emissions: Float64s,
    scores: Float64s,
    steps: Int32s,
) -> None:
    """Cut ``labels[:length]``: ``steps[i]`` becomes the length of the word that starts at ``i``."""
    _best_path(labels, length, trie, weights, scores, steps)
    start = i64(0)
    while start < length:
        end = start + steps[u64(start)]
        if end == start + 1:
            while end < length and steps[u64(end)] == 1:
                end += 1
            if end > start + 1 and _look_up(labels, start, end, trie) < ONCE:
                _unknown_words(labels, start, end, trie, transitions, emissions, steps)
        start = end


@subkernel
def _best_path(
    labels: Int32s, length: int, trie: Int32s, weights: Float64s, scores: Float64s, steps: Int32s
) -> None:
    scores[length] = 0.0
    start = length
    while start > 0:
        start -= 1
        best, step, end = _UNREACHED, 1, start + 1
        node = child(trie, i64(ROOT), labels[u64(start)])
        while node != ROOT:
            score = weights[u64(trie[u64(node), VALUE])] + scores[u64(end)]
            step = end - start if score >= best else step
            best = score if score >= best else best
            node = child(trie, node, labels[u64(end)]) if end < length else ROOT
            end += 1
        scores[u64(start)] = best if best > _UNREACHED else weights[ONCE] + scores[u64(start + 1)]
        steps[u64(start)] = step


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
