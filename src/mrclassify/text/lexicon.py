"""The tables that the tokenizer runs on, built from jieba's data and a user's entries."""

import dataclasses
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s
from mrclassify.records import record
from mrclassify.text.characters import FIRST_HAN, LAST_HAN, Characters, build_characters, fold
from mrclassify.text.phrases import Phrases, build_phrases
from mrclassify.text.segmenter import ALPHABET, ONCE, REMOVED, START, STATES
from mrclassify.text.trie import TrieBuilder

_HAN_WORD = re.compile(f"[{chr(FIRST_HAN)}-{chr(LAST_HAN)}]+")
_IMPOSSIBLE = -3.14e100  # jieba's own logarithm of 0, which decides its ties

Probabilities = Mapping[str, float]


@record
class Lexicon:
    characters: Characters
    phrases: Phrases
    trie: Int32s  # Han words, to places in frequencies and weights
    frequencies: Int64s
    total: int
    weights: Float64s  # ln(frequency / total)
    transitions: Float64s  # the hidden Markov model, in logarithms: state by next state
    emissions: Float64s  # label by state


def build_lexicon(
    entries: Iterable[tuple[str, int]],
    start: Probabilities,
    transitions: Mapping[str, Probabilities],
    emissions: Mapping[str, Probabilities],
) -> Lexicon:
    words = _Dictionary(TrieBuilder(ALPHABET), [0, 0, 1], 0, [])
    for word, frequency in entries:
        words.add(word, frequency)
    moves, emitted = np.full((START + 1, len(STATES)), _IMPOSSIBLE), np.empty((ALPHABET, len(STATES)))
    for state, name in enumerate(STATES):
        moves[:, state] = [*(transitions[source].get(name, _IMPOSSIBLE) for source in STATES), start[name]]
        emitted[:, state] = [emissions[name].get(chr(FIRST_HAN + i), _IMPOSSIBLE) for i in range(ALPHABET)]
    return Lexicon(build_characters(), transitions=moves, emissions=emitted, **words.tables())


def with_entries(lexicon: Lexicon, entries: Iterable[tuple[str, int | None]]) -> Lexicon:
    """Add folded words in order, as jieba's ``add_word`` does. A frequency of 0 removes a word."""
    builder = TrieBuilder(ALPHABET, lexicon.trie)
    words = _Dictionary(builder, lexicon.frequencies.tolist(), lexicon.total, lexicon.phrases.entries)
    for word, frequency in entries:
        words.add(word, words.frequency_to_keep_whole(word) if frequency is None else frequency)
    return dataclasses.replace(lexicon, **words.tables())


class _Dictionary:
    def __init__(self, builder: TrieBuilder, frequencies: list[int], total: int, phrases: list[str]) -> None:
        self._builder, self._total, self._phrases = builder, total, set(phrases)
        self._frequencies = frequencies
        self._places = {frequency: place for place, frequency in enumerate(frequencies)} | {0: REMOVED}

    def add(self, word: str, frequency: int) -> None:
        self._total += frequency
        if _HAN_WORD.fullmatch(word):
            if frequency not in self._places:
                self._places[frequency] = len(self._frequencies)
                self._frequencies.append(frequency)
            self._builder.put(_labels(word), self._places[frequency])
        elif frequency:
            self._phrases.add(fold(word))
        else:
            self._phrases.discard(fold(word))

    def frequency_to_keep_whole(self, word: str) -> int:
        """One more than the word's likeliest division is worth."""
        if not _HAN_WORD.fullmatch(word):
            return 1
        labels, log_total = _labels(word), math.log(self._total)
        # From each position on: the best division's score, and its first word's end and frequency.
        best = {len(word): (0.0, 0, 0)}
        for start in reversed(range(len(word))):
            ends = range(start + 1, len(word) + 1)
            known = [(end, found) for end in ends if (found := self._frequency(labels[start:end], 0))]
            choices = known or [(start + 1, self._frequency(labels[start : start + 1], 1))]
            best[start] = max((math.log(f or 1) - log_total + best[end][0], end, f) for end, f in choices)
        share, position = 1.0, 0
        while position < len(word):
            _, position, frequency = best[position]
            share *= frequency / self._total
        return max(int(share * self._total) + 1, self._frequency(labels, 1))

    def _frequency(self, labels: list[int], default: int) -> int:
        place = self._builder.get(labels)
        return default if place is None else self._frequencies[place]

    def tables(self) -> dict[str, Any]:
        logs = [math.log(frequency) - math.log(self._total) for frequency in self._frequencies[ONCE:]]
        return {
            "phrases": build_phrases(self._phrases),
            "trie": self._builder.build(),
            "frequencies": np.array(self._frequencies, np.int64),
            "total": self._total,
            "weights": np.array([-math.inf] * ONCE + logs),
        }


def _labels(word: str) -> list[int]:
    return [ord(character) - FIRST_HAN for character in word]
