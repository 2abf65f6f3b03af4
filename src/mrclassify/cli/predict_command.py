"""``mrclassify predict``."""

import argparse
import contextlib
import sys

from mrclassify.cli.session import Session
from mrclassify.files import atomic_write
from mrclassify.outputs.prediction_files import grouped_by_class, numbered_columns, writer_for
from mrclassify.outputs.predictions import PredictionTable
from mrclassify.pipelines.scoring import expectation_of, predict
from mrclassify.settings.option import check, given
from mrclassify.settings.predicting import PredictionOptions


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    options = PredictionOptions(**given(arguments, PredictionOptions))
    check(options)
    model = session.storage.load_model(arguments.model)
    source = session.source(expectation_of(model, labelled=False))
    output = None if arguments.output == "-" else arguments.output
    write = writer_for(output, arguments.json)
    session.check_writable(output, "--output", arguments.model)
    table = PredictionTable(model.classes, options, source.kept_columns)
    with session.runner() as runner:
        batches = numbered_columns(table, predict(model, source, runner, options))
        with atomic_write(output) if output else contextlib.nullcontext(sys.stdout.buffer) as stream:
            write(stream, table.header, grouped_by_class(batches) if arguments.group_by_class else batches)
