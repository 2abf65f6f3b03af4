"""Counting each document's terms over a vocabulary that grows with the batch."""

import numpy as np

from mrclassify.arrays import Bytes, Hashes, Int32s, Int64s
from mrclassify.intrinsics import prefetch
from mrclassify.kernels import kernel, subkernel
from mrclassify.rows import Labels
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.strings import Strings
from mrclassify.text.derived import character_ngrams, lead_characters, lead_words, word_ngrams
from mrclassify.text.hashing import key_of, mix, span_keys
from mrclassify.text.lookup import find_terms
from mrclassify.text.terms import Terms, TokenBlock
from mrclassify.text.utf8 import PADDING, append, i64, span, u64
from mrclassify.text.words import Words

# slots: a hash table, by the keys' high bits; a slot has a key, then the term's number (from 1) and its
# count in the current row, as one integer. By term number: where its text ends in the pool. By entry: the
# term (its slot, until the row ends) and its count. Last, the keys in hand, and how much is in use.
Tally = tuple[Hashes, Int64s, Bytes, Int32s, Int32s, Hashes, Int64s]
_TERMS, _ENTRIES, _HOME_SLOTS, _FULL = range(4)
_KEYS_AT_ONCE = 128


def count_terms(
    words: Words, table: Int32s, settings: TokenizerSettings, labels: Labels | None = None
) -> TokenBlock:
    """Rows list words, lead words, lead characters and n-grams, each in order of first occurrence."""
    size, word_count, rows = len(words.text), len(words.edges) // 2, len(words.offsets) - 1
    lead = settings.lead_words, settings.lead_characters
    ngrams = (settings.word_ngrams, settings.char_ngrams)
    wanted = None if ngrams == (1, 0) else ngrams  # None lets numba leave the n-gram code out
    # Room for the derived terms of any one row.
    spelled = np.empty(size + word_count + 5 * lead[0] + 32 * lead[1] + 40 * (_KEYS_AT_ONCE + 2), np.uint8)
    spans = np.empty(2 * (word_count * (ngrams[0] - 1) + lead[0] + 2 * lead[1] + _KEYS_AT_ONCE + 8), np.int32)
    offsets, fingerprints = np.empty(rows + 1, np.int64), np.empty(rows, np.uint64)

    entries = word_count * ngrams[0] + min(word_count, rows * lead[0]) + min(size, 2 * rows * lead[1]) + 1
    entries += min(size * ngrams[1], 1 << 24)
    terms = min(entries, entries // 4 + (1 << 14))
    while True:
        tally = _empty_tally(terms, entries, size)
        _count(*words, table, *lead, wanted, spelled, spans, tally, offsets, fingerprints)
        slots, ends, pool, entry_terms, counts, _, used = tally
        term_count, entry_count, _, full = used.tolist()
        if not full:
            break
        terms, entries, size = 4 * terms, 2 * entries, 2 * size

    texts = Strings(
        np.empty(ends[term_count] + PADDING, np.uint8)[:-PADDING], np.empty(term_count + 1, np.int64)
    )
    sorted_keys, term_ids = np.empty(term_count, np.uint64), np.empty(entry_count, np.int32)
    ranks = np.empty(term_count + 1, np.int32)
    _arrange(slots, ends, pool, entry_terms, ranks, sorted_keys, texts.data, texts.offsets, term_ids)
    return TokenBlock(
        Terms(sorted_keys, texts), offsets, term_ids, counts[:entry_count].copy(), fingerprints, labels
    )


def distinct_words(words: Words, table: Int32s) -> tuple[Strings, Int32s]:
    """The different words, and each word's place among them."""
    terms = count_terms(words._replace(offsets=words.offsets[[0, -1]]), table, TokenizerSettings()).terms
    return terms.texts, find_terms(span_keys(words.text, words.edges), terms.keys)


def _empty_tally(terms: int, entries: int, text_size: int) -> Tally:
    home_slots = terms + terms // 2
    return (
        np.zeros((home_slots + terms, 2), np.uint64),  # a search runs on past the end, never around
        np.empty(terms + 1, np.int64),
        np.empty(text_size + 16 * terms, np.uint8),
        np.empty(entries, np.int32),
        np.empty(entries, np.int32),
        np.empty(_KEYS_AT_ONCE, np.uint64),
        np.array([0, 0, home_slots, 0]),
    )


@kernel
def _count(
    text: Bytes,
    edges: Int32s,
    word_offsets: Int64s,
    table: Int32s,
    word_limit: int,
    character_limit: int,
    ngrams: tuple[int, int] | None,
    spelled: Bytes,
    spans: Int32s,
    tally: Tally,
    offsets: Int64s,
    fingerprints: Hashes,
) -> None:
    slots, ends, _, entry_terms, counts, _, used = tally
    zero = ends[0] = offsets[0] = i64(0)
    for row in range(len(fingerprints)):
        first, last = word_offsets[row], word_offsets[row + 1]
        fingerprints[row] = _add(tally, text, edges, first, last)
        stop = first + word_limit if first + word_limit < last else last
        _add(tally, spelled, spans, zero, lead_words(text, edges, first, stop, spelled, spans))
        found = lead_characters(text, edges, first, last, character_limit, table, spelled, spans)
        _add(tally, spelled, spans, zero, found)
        if ngrams is not None:
            found = word_ngrams(text, edges, first, last, ngrams[0], spelled, spans)
            _add(tally, spelled, spans, zero, found)
            found = zero
            for word in range(first, last if ngrams[1] else first):
                start, end = span(edges, word)
                for at in range(start, end + 1):
                    if found >= _KEYS_AT_ONCE:
                        _add(tally, spelled, spans, zero, found)
                        found = zero
                    if at == end or text[at] & 0xC0 != 0x80:
                        found = character_ngrams(
                            text, edges, word, last, at, ngrams[1], table, spelled, spans, found
                        )
            _add(tally, spelled, spans, zero, found)
        if used[_FULL]:
            return
        offsets[row + 1] = used[_ENTRIES]
        for entry in range(u64(offsets[row]), u64(offsets[row + 1])):
            slot = u64(entry_terms[entry])
            term = slots[slot, 1] >> u64(32)
            entry_terms[entry], counts[entry] = term, np.uint32(slots[slot, 1])
            slots[slot, 1] = term << u64(32)


@subkernel
def _add(tally: Tally, text: Bytes, edges: Int32s, first: int, last: int) -> np.uint64:
    """Count some terms into the current row. Returns a hash of their sequence."""
    slots, ends, pool, entry_terms, _, keys, used = tally
    terms, entries, home_slots = used[_TERMS], used[_ENTRIES], u64(used[_HOME_SLOTS])
    fingerprint = u64(last - first + 1)
    if entries + last - first > len(entry_terms):
        used[_FULL] = 1
    while first < last and not used[_FULL]:
        # Keys first, so that their slots are on the way from memory together.
        count = last - first if last - first < _KEYS_AT_ONCE else _KEYS_AT_ONCE
        for index in range(count):
            start, end = span(edges, first + index)
            key = keys[index] = key_of(text, start, end)
            fingerprint = (fingerprint << u64(27) | fingerprint >> u64(37)) * u64(0x9E3779B97F4A7C15) + key
            prefetch(slots, 2 * i64((key >> u64(32)) * home_slots >> u64(32)))
        for index in range(count):
            key = keys[index]
            slot = (key >> u64(32)) * home_slots >> u64(32)
            while slots[slot, 0] != key and slots[slot, 1]:
                slot += u64(1)
            state = slots[slot, 1]
            if not state:
                start, end = span(edges, first + index)
                if terms + 1 == len(ends) or ends[terms] + end - start + PADDING > len(pool):
                    used[_FULL] = 1
                    break
                terms += 1
                slots[slot, 0], state = key, u64(terms << 32)
                ends[terms] = append(pool, ends[terms - 1], text, start, end)
            slots[slot, 1], entry_terms[u64(entries)] = state + u64(1), slot
            entries += np.uint32(state) == 0  # whether the row has the term already is a coin toss: no branch
        first += count
    used[_TERMS], used[_ENTRIES] = terms, entries
    return mix(fingerprint)


@kernel
def _arrange(
    slots: Hashes,
    ends: Int64s,
    pool: Bytes,
    entry_terms: Int32s,
    ranks: Int32s,
    sorted_keys: Hashes,
    data: Bytes,
    offsets: Int64s,
    term_ids: Int32s,
) -> None:
    """Put the terms in order of their keys, as the slots nearly have them, and renumber the entries."""
    found = slot = u64(0)
    while found < len(sorted_keys):
        key, state = slots[slot, 0], slots[slot, 1]
        slots[found, 0], slots[found, 1] = key, state
        found, slot = found + u64(state != 0), slot + u64(1)
    for place in range(1, len(sorted_keys)):
        key, state = slots[place, 0], slots[place, 1]
        while place and slots[place - 1, 0] > key:
            slots[place, 0], slots[place, 1] = slots[place - 1, 0], slots[place - 1, 1]
            place -= 1
        slots[place, 0], slots[place, 1] = key, state
    size = offsets[0] = i64(0)
    for rank in range(len(sorted_keys)):
        term = slots[rank, 1] >> u64(32)
        ranks[term], sorted_keys[rank] = rank, slots[rank, 0]
        size = offsets[rank + 1] = append(data, size, pool, ends[term - u64(1)], ends[term])
    for entry in range(len(term_ids)):
        term_ids[entry] = ranks[u64(entry_terms[entry])]
