import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import chisquare

from mrclassify.strings import Strings
from mrclassify.text.hashing import term_keys

LEAD = {"lead_words": 30, "lead_characters": 160}
EVERYTHING = {**LEAD, "word_ngrams": 5, "char_ngrams": 8, "stem": True, "simplify": True, "textrank": 3}
UNSPACED = "[猫狗今天下雨𠮷かなแมว]"


def rows_of(block):
    texts = block.terms.texts.tolist()
    entries = [
        (texts[term], count) for term, count in zip(block.term_ids, block.counts.tolist(), strict=True)
    ]
    return [entries[start:end] for start, end in pairwise(block.offsets)]


def random_texts(count):
    rng = random.Random(0)
    pieces = [*"猫狗𠮷aé  ，", "今天", "下雨", "かな", "แมว", "New", "york", "internationalisation", "c++"]
    return ["".join(rng.choices(pieces, k=rng.randrange(25))) for _ in range(count)]


def expected_row(words, lead_words=0, lead_characters=0, word_ngrams=1, char_ngrams=0):
    terms = words + [f"lead:{word}" for word in words[:lead_words]]
    lead = "".join(words)[:lead_characters]
    terms += [f"char:{lead[i : i + n]}" for n in (1, 2) for i in range(len(lead) - n + 1)]
    terms = [
        term for term in terms if not term.startswith("char:") or re.fullmatch(f"char:{UNSPACED}+", term)
    ]
    terms += [
        " ".join(words[i : i + n]) for n in range(2, word_ngrams + 1) for i in range(len(words) - n + 1)
    ]
    line = re.sub(f"(?<={UNSPACED})_(?={UNSPACED})", "", "_".join(words))
    terms += [f"gram:{line[i : i + n]}" for n in range(1, char_ngrams + 1) for i in range(len(line) - n + 1)]
    return Counter(term for term in terms if term != "gram:_")


def test_a_worked_example(count):
    assert rows_of(count(["猫，狗 b a B"], lead_words=1, lead_characters=3)) == [
        [
            ("猫", 1),
            ("狗", 1),
            ("b", 2),
            ("a", 1),
            ("lead:猫", 1),
            ("char:猫", 1),
            ("char:狗", 1),
            ("char:猫狗", 1),
        ]
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"lead_words": 3, "lead_characters": 7},
        {"word_ngrams": 3},
        {"char_ngrams": 1},
        {**LEAD, "word_ngrams": 5, "char_ngrams": 8},
    ],
)
def test_counts_agree_with_plain_python(count, words, settings):
    texts = random_texts(500)
    texts.append(" ".join(texts))  # longer than what is counted at once
    block = count(texts, **settings)
    assert [sorted(row) for row in rows_of(block)] == [
        sorted(expected_row(line, **settings).items()) for line in words(texts)
    ]
    assert np.all(block.terms.keys[1:] > block.terms.keys[:-1])
    assert np.array_equal(block.terms.keys, term_keys(block.terms.texts))
    assert len(set(block.term_ids.tolist())) == len(block.terms)


@pytest.mark.parametrize("settings", [LEAD, EVERYTHING])
def test_a_row_does_not_depend_on_its_batch_or_thread(count, settings):
    texts = random_texts(300)
    together = count(texts, **settings)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: count([text], **settings), texts))
    assert [rows_of(block)[0] for block in alone] == rows_of(together)
    assert [block.fingerprints[0] for block in alone] == together.fingerprints.tolist()


@pytest.mark.parametrize("settings", [{}, {**EVERYTHING, "stop_words": ("a",)}])
@pytest.mark.parametrize("texts", [[], [""], ["", "。", ""]])
def test_batches_without_words(count, settings, texts):
    assert rows_of(count(texts, **settings)) == [[] for _ in texts]


def test_tables_grow_when_every_word_is_new(count):
    numbers = list(map(str, range(200_000)))
    assert rows_of(count([" ".join(numbers)])) == [[(number, 1) for number in numbers]]


def test_one_huge_word(count):
    word = "x" * 1_000_000
    assert rows_of(count([word], **LEAD)) == [[(word, 1), (f"lead:{word}", 1)]]


def test_fingerprints_follow_the_sequence_of_words(count, words):
    same = count(["猫狗 New York", "猫狗，ｎｅｗ  york!"], **LEAD)
    assert same.fingerprints[0] == same.fingerprints[1]
    texts = [*random_texts(3000), "a b", "b a", "ab", "a a", "a"]
    sequences, fingerprints = list(map(tuple, words(texts))), count(texts, **LEAD).fingerprints.tolist()
    assert (
        len(set(sequences)) == len(set(fingerprints)) == len(set(zip(sequences, fingerprints, strict=True)))
    )


def test_keys_never_change():
    pinned = {
        "": 0xE220A8397B1DCDAF,
        "a": 0x134268759688C202,
        "猫": 0x8CEEE333756144A4,
        "new york": 0x9D281BCCE11A1EC1,
        "lead:word": 0x7062EEDABF1D6ADC,
        "char:猫狗": 0xFDBDFCD571E851EF,
        "internationalisation": 0x44BC9E84C192354E,
    }
    assert term_keys(Strings.of(pinned)).tolist() == list(pinned.values())


@pytest.mark.parametrize("pattern", ["{}", "lead:{}", "{}, then the same long tail"])
def test_keys_of_similar_texts_are_distinct_and_spread_evenly(pattern):
    keys = term_keys(Strings.of(map(pattern.format, range(100_000))))
    assert len(np.unique(keys)) == len(keys)
    for bits in (keys >> 54, keys & 1023):
        assert chisquare(np.bincount(bits.astype(int))).pvalue > 0.001
