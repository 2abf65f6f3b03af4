"""``mrclassify inspect``."""

import argparse

from mrclassify.cli.session import Session, print_json
from mrclassify.errors import InputError
from mrclassify.models.file import FORMAT_VERSION
from mrclassify.outputs.plain_tables import format_table, printable
from mrclassify.settings.option import flag_of
from mrclassify.settings.resolve import describe


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.path) == bool(arguments.model):
        raise InputError("Name one model: mrclassify inspect MODEL.")
    model = Session(arguments).storage.load_model(arguments.path or arguments.model)
    facts = {
        "method": model.settings.method,
        "format_version": FORMAT_VERSION,
        "training_rows": int(model.class_sizes.sum()),
        "calibrated": model.calibration is not None,
        **model.describe(arguments.terms),
    }
    settings, sizes = describe(model.settings), model.sizes_by_class()
    if arguments.json:
        print_json({**facts, "classes": sizes, "settings": settings})
        return
    best_terms = facts.pop("best_terms", None)
    print(
        *(printable(f"{name.replace('_', ' ')}: {value}") for name, value in facts.items()),
        sep="\n",
        end="\n\n",
    )
    header, rows = ["class", "rows"], [[label, size] for label, size in sizes.items()]
    if best_terms:
        header, rows = [*header, "best terms"], [[*row, ", ".join(best_terms[row[0]])] for row in rows]
    print(format_table(header, rows), end="\n\n")
    print(
        format_table(["setting", "value"], [[flag_of(name), str(value)] for name, value in settings.items()])
    )
