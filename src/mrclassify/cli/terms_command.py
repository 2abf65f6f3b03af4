"""``mrclassify terms``."""

import argparse

from mrclassify.cli.parser import TERMS_DEFAULTS
from mrclassify.cli.session import Session, print_json
from mrclassify.errors import InputError
from mrclassify.outputs.predictions import tsv_field
from mrclassify.pipelines.terms import RankedTerm, ranked_terms
from mrclassify.pipelines.training import label_check
from mrclassify.pipelines.vocabulary import build_vocabulary


def run(arguments: argparse.Namespace) -> None:
    if arguments.select == "none":
        raise InputError("--select none ranks nothing; choose a selector, such as chi.")
    sized = arguments.total_features is not None or arguments.min_score is not None
    defaults = {name: value for name, value in TERMS_DEFAULTS.items() if not (sized and name == "features")}
    session = Session(arguments)
    source, settings = session.training_input(method="nb", **defaults)
    if settings.kind != "text":
        raise InputError(f"--preset {arguments.preset} is for numbers, which have no terms; choose another.")
    with session.runner() as runner:
        vocabulary, _ = build_vocabulary(source, settings, runner, label_check(source))
    if not arguments.json:
        print(*RankedTerm._fields, sep="\t")
    for term in ranked_terms(vocabulary, settings):
        if arguments.json:
            print_json(term._asdict())
        else:
            print(tsv_field(term.label), term.term, f"{term.score:.10g}", *term[3:], sep="\t")
