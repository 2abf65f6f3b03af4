"""Terms made from words: lead words, lead characters and n-grams.

All follow from a document's sequence of words alone, so its fingerprint covers them. Each kernel spells
its terms into ``spelled`` and their starts and ends into ``spans``, and returns how many there are.
"""

from mrclassify.arrays import Bytes, Int32s
from mrclassify.kernels import subkernel
from mrclassify.text.characters import KIND, UNSPACED_MARK, describe
from mrclassify.text.utf8 import append, decode, load, previous_character, span, store, u64

_LEAD, _CHAR, _GRAM = (int.from_bytes(prefix, "little") for prefix in (b"lead:", b"char:", b"gram:"))
_PREFIX = 5
_SPACE, _UNDERSCORE = b" _"


@subkernel
def lead_words(text: Bytes, edges: Int32s, first: int, last: int, spelled: Bytes, spans: Int32s) -> int:
    size = 0
    for term in range(last - first):
        start, end = span(edges, first + term)
        store(spelled, size, _LEAD)
        spans[2 * term] = size
        spans[2 * term + 1] = size = append(spelled, size + _PREFIX, text, start, end)
    return last - first


@subkernel
def lead_characters(
    text: Bytes, edges: Int32s, word: int, last: int, limit: int, table: Int32s, spelled: Bytes, spans: Int32s
) -> int:
    """Among the words' first ``limit`` characters, those of unspaced scripts, singly and in pairs."""
    size = found = previous = previous_width = 0
    while word < last and limit > 0:
        position, end = span(edges, word)
        while position < end and limit > 0:
            code_point, width = decode(text, position)
            if width > 2 and describe(table, code_point) & KIND >= UNSPACED_MARK:
                raw = load(text, position)
                store(spelled, size, _CHAR)
                store(spelled, size + _PREFIX, raw)
                store(spelled, size + 16, _CHAR)
                store(spelled, size + 16 + _PREFIX, previous)
                store(spelled, size + 16 + _PREFIX + previous_width, raw)
                spans[u64(found)], spans[u64(found + 1)] = size, size + _PREFIX + width
                spans[u64(found + 2)] = size + 16
                spans[u64(found + 3)] = size + 16 + _PREFIX + previous_width + width
                found += 4 if previous_width else 2
                size += 32
                previous, previous_width = raw, width
            else:
                previous_width = 0
            position += width
            limit -= 1
        word += 1
    return found >> 1


@subkernel
def word_ngrams(
    text: Bytes, edges: Int32s, first: int, last: int, longest: int, spelled: Bytes, spans: Int32s
) -> int:
    """The runs of 2 to ``longest`` words, as spans of one copy of all the words."""
    size = found = 0
    for word in range(first, last):
        start, end = span(edges, word)
        begin, reach = size, size + end - start
        size = append(spelled, size, text, start, end) + 1
        spelled[size - 1] = _SPACE
        for later in range(word + 1, min(word + longest, last)):
            start, end = span(edges, later)
            reach += 1 + end - start
            spans[u64(2 * found)], spans[u64(2 * found + 1)] = begin, reach
            found += 1
    return found


@subkernel
def character_ngrams(
    text: Bytes,
    edges: Int32s,
    word: int,
    last: int,
    position: int,
    longest: int,
    table: Int32s,
    spelled: Bytes,
    spans: Int32s,
    found: int,
) -> int:
    """The runs of up to ``longest`` characters that start at a position in a word, or in the gap at its end.

    A gap between words is one character, ``_``, and none between two characters of unspaced scripts.
    The runs join the ``found`` that are spelled already.
    """
    begin = spans[2 * found - 1] if found else 0
    store(spelled, begin, _GRAM)
    size, length, end = begin + _PREFIX, 0, span(edges, word)[1]
    while length < longest:
        if position < end:
            width = decode(text, position)[1]
            store(spelled, size, load(text, position))
            position += width
        elif word + 1 < last:
            before = previous_character(text, end)
            word += 1
            position, end = span(edges, word)
            after = decode(text, position)[0]
            if min(describe(table, before) & KIND, describe(table, after) & KIND) >= UNSPACED_MARK:
                if length:
                    continue
                break
            spelled[size], width = _UNDERSCORE, 1
        else:
            break
        size += width
        length += 1
        if length > 1 or spelled[begin + _PREFIX] != _UNDERSCORE:
            spans[2 * found], spans[2 * found + 1] = begin, size
            found += 1
    return found
