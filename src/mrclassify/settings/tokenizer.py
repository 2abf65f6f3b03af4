"""How text becomes terms."""

from dataclasses import dataclass

from mrclassify.settings.option import option


@dataclass(frozen=True)
class TokenizerSettings:
    user_dictionary: tuple[str, ...] = option(
        (), "words to keep whole, one a line: word [frequency] [tag]", metavar="FILE"
    )
    stop_words: tuple[str, ...] = option(
        (), "words to drop: chinese, english, a file of one a line, or none", metavar="LIST"
    )
    word_ngrams: int = option(1, "also count runs of up to N words", between=(1, 5), metavar="N")
    char_ngrams: int = option(0, "also count runs of up to N characters", between=(0, 8), metavar="N")
    lead_words: int = option(0, "count the first N words again, apart", between=(0, 10_000), metavar="N")
    lead_characters: int = option(
        0,
        "count Han and other unspaced characters and pairs among the first N",
        between=(0, 10_000),
        metavar="N",
    )
    simplify: bool = option(False, "fold traditional Chinese to simplified")
    stem: bool = option(False, "reduce English words to their stems")
    textrank: int = option(
        0, "keep each Chinese document's N best words by TextRank", between=(0, 1_000_000), metavar="N"
    )
