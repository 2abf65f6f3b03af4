import gzip
import itertools
import random
import re

import jieba
import pytest
from support import SHARED

SOGOU = SHARED / "sogou" / "test.tsv.gz"


@pytest.fixture(scope="module")
def dictionary():
    return jieba.Tokenizer.gen_pfdict(jieba.Tokenizer().get_dict_file())


@pytest.fixture
def oracle(dictionary, monkeypatch):
    monkeypatch.setattr(jieba.finalseg, "Force_Split_Words", set())
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total, tokenizer.initialized = dict(dictionary[0]), dictionary[1], True
    return tokenizer


@pytest.fixture(scope="module")
def pools(dictionary):
    """Any word or start of one, common words, common characters, and any character."""
    han = [word for word in dictionary[0] if re.fullmatch("[\u4e00-\u9fd5]+", word)]
    common = [word for word in han if dictionary[0][word] > 3000]
    return [han, common, [word[0] for word in common], list(map(chr, range(0x4E00, 0x9FD6)))]


def random_runs(pools, count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(1, 12))) for _ in range(count)]


def test_random_runs_are_cut_as_jieba_cuts_them(words, oracle, pools):
    runs = random_runs(pools, 5000, 0) + random_runs(pools[3:], 1000, 1) + ["哈" * n for n in range(1, 30)]
    runs.append("".join(runs[:300]))
    assert words(runs) == [oracle.lcut(run) for run in runs]


def test_many_runs_in_one_text_are_each_cut_alone(words, oracle, pools):
    rng, runs = random.Random(6), random_runs(pools, 2000, 7)
    gaps = [rng.choice([",", "。", " ", "\U0001f600", " x1 "]) for _ in runs]
    expected = [
        word for run, gap in zip(runs, gaps, strict=True) for word in oracle.lcut(run) + re.findall("x1", gap)
    ]
    assert words(["".join(itertools.chain(*zip(runs, gaps, strict=True)))]) == [expected]


def test_user_entries_act_as_in_jieba(words, oracle, pools):
    rng = random.Random(2)
    unknown = [w for run in random_runs(pools[2:3], 50, 3) for w in oracle.cut(run) if w not in oracle.FREQ]
    new = [run[:6] for run in random_runs(pools, 300, 4)] + rng.sample(pools[1], 100) + unknown
    new += [word + rng.choice(new) for word in new[:100]] + new[:20]
    entries = [(word, rng.choice([None, None, 0, 1, 50, 2_000_000])) for word in new]
    for word, frequency in entries:
        oracle.add_word(word, frequency)
    lines = tuple(word if frequency is None else f"{word} {frequency}" for word, frequency in entries)
    runs = new + random_runs([*pools, new, new], 3000, 5)
    assert words(runs, user_dictionary=lines) == [oracle.lcut(run) for run in runs]


@pytest.mark.skipif(not SOGOU.exists(), reason="needs the Sogou corpus")
def test_real_news_is_cut_as_jieba_cuts_it(words, oracle):
    with gzip.open(SOGOU, "rt", encoding="utf-8") as lines:
        runs = re.findall("[\u4e00-\u9fd5]+", "".join(itertools.islice(lines, 100)))
    assert words(runs) == [oracle.lcut(run) for run in runs]


def test_a_million_characters_without_punctuation(words):
    assert words(["今天下雨" * 250_000]) == [["今天", "下雨"] * 250_000]
    assert "".join(words(["龘" * 1_000_000])[0]) == "龘" * 1_000_000
