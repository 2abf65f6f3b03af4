"""Dictionary entries that the segmenter cannot take, such as ``c++``, ``t恤`` and ``new york``."""

from collections.abc import Collection

import numpy as np

from mrclassify.arrays import Bools, Bytes, Int32s
from mrclassify.kernels import subkernel
from mrclassify.records import record
from mrclassify.text.characters import KIND, LETTER, MARK, UNSPACED, UNSPACED_MARK, describe
from mrclassify.text.trie import ROOT, VALUE, TrieBuilder, child
from mrclassify.text.utf8 import decode, i64, load, previous_character, u64

_SPACE, _UNDERSCORE = b" _"
_OPENING_BITS = 16


@record
class Phrases:
    entries: list[str]
    trie: Int32s  # over bytes
    openings: Bools  # by a hash of three bytes: whether an entry may start with them


def build_phrases(entries: Collection[str]) -> Phrases:
    builder, openings = TrieBuilder(256), np.zeros(1 << _OPENING_BITS, np.bool_)
    for entry in entries:
        builder.put(entry.encode(), 1)
    for head in {entry.encode()[:3].partition(b" ")[0] for entry in entries}:
        any_tail = np.arange(256 ** (3 - len(head))) << 8 * len(head)
        openings[_opening.py_func(int.from_bytes(head, "little") | any_tail)] = True  # type: ignore[attr-defined]
    return Phrases(sorted(entries), builder.build(), openings)


@subkernel
def _opening(raw: int) -> int:
    return ((raw & 0xFFFFFF) * 0x9E3779B1 >> 16) & (1 << _OPENING_BITS) - 1


@subkernel
def next_phrase(
    text: Bytes, first: int, last: int, table: Int32s, trie: Int32s, openings: Bools
) -> tuple[int, int]:
    """The start and end of the leftmost longest entry in ``text[first:last]``, or ``last`` twice."""
    start = first
    while start < last:
        if openings[u64(_opening(load(text, start)))]:
            node, position, end = child(trie, i64(ROOT), i64(text[start])), start + 1, start
            while node != ROOT:
                if trie[node, VALUE] and (position == last or _may_cut(text, position, table)):
                    end = position
                if position == last:
                    break
                label = text[position]
                position += 1
                while label <= _SPACE and position < last and text[position] <= _SPACE:
                    position += 1
                node = child(trie, node, label if label > _SPACE else _SPACE)
            if end > start and (start == first or _may_cut(text, start, table)):
                return start, end
        start += 1
    return last, last


@subkernel
def _may_cut(text: Bytes, position: int, table: Int32s) -> bool:
    """Whether a cut here leaves marks with their letter, and words of spaced scripts whole."""
    before = describe(table, previous_character(text, position)) & KIND
    after = describe(table, decode(text, position)[0]) & KIND
    if (1 << after) & (1 << MARK | 1 << UNSPACED_MARK):
        return not MARK <= before <= UNSPACED
    return after != LETTER or not MARK <= before <= LETTER


@subkernel
def close_up(text: Bytes, start: int, end: int) -> int:
    """Make a phrase one word, in place, with an underscore for each gap. Returns its new end."""
    size, in_gap = start, False
    while start < end:
        byte = text[start]
        if byte > _SPACE or not in_gap:
            text[size] = byte if byte > _SPACE else _UNDERSCORE
            size += 1
        in_gap = byte <= _SPACE
        start += 1
    return size
