"""Rows of text in; blocks of term counts out."""

from collections.abc import Iterable, Iterator

from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.rows import Rows
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.text.terms import TokenBlock


def token_blocks(batches: Iterable[Rows | TokenBlock], settings: TokenizerSettings) -> Iterator[TokenBlock]:
    """What is tokenized already passes through. Batches with no rows are dropped."""
    for batch in filter(len, batches):
        if isinstance(batch, TokenBlock):
            yield batch
        else:
            assert batch.texts is not None
            yield tokenizer_for(settings).count(batch.texts, batch.labels)
