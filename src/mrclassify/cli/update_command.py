"""``mrclassify update``."""

import argparse
import logging

from mrclassify.cli.session import Session
from mrclassify.pipelines.scoring import expectation_of
from mrclassify.pipelines.updating import update

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    output = arguments.output or arguments.model
    model = session.storage.load_model(arguments.model)
    source = session.source(expectation_of(model, labelled=True))
    with session.runner() as runner:
        updated = update(model, source, runner)
    session.storage.save_model(updated, output)
    added = sorted(set(updated.classes) - set(model.classes))
    log.info("Wrote %s%s.", output, f", with the new classes {', '.join(added)}" if added else "")
