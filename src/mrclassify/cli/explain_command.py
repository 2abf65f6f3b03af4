"""``mrclassify explain``."""

import argparse
import logging
from typing import Any

from mrclassify.cli.session import Session, print_json
from mrclassify.outputs.plain_tables import format_table, printable
from mrclassify.pipelines.scoring import expectation_of

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    model = session.storage.load_model(arguments.model)
    source = session.source(expectation_of(model, labelled=False))
    first_row = 1
    for rows in (rows for load in source.batches() for rows in model.slices(load())):
        ids = map(str, range(first_row, first_row + len(rows))) if rows.ids is None else rows.ids.tolist()
        for row_id, explanation in zip(ids, model.explanations(rows, arguments.parts), strict=True):
            (print_json if arguments.json else _print_table)({"id": row_id, **explanation})
        first_row += len(rows)
    source.finish()
    log.info("%s", source.summary())


def _print_table(explanation: dict[str, Any]) -> None:
    heading = "{id}: {label} (probability {probability:.4f}), {score:.4f} ahead of {rival}".format(
        **explanation
    )
    print(
        printable(heading)
        + ("" if explanation["known"] else "; nothing in the row is known, so the prior decides")
    )
    names = list(explanation["parts"][0]) if explanation["parts"] else []
    if names:
        print(format_table(names, [[part.get(name) for name in names] for part in explanation["parts"]]))
    print()
