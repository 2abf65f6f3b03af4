"""Dropping listed words."""

import numpy as np

from mrclassify.arrays import Bools, Bytes, Hashes, Int32s
from mrclassify.kernels import kernel, subkernel
from mrclassify.strings import Strings
from mrclassify.text.hashing import key_of, term_keys
from mrclassify.text.utf8 import span, u64
from mrclassify.text.words import Words


def key_set(texts: Strings) -> Hashes:
    """A hash table of the texts' keys, with 0 in its empty slots."""
    slots = np.zeros(8 << len(texts).bit_length(), np.uint64)
    _fill(slots, term_keys(texts))
    return slots


def without(words: Words, stop_keys: Hashes) -> Words:
    wanted = np.empty(words.offsets[-1], np.bool_)
    _mark(words.text, words.edges, stop_keys, wanted)
    return words.keep(wanted)


@subkernel
def _slot(slots: Hashes, key: np.uint64) -> np.uint64:
    mask = u64(len(slots) - 1)
    slot = key & mask
    while slots[slot] and slots[slot] != key:
        slot = (slot + u64(1)) & mask
    return slot


@kernel
def _fill(slots: Hashes, keys: Hashes) -> None:
    for key in keys:
        slots[_slot(slots, key)] = key


@kernel
def _mark(text: Bytes, edges: Int32s, slots: Hashes, wanted: Bools) -> None:
    for word in range(len(wanted)):
        start, end = span(edges, word)
        wanted[word] = slots[_slot(slots, key_of(text, start, end))] == 0
