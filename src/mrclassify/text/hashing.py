"""The key of a term: a 64-bit hash of its UTF-8. Saved models hold keys, so this must never change."""

import numpy as np

from mrclassify.arrays import Bytes, Hashes, Int32s, Int64s
from mrclassify.kernels import kernel, subkernel
from mrclassify.strings import Strings
from mrclassify.text.utf8 import load, padded, u64


def term_keys(texts: Strings) -> Hashes:
    return span_keys(padded(texts.data), texts.offsets.repeat(2)[1:-1])


def span_keys(text: Bytes, edges: Int32s | Int64s) -> Hashes:
    """The keys of stretches of a padded text, whose starts and ends ``edges`` holds in turn."""
    keys = np.empty(len(edges) // 2, np.uint64)
    _hash_all(text, edges.astype(np.int64, copy=False), keys)
    return keys


@subkernel
def mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64: one to one, and every bit in affects every bit out."""
    value = (value ^ (value >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> u64(27))) * u64(0x94D049BB133111EB)
    return value ^ (value >> u64(31))


@subkernel
def key_of(text: Bytes, start: int, end: int) -> np.uint64:
    state = u64(end - start + 1) * u64(0x9E3779B97F4A7C15)
    while end - start > 8:
        state = mix(state ^ u64(load(text, start)))
        start += 8
    bits = 4 * (end - start)  # shifted twice, because one shift by 64 is undefined
    return mix(state ^ u64(load(text, start) & ~(-1 << bits << bits)))


@kernel
def _hash_all(text: Bytes, edges: Int64s, keys: Hashes) -> None:
    for index in range(len(keys)):
        keys[index] = key_of(text, edges[2 * index], edges[2 * index + 1])
