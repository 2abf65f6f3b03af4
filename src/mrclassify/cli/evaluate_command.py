"""``mrclassify evaluate``."""

import argparse

from mrclassify.cli.session import Session, print_json
from mrclassify.formulas.metrics import summarize
from mrclassify.models.base import Model
from mrclassify.outputs.plain_tables import format_metrics
from mrclassify.pipelines.scoring import evaluate, expectation_of
from mrclassify.settings.resolve import describe
from mrclassify.stats.evaluation import Evaluation


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    model = session.storage.load_model(arguments.model)
    source = session.source(expectation_of(model, labelled=True))
    with session.runner() as runner:
        evaluation = evaluate(model, source, runner, arguments.class_prior)
    present(evaluation, model, arguments)


def present(evaluation: Evaluation, model: Model, arguments: argparse.Namespace) -> None:
    metrics = summarize(evaluation)
    if arguments.report:
        from mrclassify.outputs.report import write_report

        write_report(arguments.report, model, evaluation)
    if arguments.json:
        print_json({**metrics, "settings": describe(model.settings)})
    else:
        print(format_metrics(metrics))
