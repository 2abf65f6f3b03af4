import gc
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import as_bytes, block_of, corpus, rows_of, statistics_of

from mrclassify import wire
from mrclassify.formulas.weighting import Vectorizer
from mrclassify.mappers.counting import aggregates
from mrclassify.records import decode, size_of
from mrclassify.spool import Ranked, Spool
from mrclassify.stats import hashes
from mrclassify.stats.class_sums import ClassSums, add_class_sums
from mrclassify.stats.evaluation import Evaluation
from mrclassify.stats.hashes import RowSample
from mrclassify.stats.subsets import ClassSample
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors
from mrclassify.text.lookup import find_terms

PAIRS = corpus(200, classes=5)
VOCABULARY = statistics_of(PAIRS)


def class_sums_of(pairs):
    sums = np.zeros(len(VOCABULARY.class_ids), np.int64)
    add_class_sums(
        sums, VOCABULARY, Vectorizer.of(VOCABULARY, "log-tfidf").vectorize(block_of(pairs)), 2.0**28
    )
    (piece,) = ClassSums.pieces(sums)
    return piece


def evaluation_of(pairs):
    guesses = [np.random.default_rng(list(text.encode())).dirichlet(np.ones(5)) for _, text in pairs]
    return Evaluation.merge([Evaluation.of(VOCABULARY.classes, rows_of(pairs), np.array(guesses))])


STATISTICS = [
    statistics_of,
    class_sums_of,
    evaluation_of,
    lambda pairs: RowSample.of(block_of(pairs).fingerprints),
    lambda pairs: ClassSample.merge([ClassSample.of(block_of(pairs))]),
]


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("seed", range(5))
def test_any_split_merged_in_any_order_equals_one_pass(statistic, seed):
    random = np.random.default_rng(seed)
    cuts = np.sort(random.choice(np.arange(1, len(PAIRS)), 8, replace=False))
    parts = [
        statistic([PAIRS[row] for row in rows]) for rows in np.split(random.permutation(len(PAIRS)), cuts)
    ]
    while len(parts) > 1:
        chosen = [
            parts.pop(random.integers(len(parts))) for _ in range(min(random.integers(2, 4), len(parts)))
        ]
        parts.append(type(chosen[0]).merge(chosen))
    assert as_bytes(parts[0]) == as_bytes(statistic(PAIRS))


def test_term_statistics_equal_plain_counting():
    expected = {}
    for label, text in PAIRS:
        for word, count in Counter(text.split()).items():
            documents, occurrences, largest = expected.get((word, label), (0, 0, 0))
            expected[word, label] = (documents + 1, occurrences + count, max(largest, count))
    terms = VOCABULARY.terms.texts.tolist()
    entries = zip(
        VOCABULARY.terms_of_entries(), VOCABULARY.class_ids, VOCABULARY.counts.tolist(), strict=True
    )
    assert {(terms[term], VOCABULARY.classes[c]): tuple(counts) for term, c, counts in entries} == expected
    assert VOCABULARY.class_sizes() == Counter(label for label, _ in PAIRS)
    assert VOCABULARY.class_words.sum() == sum(len(text.split()) for _, text in PAIRS)


@pytest.mark.parametrize("classes", [2, 31, 32, 70])
def test_class_sums_equal_plain_sums_and_skip_what_the_vocabulary_lacks(classes):
    known = corpus(150, classes)
    pairs = [*known, *corpus(100, classes, seed=1), ("another class", known[0][1])]
    vocabulary = statistics_of(known)
    sums = np.zeros(len(vocabulary.class_ids), np.int64)
    add_class_sums(sums, vocabulary, Vectorizer.of(vocabulary, "counts").vectorize(block_of(pairs)), 1.0)
    expected = Counter((word, label) for label, text in pairs for word in text.split())
    entries = zip(vocabulary.terms_of_entries(), vocabulary.class_ids, strict=True)
    assert sums.tolist() == [
        expected[vocabulary.terms.texts[term], vocabulary.classes[c]] for term, c in entries
    ]


@pytest.mark.parametrize("room", [0, 1000, 10**6])
def test_vectors_join_whatever_room_they_are_given(room):
    whole = Vectorizer.of(VOCABULARY, "log-tfidf").vectorize(block_of(PAIRS))
    parts = map(whole.take, np.split(np.arange(len(whole)), [0, 3, 4, 150]))
    assert as_bytes(Vectors.concatenate(parts, room)) == as_bytes(whole)


@pytest.mark.parametrize("count", [1, 7, 1000])
def test_shards_join_again_in_any_order(count):
    shards = list(VOCABULARY.shards(count))
    assert len(shards) == count
    assert as_bytes(TermStatistics.join(shards[::2] + shards[1::2])) == as_bytes(VOCABULARY)


@pytest.mark.parametrize("forecast", ["none", "linear", "triple-exponential"])
def test_flushes_never_change_the_counts(forecast):
    parts = [statistics_of(PAIRS[start : start + 5]) for start in range(0, len(PAIRS), 5)]
    flushed = list(map(TermStatistics.join, aggregates(parts, size_of(VOCABULARY) / 3, forecast, shards=3)))
    assert 2 < len(flushed) < len(parts)
    assert as_bytes(TermStatistics.merge(flushed)) == as_bytes(VOCABULARY)


@pytest.mark.parametrize("shards", [1, 6, 64, 100])
def test_every_mapper_puts_a_term_in_the_same_shard(shards):
    parts = [statistics_of(PAIRS[start : start + 50]) for start in range(0, len(PAIRS), 50)]
    (flushed,) = aggregates(parts, 1e9, "none", shards)
    assert list(map(as_bytes, flushed)) == list(map(as_bytes, VOCABULARY.shards(shards)))


@pytest.mark.parametrize("size", [1, 2, 50, 20_000])
def test_terms_are_found_as_by_a_dictionary(size):
    keys = np.random.default_rng(size).integers(0, 2**64, 2 * size, np.uint64)
    keys = np.append(keys, np.array([0, 2**64 - 1], np.uint64))
    vocabulary = np.sort(keys[:size])
    places = {key: place for place, key in enumerate(vocabulary.tolist())}
    for queries in (keys, np.sort(keys)):
        assert find_terms(queries, vocabulary).tolist() == [places.get(key, -1) for key in queries.tolist()]


def test_a_full_row_sample_judges_only_the_rows_that_it_covers(monkeypatch):
    monkeypatch.setattr(hashes, "SAMPLE_SIZE", 3)
    sample = RowSample.of(np.array([50, 10, 30], np.uint64)).add(np.array([20, 90], np.uint64))
    assert sample.overlap(np.array([10, 10, 15, 30, 50], np.uint64)) == (4, 3)


def test_records_cross_the_wire_as_one_ascii_line():
    value = {"statistics": VOCABULARY, "text": ("\r\n\t\0\u2028\ufeff'\" 财经", None, 1.5)}
    line = wire.write_line("key-1", value)
    assert line.isascii() and line.count(b"\t") == 1 and not {10, 13} & set(line)
    key, decoded = wire.read_line(line + b"\t")  # Hadoop may add a TAB
    assert (key, decoded["text"]) == ("key-1", value["text"])
    assert as_bytes(decoded) == as_bytes(value)
    assert wire.read_line(b"label\tsome text") == (None, b"label\tsome text")


def test_a_decoded_record_frees_its_buffer_without_a_garbage_collection():
    buffer = np.frombuffer(as_bytes(VOCABULARY), np.uint8).copy()
    alive = weakref.ref(buffer)
    gc.disable()
    try:
        decode(buffer)
        del buffer
        assert alive() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("memory_bytes", [0, 100, 10**6])
def test_a_spool_returns_records_by_key_wherever_it_keeps_them(memory_bytes):
    spool = Spool(((key, np.full(8, number)) for number, key in enumerate("cabab")), memory_bytes)
    assert [(key, value[0]) for key, value in spool.pairs()] == [
        ("a", 1),
        ("a", 3),
        ("b", 2),
        ("b", 4),
        ("c", 0),
    ]


@pytest.mark.parametrize("memory_bytes", [0, 5000, 10**6])
def test_a_spool_that_threads_fill_gives_ranked_values_in_order(memory_bytes):
    spool, ranks = Spool(memory_bytes=memory_bytes), np.random.default_rng(0).permutation(300).tolist()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda rank: spool.add("key", Ranked(rank, np.full(8, rank))), ranks))
    assert [ranked.value[0] for ranked in spool.values("key")] == list(range(300))
