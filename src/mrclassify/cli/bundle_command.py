"""``mrclassify bundle``."""

import argparse
import logging

from mrclassify.errors import InputError
from mrclassify.runners.bundle import write_bundle
from mrclassify.runners.paths import is_uri
from mrclassify.runners.storage import Storage
from mrclassify.settings.running import RunOptions

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    if is_uri(output) or not output.endswith(".tar.gz"):
        raise InputError(
            f"--output {output}: give a local name that ends in .tar.gz, by which Hadoop unpacks it."
        )
    Storage(RunOptions()).check_writable(output, "--output")
    needs = write_bundle(output, arguments.with_python)
    log.info("Wrote %s, for --bundle. The nodes need %s.", output, needs)
