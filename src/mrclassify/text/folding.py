"""NFKC and case folding of a batch: by table, and through ``unicodedata`` where neighbours interact."""

from itertools import pairwise

import numpy as np

from mrclassify.arrays import Bytes, Int32s, Int64s, offsets_of
from mrclassify.kernels import kernel, subkernel
from mrclassify.strings import Strings
from mrclassify.text.characters import CLASS_SHIFT, COMPOSES, REPLACEMENT_SHIFT, Characters, describe, fold
from mrclassify.text.utf8 import PADDING, append, decode, i64, load, padded, store, u64

_GREATEST_GROWTH = 11  # U+FDFA, 3 bytes, becomes 33
_STRETCH_GAP = 256  # stretches closer than this are joined: one call then costs less than two
_LONGEST_HEAP = 1024  # bytes of marks on one letter that are folded together: sorting them is quadratic
_ONES = 0x0101010101010101
_HIGH_BITS = ~0x7F7F7F7F7F7F7F7F


def fold_texts(texts: Strings, characters: Characters) -> tuple[Bytes, Int64s]:
    """Each text as ``characters.fold`` gives it: the padded bytes and their offsets."""
    text, offsets, stretches = _fold_singly(texts, characters)
    if len(stretches):
        text, offsets, _ = _fold_singly(_fold_stretches(texts, stretches), characters)
    return text, offsets


def _fold_singly(texts: Strings, characters: Characters) -> tuple[Bytes, Int64s, Int64s]:
    size = len(texts.data)
    offsets = np.empty(len(texts.offsets), np.int64)
    stretches = np.empty(2 * (len(offsets) + size // _STRETCH_GAP), np.int64)
    tables = characters.table, characters.replacements, characters.replacement_offsets
    for room in (size + size // 8 + 64, size * _GREATEST_GROWTH):
        text = np.empty(room + 2 * PADDING, np.uint8)
        found = _fold(padded(texts.data), texts.offsets, *tables, text, offsets, stretches)
        if found >= 0:
            break
    return text[: offsets[-1] + PADDING], offsets, stretches[:found]


def _fold_stretches(texts: Strings, stretches: Int64s) -> Strings:
    data, edges = texts.data.data, [0, *stretches.tolist(), len(texts.data)]
    pieces: list[bytes | memoryview] = [data[start:end] for start, end in pairwise(edges)]
    pieces[1::2] = [fold(str(piece, "utf-8")).encode() for piece in pieces[1::2]]
    growth = offsets_of(np.array([len(piece) for piece in pieces[1::2]]) - np.diff(stretches)[::2])
    offsets = texts.offsets + growth[np.searchsorted(stretches[1::2], texts.offsets, side="right")]
    return Strings(np.frombuffer(bytearray().join(pieces), np.uint8), offsets)


@kernel
def _fold(
    source: Bytes,
    source_offsets: Int64s,
    table: Int32s,
    replacements: Bytes,
    replacement_offsets: Int64s,
    text: Bytes,
    offsets: Int64s,
    stretches: Int64s,
) -> int:
    """Fold each character by itself, and list the starts and ends of the stretches where that may be wrong.

    Returns the length of that list, or -1 if ``text`` is too short.
    """
    size = found = offsets[0] = i64(0)
    spare = len(text) - len(source) - PADDING
    for row in range(1, len(offsets)):
        position, end = source_offsets[row - 1], source_offsets[row]
        starter, previous_class, found_before = position, 0, found
        while position < end:
            raw = load(source, position)
            if raw & 0x80 == 0:
                store(text, size, _lower_ascii(raw))
                width = 8 if raw & _HIGH_BITS == 0 and position + 8 <= end else 1
                position += width
                size += width
                starter, previous_class = position - 1, 0
                continue
            code_point, width = decode(source, position)
            entry = describe(table, code_point)
            combining, replacement = (entry >> CLASS_SHIFT) & 0xFF, entry >> REPLACEMENT_SHIFT
            if combining == 0:
                starter = position
            else:
                if position - starter > _LONGEST_HEAP:
                    starter, found_before = position, found
                gap = starter - stretches[found - 1] if found > found_before else _STRETCH_GAP
                if combining == COMPOSES or combining < previous_class or gap < 0:
                    if gap >= _STRETCH_GAP:
                        stretches[found] = starter
                        found += 2
                    stretches[found - 1] = position + width
            if replacement:
                first, last = replacement_offsets[replacement], replacement_offsets[replacement + 1]
                if size + last - first - position - width > spare:
                    return -1
                size = append(text, size, replacements, first, last)
                previous_class = COMPOSES  # the replacement may end in a mark
            else:
                store(text, size, raw)
                size += width
                previous_class = combining
            position += width
        offsets[row] = size
    store(text, size, 0)
    return found


@subkernel
def _lower_ascii(raw: int) -> int:
    """Lower the capitals among eight bytes. A sum sets a byte's high bit if it is from A on, or past Z."""
    low_bits = u64(raw & ~_HIGH_BITS)
    capitals = (low_bits + u64((0x80 - 0x41) * _ONES)) & ~(low_bits + u64((0x7F - 0x5A) * _ONES))
    return raw | i64(capitals >> u64(2)) & 0x20 * _ONES
