import random
import sys
import unicodedata

import pytest

from mrclassify.strings import Strings
from mrclassify.text import folding
from mrclassify.text.characters import build_characters

ASSIGNED = [
    c for c in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(c) not in ("Cn", "Co", "Cs")
]


@pytest.fixture(scope="module")
def characters():
    return build_characters()


def check(texts, characters):
    data, offsets = folding.fold_texts(Strings.of(texts), characters)
    for text, folded in zip(texts, Strings(data, offsets).tolist(), strict=True):
        expected = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        assert folded == expected, ascii(text)


def test_every_character_alone_and_decomposed(characters):
    check(ASSIGNED, characters)
    check(
        [unicodedata.normalize("NFD", c) for c in ASSIGNED if not unicodedata.is_normalized("NFD", c)],
        characters,
    )


def test_random_mixtures_of_characters_that_interact(characters):
    rng = random.Random(0)
    changing = [
        c for c in ASSIGNED if unicodedata.normalize("NFKD", c).casefold() != c and not "가" <= c <= "힣"
    ]
    pools = [
        changing,
        [c for c in ASSIGNED if unicodedata.category(c)[0] == "M"],
        [unicodedata.normalize("NFKD", c) for c in changing],
        "\u0301\u0307\u0308\u0323\u0327\u0338\u0345\u3099ﾞ\u0316\u0f71\u0f73\u09be",
        "가각\u1100\u1161\u11a8ㄱㅏㄳｶかᾳİǰßেก\u0e38\u0e48",
        ["a", "E", "Z", "@", "[", "`", "{", "=", " ", "猫", "Plain ASCII Text", "x" * 300],
    ]
    check(
        ["".join(rng.choice(rng.choice(pools)) for _ in range(rng.randrange(9))) for _ in range(40_000)],
        characters,
    )


def test_text_that_grows_elevenfold(characters):
    check(["\ufdfa" * 1000, "", "A"], characters)


def test_only_the_stretches_that_need_context_leave_the_kernel(characters, monkeypatch):
    seen = []
    monkeypatch.setattr(folding, "fold", lambda text: seen.append(text) or unicodedata.normalize("NFC", text))
    check(["ＧＰＵ，猫 Café ที่นี่ हिन्दी 한국어", "x" * 999 + "e\u0301" + "x" * 999], characters)
    assert seen == ["e\u0301"]


def test_a_long_heap_of_marks_is_folded_in_bounded_pieces(words):
    assert len(words(["a" + "\u0301\u0316" * 300_000 + " b"])[0]) == 2
