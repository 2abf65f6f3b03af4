"""A line of a user dictionary: ``word [frequency] [tag]``, where the word may hold spaces."""

import re

from mrclassify.errors import InputError
from mrclassify.text.characters import fold, is_han

LONGEST_ENTRY = 200  # bounds the work at each position of a text

_FREQUENCY = re.compile("[0-9]+")
_NOT_A_FREQUENCY = re.compile(r"-[0-9]+|[0-9]+[.,][0-9]+")
# After a Latin word only jieba's usual tags count as tags, so that "new york" and "plan b" stay entries.
_USUAL_TAG = re.compile("n[grstwxz]?|nrt|nrfg|v[dgn]?|ad|eng")
_TERM_PREFIXES = ("lead:", "char:", "gram:")


def parse_entry(line: str) -> tuple[str, int | None]:
    """The word and its frequency, if it has one."""
    fields = line.split()
    if len(fields) > 2 and _FREQUENCY.fullmatch(fields[-1]) and _is_tag(fields[-2], fields[-3]):
        raise InputError(
            f"{line!r} has its tag before its frequency. Write: word [frequency] [tag]. "
            f"If {fields[-2]!r} belongs to the word, write it in capitals."
        )
    word_end = -3 if len(fields) > 2 and _FREQUENCY.fullmatch(fields[-2]) else -2
    if len(fields) > 1 and _is_tag(fields[-1], fields[word_end]):
        fields.pop()
    if len(fields) > 1 and _NOT_A_FREQUENCY.fullmatch(fields[-1]) and not fields[-2].isascii():
        raise InputError(
            f"{line!r} has the frequency {fields[-1]}. Write a whole number, 0 or more; "
            f"if {fields[-1]} belongs to the word, add a frequency after it."
        )
    digits = fields.pop() if len(fields) > 1 and _FREQUENCY.fullmatch(fields[-1]) else None
    word = " ".join(fields)
    if not 0 < len(word) <= LONGEST_ENTRY:
        raise InputError(
            f"an entry has {len(word):,} characters. Write one word a line, of 1 to {LONGEST_ENTRY}."
        )
    if digits and len(digits) > 15:
        raise InputError(f"the frequency of {word!r} has over 15 digits. Write a smaller one.")
    if fold(word).startswith(_TERM_PREFIXES):
        raise InputError(f"{word!r} starts like a derived term ({', '.join(_TERM_PREFIXES)}). Remove it.")
    return word, None if digits is None else int(digits)


def _is_tag(field: str, word: str) -> bool:
    return bool(re.fullmatch("[a-z]+", field) and (is_han(word[-1]) or _USUAL_TAG.fullmatch(field)))
