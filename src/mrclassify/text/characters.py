"""What the kernels know of each character, in one table built from ``unicodedata``."""

import re
import unicodedata

import numpy as np

from mrclassify.arrays import Bytes, Int32s, Int64s
from mrclassify.kernels import subkernel
from mrclassify.records import record
from mrclassify.strings import Strings
from mrclassify.text.utf8 import padded, u64

# A character's kind, in the table's low bits. The kinds from UNSPACED_MARK up get character terms.
SEPARATOR = 0
MARK = 1  # continues a word but starts none
LETTER = 2  # or digit
UNSPACED_MARK = 3
UNSPACED = 4  # a letter of a script whose words no spaces set apart
RARE_HAN = 5  # outside the segmenter's range: a word by itself
HAN = 6
KIND = 0xFF

# Above the kind: the combining class, or COMPOSES. Above that: the number of its replacement, or 0.
CLASS_SHIFT, REPLACEMENT_SHIFT = 8, 16
COMPOSES = 0xFF

FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5
_LAST_LISTED = 0x3FFFF  # later planes hold no letters

_KINDS = {"L": LETTER, "N": LETTER, "M": MARK}
_RARE_HAN = re.compile("[\u3005\u3007\u3400-\u4dbf\u9fd6-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
# Thai, Lao, Tibetan, Myanmar, Khmer, kana, and Hangul, whose particles cling to their words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u31f0-\u31ff\uac00-\ud7a3]")


@record
class Characters:
    table: Int32s
    replacements: Bytes
    replacement_offsets: Int64s


def fold(text: str) -> str:
    """NFKC and case folding. Folding can undo a composition, hence NFKC again."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def build_characters() -> Characters:
    assigned = [c for c in map(chr, range(_LAST_LISTED)) if unicodedata.category(c) not in ("Cn", "Co", "Cs")]
    pairs = [parts for c in assigned if len(parts := unicodedata.decomposition(c).split()) == 2]
    composing = {chr(int(second, 16)) for first, second in pairs if _composes(first, second)}
    composing.update(map(chr, [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]))  # Hangul vowels and finals
    entries, replacements = [], [""]
    for character in assigned:
        folded, first = fold(character), unicodedata.normalize("NFKD", character)[0]
        combining = unicodedata.combining(first)
        if first in composing or (combining and folded != character):
            combining = COMPOSES
        entries.append(_kind(character) | combining << CLASS_SHIFT)
        if folded != character:
            entries[-1] |= len(replacements) << REPLACEMENT_SHIFT
            replacements.append(folded)
    table = np.zeros(_LAST_LISTED + 1, np.int32)
    table[list(map(ord, assigned))] = entries
    strings = Strings.of(replacements)
    return Characters(table, padded(strings.data), strings.offsets)


def _composes(first: str, second: str) -> bool:
    if first.startswith("<"):
        return False
    return len(unicodedata.normalize("NFC", chr(int(first, 16)) + chr(int(second, 16)))) == 1


def is_han(character: str) -> bool:
    return _kind(character) in (HAN, RARE_HAN)


def _kind(character: str) -> int:
    if FIRST_HAN <= ord(character) <= LAST_HAN:
        return HAN
    if _RARE_HAN.match(character):
        return RARE_HAN
    kind = _KINDS.get(unicodedata.category(character)[0], SEPARATOR)
    if kind != SEPARATOR and _UNSPACED.match(character):
        return UNSPACED if kind == LETTER else UNSPACED_MARK
    return kind


@subkernel
def describe(table: Int32s, code_point: int) -> int:
    return table[u64(code_point if code_point < _LAST_LISTED else _LAST_LISTED)]
