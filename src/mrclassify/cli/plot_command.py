"""``mrclassify plot``."""

import argparse
import logging
from pathlib import Path

from mrclassify.cli.session import Session
from mrclassify.errors import InputError
from mrclassify.files import atomic_write
from mrclassify.formulas.partitions import attribute_position
from mrclassify.models.grid import GridModel
from mrclassify.outputs.grid_plot import write_plot
from mrclassify.runners.paths import is_uri

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    format = Path(arguments.output).suffix.lower().removeprefix(".")
    if format not in ("png", "svg", "pdf") or is_uri(arguments.output):
        raise InputError(f"--output is {arguments.output!r}; give a local file ending in .png, .svg or .pdf.")
    storage = Session(arguments).storage
    storage.check_writable(arguments.output, "--output")
    model = storage.load_model(arguments.model)
    if not isinstance(model, GridModel):
        raise InputError(f"{arguments.model} classifies text; plot takes a model of a table of numbers.")
    x, y = (attribute_position(f"--{axis}", getattr(arguments, axis), model.names) for axis in "xy")
    if x == y:
        raise InputError(f"--x and --y are both {model.names[x]!r}; name two different attributes.")
    with atomic_write(arguments.output) as stream:
        write_plot(model, x, y, stream, format)
    log.info("Wrote %s.", arguments.output)
