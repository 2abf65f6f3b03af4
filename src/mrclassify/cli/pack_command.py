"""``mrclassify pack``."""

import argparse
import logging

from mrclassify.cli.session import Session
from mrclassify.errors import InputError
from mrclassify.inputs.packing import pack
from mrclassify.inputs.source import Expectation
from mrclassify.runners.folder import new_folder

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    source = session.source(Expectation(labelled=not arguments.unlabelled))
    with (
        session.storage.replacing(arguments.output, arguments.overwrite) as draft,
        new_folder(session.storage.store(draft), draft) as folder,
    ):
        parts = pack(source, folder, arguments.part_mb << 20)
        if not parts:
            raise InputError(f"{source.name}: has no rows to pack.")
    log.info("%s", source.summary())
    log.info("Packed them into %s (part files: %d).", arguments.output, len(parts))
