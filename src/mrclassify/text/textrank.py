"""TextRank: each document's most central words.

Words that stand within a window of 5 are linked, once for each time they do, and
score(a) = 0.15 + 0.85 * sum over a's links (a, b) of score(b) / links of b.
"""

import numpy as np

from mrclassify.arrays import Bools, Bytes, Float64s, Int32s, Int64s, offsets_of
from mrclassify.kernels import kernel
from mrclassify.text.characters import KIND, RARE_HAN, describe
from mrclassify.text.counting import distinct_words
from mrclassify.text.utf8 import decode, span, u64
from mrclassify.text.words import Words

WINDOW = 5
DAMPING = 0.85
ROUNDS = 30


def best_words(words: Words, table: Int32s, keep: int) -> Words:
    """Reduce each document that has Han words to its ``keep`` best words, the earlier on a tie."""
    word_ids, ranked = distinct_words(words, table)[1], np.zeros(len(words.offsets) - 1, np.bool_)
    _find_han(*words, table, ranked)
    nodes, node_counts = np.empty(len(word_ids), np.int64), np.zeros(len(ranked), np.int64)
    scores, links, shares = np.ones((3, len(word_ids)))
    repeats, near = np.empty((2, len(word_ids) + 2 * WINDOW))
    latest = np.full(word_ids.max(initial=0) + 1, -1, np.int64)
    graph = (nodes, node_counts, scores, links, shares)
    _score(word_ids, words.offsets, ranked, keep, latest, *graph, repeats, near)
    starts, rows = offsets_of(node_counts), np.repeat(np.arange(len(ranked)), node_counts)
    order = np.lexsort((-scores[: starts[-1]].round(9), rows))  # rounded, so that equals tie
    wanted = np.empty(len(order), np.bool_)
    wanted[order] = np.arange(len(order)) - starts[rows] < keep
    return words.keep((wanted | ~ranked[rows])[nodes])


@kernel
def _find_han(text: Bytes, edges: Int32s, offsets: Int64s, table: Int32s, has_han: Bools) -> None:
    for row in range(len(has_han)):
        for word in range(offsets[row], offsets[row + 1]):
            if describe(table, decode(text, span(edges, word)[0])[0]) & KIND >= RARE_HAN:
                has_han[row] = True
                break


@kernel
def _score(
    word_ids: Int32s,
    offsets: Int64s,
    ranked: Bools,
    keep: int,
    latest: Int64s,
    nodes: Int64s,
    node_counts: Int64s,
    scores: Float64s,
    links: Float64s,
    shares: Float64s,
    repeats: Float64s,  # by place in the document: how often its word stands in its own window
    near: Float64s,  # by place, with a window of zeros at each end: its word's share
) -> None:
    """Give each document's distinct words consecutive node numbers, and score them."""
    last_node = 0
    for row in range(len(ranked)):
        first, last, first_node = offsets[row], offsets[row + 1], last_node
        for word in range(first, last):
            if latest[word_ids[word]] < first_node:
                latest[word_ids[word]], links[last_node] = last_node, 0
                last_node += 1
            nodes[word] = latest[word_ids[word]]
        node_counts[row] = last_node - first_node
        if not ranked[row] or node_counts[row] <= keep:
            continue
        for word in range(first, last):
            alike = 0
            start, stop = max(first, word - WINDOW + 1), min(word + WINDOW, last)
            for other in range(start, stop):
                alike += nodes[u64(other)] == nodes[word]
            links[nodes[word]] += stop - start - alike
            repeats[word - first] = alike
        # A word receives the shares of its whole window, less those of its own node.
        count = last - first
        for place in range(WINDOW - 1):
            near[place] = near[count + WINDOW - 1 + place] = 0
        for _ in range(ROUNDS):
            for node in range(u64(first_node), u64(last_node)):
                shares[node], scores[node] = DAMPING * scores[node] / links[node], 1 - DAMPING
            for place in range(count):
                near[place + WINDOW - 1] = shares[u64(nodes[u64(first + place)])]
            for place in range(count):
                received = -repeats[place] * near[place + WINDOW - 1]
                for other in range(2 * WINDOW - 1):
                    received += near[place + other]
                scores[u64(nodes[u64(first + place)])] += received
