"""The tokenizer: fold, split into words, reduce them as the settings ask, and count."""

import importlib
import re
from types import ModuleType

import numpy as np

from mrclassify.errors import InputError
from mrclassify.rows import Labels
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.strings import Strings
from mrclassify.text.characters import fold
from mrclassify.text.counting import count_terms, distinct_words
from mrclassify.text.entries import parse_entry
from mrclassify.text.folding import fold_texts
from mrclassify.text.lexicon import Lexicon, with_entries
from mrclassify.text.stop_words import key_set, without
from mrclassify.text.terms import TokenBlock
from mrclassify.text.textrank import best_words
from mrclassify.text.utf8 import padded
from mrclassify.text.words import Words, split


class Tokenizer:
    """Safe to share between threads. ``lexicon_cache.tokenizer_for`` makes one."""

    def __init__(self, settings: TokenizerSettings, lexicon: Lexicon) -> None:
        self._settings = settings
        self._simplifier = _extra("opencc", "simplify").OpenCC("t2s") if settings.simplify else None
        self._stemming = _extra("Stemmer", "stem") if settings.stem else None
        entries = [(self._normal(word), count) for word, count in map(parse_entry, settings.user_dictionary)]
        self._lexicon = with_entries(lexicon, entries) if entries else lexicon
        self._table = lexicon.characters.table
        # An apostrophe ends a word, so "don't" can only be dropped as "don" and "t".
        stops = [part for word in settings.stop_words for part in re.split("['’]", self._normal(word))]
        self._stop_keys = key_set(Strings.of(word.replace(" ", "_") for word in stops)) if stops else None

    def count(self, texts: Strings, labels: Labels | None = None) -> TokenBlock:
        return count_terms(self._words(texts), self._table, self._settings, labels)

    def words(self, texts: Strings) -> Strings:
        """Each text's words, with spaces between."""
        return self._words(texts).joined()

    def _normal(self, word: str) -> str:
        word = " ".join(fold(word).split())
        return self._simplifier.convert(word) if self._simplifier else word

    def _words(self, texts: Strings) -> Words:
        text, offsets = fold_texts(texts, self._lexicon.characters)
        if self._simplifier:
            simple = Strings.of(map(self._simplifier.convert, Strings(text[: offsets[-1]], offsets).tolist()))
            text, offsets = padded(simple.data), simple.offsets
        words = split(text, offsets, self._lexicon)
        if self._stop_keys is not None:
            words = without(words, self._stop_keys)
        if self._stemming:
            words = self._stemmed(words, self._stemming)
        if self._settings.textrank:
            words = best_words(words, self._table, self._settings.textrank)
        return words

    def _stemmed(self, words: Words, stemming: ModuleType) -> Words:
        distinct, word_ids = distinct_words(words, self._table)
        stemmer = stemming.Stemmer("english", 0)  # one for each call: threads cannot share it
        stems = Strings.of(stemmer.stemWords(distinct.tolist())).take(word_ids.astype(np.int64))
        return Words(padded(stems.data), stems.offsets.astype(np.int32).repeat(2)[1:-1], words.offsets)


def _extra(module: str, option: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"--{option} needs another package. Run: pip install 'mrclassify[{option}]'"
        ) from None
