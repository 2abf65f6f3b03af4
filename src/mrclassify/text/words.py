"""Folded texts as sequences of words."""

from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Bools, Bytes, Int32s, Int64s, offsets_of
from mrclassify.errors import InputError
from mrclassify.kernels import kernel, subkernel
from mrclassify.strings import Strings
from mrclassify.text.characters import FIRST_HAN, HAN, KIND, LETTER, RARE_HAN, UNSPACED, describe
from mrclassify.text.lexicon import Lexicon
from mrclassify.text.phrases import close_up, next_phrase
from mrclassify.text.segmenter import GAP, Model, Scratch, new_scratch, segment
from mrclassify.text.utf8 import PADDING, append, decode, i64, span, u64

_LARGEST_BATCH = 2**30
_WINDOW = 512  # Han characters segmented together: their lattice stays in the fastest cache


class Words(NamedTuple):
    """Word ``i`` is ``text[edges[2 * i]:edges[2 * i + 1]]``; a document has the words between two offsets."""

    text: Bytes  # padded
    edges: Int32s
    offsets: Int64s

    def keep(self, wanted: Bools) -> "Words":
        edges = self.edges.view(np.int64)[wanted].view(np.int32)
        return Words(self.text, edges, offsets_of(wanted.view(np.uint8))[self.offsets])

    def joined(self) -> Strings:
        """Each document's words with spaces between."""
        data = np.empty(len(self.text) + self.offsets[-1] + PADDING, np.uint8)
        offsets = np.zeros(len(self.offsets), np.int64)
        _join(*self, data, offsets)
        return Strings(data[: offsets[-1]], offsets)


def split(text: Bytes, offsets: Int64s, lexicon: Lexicon) -> Words:
    """Find the words of folded texts. This takes ``text`` over, and may change it."""
    if len(text) > _LARGEST_BATCH:
        raise InputError(
            f"A batch of {len(text):,} bytes is too large to tokenize. Pass under 1 GB at a time."
        )
    # Room for the worst case: the pages that stay untouched cost nothing.
    edges, word_offsets = np.empty(2 * len(text), np.int32), np.empty(len(offsets), np.int64)
    most_labels = len(text) // 3 + _WINDOW
    scratch = np.empty(most_labels, np.int32), np.empty(most_labels, np.int32), new_scratch(most_labels)
    tables = lexicon.characters.table, lexicon.phrases.trie, lexicon.phrases.openings
    han = lexicon.trie, lexicon.weights, lexicon.transitions, lexicon.emissions
    found = _split(text, offsets, *tables, han, scratch, edges, word_offsets)
    return Words(text, edges[:found], word_offsets)


@kernel
def _split(
    text: Bytes,
    offsets: Int64s,
    table: Int32s,
    phrases: Int32s,
    openings: Bools,
    han: Model,
    scratch: tuple[Int32s, Int32s, Scratch],
    edges: Int32s,
    word_offsets: Int64s,
) -> int:
    labels, steps, lattice = scratch
    found = word_offsets[0] = i64(0)
    for row in range(1, len(offsets)):
        position, end = offsets[row - 1], offsets[row]
        while position < end:
            stop, phrase_end = next_phrase(text, position, end, table, phrases, openings)
            done = length = i64(0)
            while True:
                position, found = _until_han(text, position, stop, table, edges, found)
                if position >= stop:
                    break
                if done == length:
                    done, length = 0, _han_labels(text, position, stop, labels)
                    segment(labels, length, han, lattice, steps)
                while steps[u64(done)]:
                    step = steps[u64(done)]
                    edges[u64(found)], edges[u64(found + 1)] = position, position + 3 * step
                    position, done, found = position + 3 * step, done + step, found + 2
                done += 1
            if stop < phrase_end:
                edges[found], edges[found + 1] = stop, close_up(text, stop, phrase_end)
                found += 2
            position = phrase_end
        word_offsets[row] = found >> 1
    return found


@subkernel
def _until_han(
    text: Bytes, position: int, stop: int, table: Int32s, edges: Int32s, found: int
) -> tuple[int, int]:
    """Note the words before the next Han run. An edge is always written, and kept only where one is."""
    inside = 0
    while position < stop:
        edges[u64(found)] = position
        byte = text[u64(position)]
        if byte < 0x80:
            is_letter = i64(table[byte] & KIND == LETTER)
            found += is_letter ^ inside
            inside = is_letter
            position += 1
            continue
        code_point, width = decode(text, position)
        kind = describe(table, code_point) & KIND
        if kind == HAN:
            break
        if kind == RARE_HAN:
            found += inside
            edges[found], edges[found + 1] = position, position + width
            found, inside = found + 2, 0
        else:
            is_letter = (1 << LETTER | 1 << UNSPACED) >> kind & 1 | (inside if kind else 0)
            found += is_letter ^ inside
            inside = is_letter
        position += width
    edges[u64(found)] = position
    return position, found + inside


@subkernel
def _han_labels(text: Bytes, position: int, stop: int, labels: Int32s) -> int:
    """List the next Han runs, a window's worth, with GAP after each. Returns the length of the list."""
    length = in_run = 0
    while position < stop and (in_run or length < _WINDOW):
        code_point, width = decode(text, position)
        label = min(u64(code_point - FIRST_HAN), u64(GAP))
        labels[u64(length)] = label
        is_han = i64(label < GAP)
        length, in_run = length + (is_han | in_run), is_han
        position += width
    labels[u64(length)] = GAP
    return length + in_run


@kernel
def _join(text: Bytes, edges: Int32s, offsets: Int64s, data: Bytes, data_offsets: Int64s) -> None:
    size = i64(0)
    for row in range(1, len(offsets)):
        for word in range(offsets[row - 1], offsets[row]):
            if word > offsets[row - 1]:
                data[size] = 32
                size += 1
            start, end = span(edges, word)
            size = append(data, size, text, start, end)
        data_offsets[row] = size
