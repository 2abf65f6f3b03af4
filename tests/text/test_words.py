import random
import sys
import unicodedata
from collections import Counter

import numpy as np
import pytest
import Stemmer

from mrclassify.errors import InputError
from mrclassify.inputs.word_lists import read_stop_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        (" ，。!\0\n", ""),
        ("ＧＰＵ　２０３１", "gpu 2031"),
        ("猫", "猫"),
        ("I don't_know x2, 3.5%", "i don t know x2 3 5"),
        ("Straße CAFE\u0301 Москва", "strasse café москва"),
        ("今天iPhone15下雨", "今天 iphone15 下雨"),
        ("𠮷田㐀㐁a", "𠮷 田 㐀 㐁 a"),
        ("हिन्दी ｶﾞｽ", "हिन्दी ガス"),
        ("ok ❤\ufe0f ￣", "ok"),
        ("C++和AT&T的T恤衫", "c++ 和 at&t 的 t恤衫"),
        ("abc++ at&tx ST恤", "abc at tx st 恤"),
    ],
)
def test_worked_examples(words, text, expected):
    assert words([text]) == [expected.split()]


def test_words_are_runs_of_letters_marks_and_digits(words):
    rng = random.Random(0)
    pools = ["abXY09", " ,-_\t", [chr(c) for c in range(0x80, 0x2E00)], "𐐀😀かー한"]
    texts = ["".join(rng.choice(rng.choice(pools)) for _ in range(rng.randrange(30))) for _ in range(3000)]
    for text, found in zip(texts, words(texts), strict=True):
        spaced = " "
        for c in unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()):
            kind = unicodedata.category(c)[0]
            spaced += c if kind in "LN" or (kind == "M" and spaced[-1] != " ") else " "
        assert found == spaced.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("艾达·洛芙用星云 X1看Ⅳ型舰", "艾达·洛芙 用 星云_x1 看 iv型舰"),
        ("星云　 \tＸ１。星云 X12", "星云_x1 星云 x12"),
        ("New York, new york city; renew york, new yorker", "new_york new_york_city renew york new yorker"),
        ("the .NET, asp.net", "the .net asp .net"),
        ("𠮷田进球😀😀", "𠮷田 进球 😀 😀"),
        ("ฉันรักแมวมาก", "ฉันรัก แมว มาก"),
        ("$5 a b, a  b c++", "$ 5 a_b a_b c"),
        ("买蓝莓酱饼", "买 蓝莓酱饼"),
    ],
)
def test_dictionary_entries_stay_whole(words, text, expected):
    entries = "星云 X1,艾达·洛芙,Ⅳ型舰,new york,New York City,.net,𠮷田,😀,แมว,$,a B,C++ 0,蓝莓酱饼 50"
    assert words([text], user_dictionary=tuple(entries.split(","))) == [expected.split()]


def test_nothing_joins_across_documents(words):
    texts = ["c", "++", "今", "天", "e", "\u0301", "x", "c++", "at&t", "x"]
    assert words(texts) == [["c"], [], ["今"], ["天"], ["e"], [], ["x"], ["c++"], ["at&t"], ["x"]]


def test_stop_words_are_folded_like_the_text(words):
    settings = {"stop_words": ("ＴＨＥ", "don’t", "的", "New York"), "user_dictionary": ("new york",)}
    assert words(["The cats don't", "the", "我的猫 new york new"], **settings) == [
        ["cats"],
        [],
        ["我", "猫", "new"],
    ]


def test_built_in_stop_words_are_words_that_the_tokenizer_gives(words):
    stops = read_stop_words("chinese") + read_stop_words("english")
    assert len(stops) > 500
    assert words(stops) == [[word] for word in stops]
    assert not any(words(stops, stop_words=stops))


def test_simplify_reaches_text_entries_and_stop_words(words):
    settings = {"simplify": True, "user_dictionary": ("藍莓醬餅",), "stop_words": ("這個",)}
    expected = [["电脑网络"], [], ["蓝莓酱饼", "a", "b"]]
    assert words(["電腦網絡", "", "这个蓝莓酱饼 A\0b"], **settings) == words(
        ["电脑网络", "", "這個藍莓醬餅 a b"], **settings
    )
    assert words(["電腦網絡", "", "这个蓝莓酱饼 A\0b"], **settings) == expected


def test_stems_follow_stop_words(words):
    texts = ["Running runs was generously", "", "猫 cafés skies dying"]
    stem = Stemmer.Stemmer("english").stemWords
    assert words(texts, stem=True) == [stem(line) for line in words(texts)]
    assert words(texts[:1], stem=True, stop_words=("runs", "was")) == [["run", "generous"]]


@pytest.mark.parametrize(("module", "option"), [("opencc", "simplify"), ("Stemmer", "stem")])
def test_a_missing_extra_is_named(words, monkeypatch, module, option):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"mrclassify\[{option}\]"):
        words(["a"], lead_words=987, **{option: True})


def textrank_by_matrix(sequence, keep):
    distinct = list(Counter(sequence))
    places = [distinct.index(word) for word in sequence]
    links = np.zeros((len(distinct), len(distinct)))
    for distance in range(1, 5):
        np.add.at(links, (places[:-distance], places[distance:]), 1)
    links += links.T
    np.fill_diagonal(links, 0)
    walk = links / np.maximum(links.sum(axis=0), 1)
    scores = np.linalg.solve(np.eye(len(distinct)) - 0.85 * walk, np.full(len(distinct), 0.15))
    best = {distinct[place] for place in np.argsort(-scores.round(9), kind="stable")[:keep]}
    return [word for word in sequence if word in best]


def test_textrank_agrees_with_the_exact_solution(words):
    rng = random.Random(0)
    vocabulary = [*"猫狗鱼鸟山水火木金土日月", "电脑", "网络", "足球", "比赛", "gpu", "x1"]
    sequences = [["猫", *rng.choices(vocabulary, range(1, 19), k=rng.randrange(60))] for _ in range(200)]
    expected = [textrank_by_matrix(sequence, 4) for sequence in sequences]
    assert words(map(" ".join, sequences), textrank=4) == expected


def test_textrank_leaves_documents_without_han_words(words):
    assert words(["a b c d", "", "猫 猫", "a 猫 c"], textrank=1) == [list("abcd"), [], ["猫", "猫"], ["a"]]
