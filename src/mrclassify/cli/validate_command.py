"""``mrclassify validate``."""

import argparse

from mrclassify.cli.session import Session, print_json
from mrclassify.outputs.plain_tables import format_classes, format_table
from mrclassify.pipelines.validation import FIGURES, validate
from mrclassify.runners.choose import open_runner
from mrclassify.settings.resolve import describe


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    source, settings = session.training_input()
    with open_runner(session.running) as runner:  # a line for each fold says more than one for each job
        result = validate(source, settings, runner, arguments.folds, arguments.repeats, arguments.seed)
    if arguments.json:
        print_json({**result, "settings": describe(settings)})
        return
    rows = [
        [f"{fold['repeat']}.{fold['fold']}", *(fold[name] for name in ("rows", *FIGURES))]
        for fold in result["folds"]
    ]
    rows.append(["mean", "", *(result[name] for name in FIGURES)])
    rows.append(["deviation", "", *result["deviation"].values()])
    print(format_classes(result["classes"]), format_table(["fold", "rows", *FIGURES], rows), sep="\n\n")
