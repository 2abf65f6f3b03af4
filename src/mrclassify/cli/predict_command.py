"""``mrclassify predict``."""

import argparse
import contextlib
import logging
import sys

from mrclassify.cli.session import Session
from mrclassify.errors import InputError
from mrclassify.files import atomic_write
from mrclassify.inputs.source import Source
from mrclassify.models.base import Model
from mrclassify.outputs.prediction_files import WRITERS, grouped_by_class, numbered_columns, writer_for
from mrclassify.outputs.predictions import PredictionTable, tsv_lines
from mrclassify.pipelines.scoring import expectation_of, predict, run_testing_job
from mrclassify.runners.folder import new_folder, write_parts
from mrclassify.runners.paths import is_uri
from mrclassify.settings.option import check, given
from mrclassify.settings.predicting import PredictionOptions

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    options = PredictionOptions(**given(arguments, PredictionOptions))
    check(options)
    output = None if arguments.output == "-" else arguments.output
    remote_input = any(map(is_uri, arguments.inputs))
    if remote_input and not output:
        raise InputError("Remote input needs an --output folder, such as hdfs:///data/predictions.")
    model = session.storage.load_model(arguments.model)
    source = session.source(expectation_of(model, labelled=False))
    if output and (remote_input or is_uri(output)):
        _predict_into_folder(session, model, source, options)
        return
    write = writer_for(output, arguments.json)
    if output:
        session.storage.check_writable(output, "--output")
    table = PredictionTable(model.classes, options, source.kept_columns)
    with session.runner() as runner:
        batches = numbered_columns(table, predict(model, source, runner, options))
        with atomic_write(output) if output else contextlib.nullcontext(sys.stdout.buffer) as stream:
            write(stream, table.header, grouped_by_class(batches) if arguments.group_by_class else batches)


def _predict_into_folder(session: Session, model: Model, source: Source, options: PredictionOptions) -> None:
    """Headerless TSV part files and ``_SUCCESS``, which a cluster's tasks write themselves."""
    arguments, storage = session.arguments, session.storage
    if arguments.json or arguments.group_by_class or arguments.output.endswith(tuple(WRITERS)):
        raise InputError(
            "With a URI as input or output, --output is a folder of TSV part files, in no order. "
            "Name a folder, and leave out --json and --group-by-class."
        )
    named = source.layout.id is not None or source.layout.kept or source.layout.format == "folders"
    if not named and any(map(is_uri, arguments.inputs)):
        raise InputError(
            "Rows of remote input have no numbers to match predictions by. Add --id-column or --keep-columns."
        )
    table = PredictionTable(model.classes, options, source.kept_columns)
    with (
        storage.replacing(arguments.output, arguments.overwrite) as draft,
        session.runner() as runner,
    ):
        if writer := runner.writing_to(draft):
            run_testing_job(model, source, writer, "lines", options)
        else:
            batches = numbered_columns(table, predict(model, source, runner, options))
            with new_folder(storage.store(draft), draft) as folder:
                write_parts(folder, map(tsv_lines, batches))
    log.info("Wrote %s, with the columns %s.", arguments.output, ", ".join(table.header))
