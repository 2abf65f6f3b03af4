import pytest

from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.strings import Strings


@pytest.fixture
def words():
    """Each text's words under some settings."""

    def words_of(texts, **settings):
        lines = tokenizer_for(TokenizerSettings(**settings)).words(Strings.of(texts)).tolist()
        return [line.split(" ") if line else [] for line in lines]

    return words_of


@pytest.fixture
def count():
    return lambda texts, **settings: tokenizer_for(TokenizerSettings(**settings)).count(Strings.of(texts))
