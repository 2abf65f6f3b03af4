"""``mrclassify tokenize``."""

import argparse
import collections
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from mrclassify.cli.session import Session
from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation
from mrclassify.lexicon_cache import tokenizer_for
from mrclassify.rows import Rows
from mrclassify.runners.threads import available_cores
from mrclassify.settings.option import given
from mrclassify.settings.resolve import resolve
from mrclassify.settings.training import Settings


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

    workers = session.running.workers or available_cores()
    pending: collections.deque[Future[bytes]] = collections.deque()
    with ThreadPoolExecutor(workers) as pool:
        for load in source.batches():
            pending.append(pool.submit(lines, load))
            if len(pending) > workers:
                sys.stdout.buffer.write(pending.popleft().result())
        sys.stdout.buffer.writelines(future.result() for future in pending)
    source.finish()
