"""``mrclassify train``."""

import argparse
import logging
from pathlib import Path

from mrclassify.cli.evaluate_command import present
from mrclassify.cli.session import Session, print_json
from mrclassify.errors import InputError, JobError
from mrclassify.formulas.metrics import summarize
from mrclassify.pipelines.scoring import evaluate, expectation_of
from mrclassify.pipelines.training import train
from mrclassify.runners.subset import SubsetRunner
from mrclassify.settings.resolve import describe
from mrclassify.stats.subsets import Holdout

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    _check_flags(session)
    source, settings = session.training_input()
    if arguments.stages and settings.kind != "text":
        raise InputError("--stages applies to text, and this input is a table of numbers; drop it.")
    session.try_opening(arguments.test or [], source, settings)
    subset = Holdout(arguments.holdout, testing=False) if arguments.holdout else None

    with session.runner() as runner:
        training = SubsetRunner(runner, subset) if subset else runner
        model, training_rows = train(
            source, settings, training, " These are the rows outside --holdout." if subset else ""
        )
        if arguments.stages:
            from mrclassify.pipelines.stages import write_stages

            write_stages(source, model.settings, training, Path(arguments.stages), subset)
        evaluation = None
        if arguments.test:
            test = session.source(expectation_of(model, labelled=True), arguments.test)
            evaluation = evaluate(model, test, runner, training_rows=training_rows)
        elif subset:
            testing = SubsetRunner(runner, Holdout(subset.share, testing=True))
            evaluation = evaluate(model, source, testing, note=" These are the --holdout rows.")

    if evaluation and arguments.min_macro_f1 is not None:
        macro_f1 = summarize(evaluation)["macro_f1"]
        if macro_f1 < arguments.min_macro_f1:
            present(evaluation, model, arguments)
            raise JobError(
                f"macro-F1 is {macro_f1:.4f}, below --min-macro-f1 {arguments.min_macro_f1}; "
                f"{arguments.model} is left as it was."
            )
    session.storage.save_model(model, arguments.model)
    log.info("Wrote %s (%s).", arguments.model, settings.method)
    if evaluation:
        present(evaluation, model, arguments)
    elif arguments.json:
        sizes = model.sizes_by_class()
        print_json(
            {"training_rows": sum(sizes.values()), "class_sizes": sizes, "settings": describe(model.settings)}
        )


def _check_flags(session: Session) -> None:
    arguments = session.arguments
    for flag, value in (("--min-macro-f1", arguments.min_macro_f1), ("--report", arguments.report)):
        if value is not None and not (arguments.test or arguments.holdout):
            raise InputError(f"{flag} needs rows to test on; add --test INPUT or --holdout 0.2.")
    if arguments.stages and Path(arguments.stages).exists() and not Path(arguments.stages).is_dir():
        raise InputError(f"--stages {arguments.stages} is a file; name a folder.")
