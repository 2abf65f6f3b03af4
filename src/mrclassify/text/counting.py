"""Counting each document's terms over a vocabulary that grows with the batch."""

import numpy as np

from mrclassify.arrays import Bytes, Hashes, Int32s, Int64s
from mrclassify.kernels import kernel, subkernel
from mrclassify.rows import Labels
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.strings import Strings
from mrclassify.text.derived import character_ngrams, lead_characters, lead_words, word_ngrams
from mrclassify.text.hashing import key_of, mix
from mrclassify.text.terms import Terms, TokenBlock
from mrclassify.text.utf8 import PADDING, append, i64, span, u64
from mrclassify.text.words import Words

# slots: a hash table of term numbers, which start at 1. By term number: keys, the term's latest entry, and
# where its text ends in the pool. By entry: the term and its count. Last, how much is in use.
Tally = tuple[Int32s, Hashes, Int32s, Int64s, Bytes, Int32s, Int32s, Int64s]
_TERMS, _ENTRIES, _ROW_START, _FULL = range(4)


def count_terms(
    words: Words, table: Int32s, settings: TokenizerSettings, labels: Labels | None = None
) -> TokenBlock:
    """Rows list words, lead words, lead characters and n-grams, each in order of first occurrence."""
    size, word_count, rows = len(words.text), len(words.edges) // 2, len(words.offsets) - 1
    lead = settings.lead_words, settings.lead_characters
    spelled = np.empty(size + 5 * lead[0] + 32 * lead[1] + 64, np.uint8)
    spans = np.empty(2 * lead[0] + 4 * lead[1] + 16, np.int32)
    # None lets numba leave the n-gram code out.
    ngrams = (settings.word_ngrams, settings.char_ngrams)
    wanted = None if ngrams == (1, 0) else ngrams
    offsets, fingerprints = np.empty(rows + 1, np.int64), np.empty(rows, np.uint64)

    entries = word_count * ngrams[0] + min(word_count, rows * lead[0]) + min(size, 2 * rows * lead[1]) + 1
    entries += min(size * ngrams[1], 1 << 24)
    terms = min(entries, entries // 4 + (1 << 14))
    while True:
        tally = _empty_tally(terms, entries, size)
        _count(*words, table, *lead, wanted, spelled, spans, tally, offsets, fingerprints)
        _, keys, ranks, ends, pool, entry_terms, counts, used = tally
        term_count, entry_count, _, full = used.tolist()
        if not full:
            break
        terms, entries, size = 4 * terms, 2 * entries, 2 * size

    order = keys[1 : term_count + 1].argsort()
    texts = Strings(
        np.empty(ends[term_count] + PADDING, np.uint8)[:-PADDING], np.empty(term_count + 1, np.int64)
    )
    sorted_keys, term_ids = np.empty(term_count, np.uint64), np.empty(entry_count, np.int32)
    _arrange(order, keys, ends, pool, entry_terms, ranks, sorted_keys, texts.data, texts.offsets, term_ids)
    return TokenBlock(
        Terms(sorted_keys, texts), offsets, term_ids, counts[:entry_count].copy(), fingerprints, labels
    )


def distinct_words(words: Words, table: Int32s) -> tuple[Strings, Int32s]:
    """The different words, and each word's place among them."""
    block = count_terms(words._replace(offsets=np.arange(words.offsets[-1] + 1)), table, TokenizerSettings())
    return block.terms.texts, block.term_ids


def _empty_tally(terms: int, entries: int, text_size: int) -> Tally:
    return (
        np.zeros(2 << terms.bit_length(), np.int32),
        np.empty(terms + 1, np.uint64),
        np.empty(terms + 1, np.int32),
        np.empty(terms + 1, np.int64),
        np.empty(text_size + 16 * terms, np.uint8),
        np.empty(entries, np.int32),
        np.empty(entries, np.int32),
        np.zeros(4, np.int64),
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
    ends, used = tally[3], tally[7]
    zero = ends[0] = offsets[0] = i64(0)
    for row in range(len(fingerprints)):
        first, last = word_offsets[row], word_offsets[row + 1]
        fingerprints[row] = _add(tally, text, edges, first, last)
        stop = first + word_limit if first + word_limit < last else last
        _add(tally, spelled, spans, zero, lead_words(text, edges, first, stop, spelled, spans))
        found = lead_characters(text, edges, first, last, character_limit, table, spelled, spans)
        _add(tally, spelled, spans, zero, found)
        if ngrams is not None:
            for word in range(first, last):
                found = word_ngrams(text, edges, word, min(word + ngrams[0], last), spelled, spans)
                _add(tally, spelled, spans, zero, found)
                start, end = span(edges, word)
                for at in range(start, end + 1 if ngrams[1] else start):
                    if at == end or text[at] & 0xC0 != 0x80:
                        found = character_ngrams(
                            text, edges, word, last, at, ngrams[1], table, spelled, spans
                        )
                        _add(tally, spelled, spans, zero, found)
                if used[_FULL]:
                    return
        if used[_FULL]:
            return
        offsets[row + 1] = used[_ROW_START] = used[_ENTRIES]


@subkernel
def _add(tally: Tally, text: Bytes, edges: Int32s, first: int, last: int) -> np.uint64:
    """Count some terms into the current row. Returns a hash of their sequence."""
    slots, keys, latest, ends, pool, entry_terms, counts, used = tally
    terms, entries, row_start = used[_TERMS], used[_ENTRIES], used[_ROW_START]
    fingerprint, mask = u64(last - first + 1), u64(len(slots) - 1)
    if entries + last - first > len(counts):
        used[_FULL] = 1
        return fingerprint
    while first < last:
        start, end = span(edges, first)
        first += 1
        key = key_of(text, start, end)
        fingerprint = (fingerprint << u64(27) | fingerprint >> u64(37)) * u64(0x9E3779B97F4A7C15) + key
        slot = key & mask
        term = u64(slots[slot])
        while term and keys[term] != key:
            slot = (slot + u64(1)) & mask
            term = u64(slots[slot])
        if not term:
            if terms + 1 == len(keys) or ends[terms] + end - start + PADDING > len(pool):
                used[_FULL] = 1
                break
            terms += 1
            term = u64(terms)
            slots[slot], keys[term], latest[term] = terms, key, -1
            ends[term] = append(pool, ends[terms - 1], text, start, end)
        # Whether the row has the term already is a coin toss, so no branch depends on it.
        is_new = latest[term] < row_start
        entry = u64(latest[term] + (entries - latest[term]) * is_new)
        counts[u64(entries)] = 0
        counts[entry] += 1
        entry_terms[u64(entries)], latest[term] = term, entry
        entries += is_new
    used[_TERMS], used[_ENTRIES] = terms, entries
    return mix(fingerprint)


@kernel
def _arrange(
    order: Int64s,
    keys: Hashes,
    ends: Int64s,
    pool: Bytes,
    entry_terms: Int32s,
    ranks: Int32s,
    sorted_keys: Hashes,
    data: Bytes,
    offsets: Int64s,
    term_ids: Int32s,
) -> None:
    """Put the terms in order of their keys and renumber the entries."""
    offsets[0] = 0
    for rank in range(len(order)):
        term = order[rank] + 1
        ranks[term], sorted_keys[rank] = rank, keys[term]
        offsets[rank + 1] = append(data, offsets[rank], pool, ends[term - 1], ends[term])
    for entry in range(len(term_ids)):
        term_ids[entry] = ranks[u64(entry_terms[entry])]
