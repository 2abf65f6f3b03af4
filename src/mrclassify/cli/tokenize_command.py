"""``mrclassify tokenize``."""

import argparse
import logging
import sys
from collections.abc import Callable

import numpy as np

from mrclassify.cli.session import Session
from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation
from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.parallel import ordered_map
from mrclassify.rows import Rows
from mrclassify.settings.option import given
from mrclassify.settings.resolve import resolve
from mrclassify.settings.training import Settings

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    options = given(arguments, Settings)
    if arguments.model and (options or arguments.preset):
        raise InputError("--model brings its own tokenizer settings; drop it or them.")
    settings = (
        session.storage.load_model(arguments.model).settings
        if arguments.model
        else resolve(options, arguments.preset)
    )
    tokenizer = tokenizer_for(settings)
    whole_lines = {} if arguments.format or arguments.text_column else {"format": "lines"}
    source = session.source(
        Expectation(labelled=False, kind="text"), arguments.inputs or ["-"], **whole_lines
    )

    def lines(load: Callable[[], Rows]) -> bytes:
        texts = load().texts
        assert texts is not None
        words = tokenizer.words(texts)
        return np.insert(words.data, words.offsets[1:], ord("\n")).tobytes()

    sys.stdout.buffer.writelines(ordered_map(lines, source.batches(), session.running.workers))
    source.finish()
    log.info("%s", source.summary())
