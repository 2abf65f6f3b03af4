"""Run experiments of the four papers; each writes NAME.tsv and NAME.png."""

import argparse
import logging
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from experiments import chi_nb, grid_gaussian, improved_chi_knn, inbcs
from experiments.corpora import ORIGINS, Split, load
from experiments.lab import Experiment
from experiments.results import write_plot, write_table
from mrclassify.errors import InputError, JobError
from mrclassify.outputs.plain_tables import format_table
from mrclassify.settings.option import add_flags, given
from mrclassify.settings.reading import ReadingOptions
from mrclassify.settings.running import RunOptions

log = logging.getLogger("experiments")

EXPERIMENTS = (
    chi_nb.EXPERIMENTS | improved_chi_knn.EXPERIMENTS | inbcs.EXPERIMENTS | grid_gaussian.EXPERIMENTS
)


def main(command_line: Sequence[str]) -> int:
    """An experiment that cannot run does not stop the others."""
    arguments = _parser().parse_args(command_line)
    failures = {}
    for name in EXPERIMENTS if "all" in arguments.names else arguments.names:
        try:
            _run(name, arguments)
        except (InputError, JobError, OSError) as error:
            failures[name] = error
    for message in dict.fromkeys(map(str, failures.values())):
        names = ", ".join(name for name, error in failures.items() if str(error) == message)
        print(f"{names}: error: {message}", file=sys.stderr)
    return max((2 if isinstance(error, InputError) else 1 for error in failures.values()), default=0)


def _run(name: str, arguments: argparse.Namespace) -> None:
    start, experiment = time.perf_counter(), EXPERIMENTS[name]
    splits = _splits(experiment, arguments)
    if any(split.kind != experiment.kind for split in splits.values()):
        mismatch = f"this takes {experiment.kind}, which {arguments.data} does not hold"
        if "all" not in arguments.names:
            raise InputError(f"{mismatch}. Give other DATA, or none.")
        log.info("Skipped %s: %s.", name, mismatch)
        return
    arguments.results.mkdir(parents=True, exist_ok=True)
    options = RunOptions(**given(arguments, RunOptions))
    rows = [
        {"corpus": corpus, **row}
        for corpus, split in splits.items()
        for row in experiment.run(split, options)
    ]
    print(f"{name}\n{format_table(list(rows[0]), [list(row.values()) for row in rows])}\n", flush=True)
    write_table(arguments.results / f"{name}.tsv", rows)
    write_plot(arguments.results / f"{name}.png", rows, experiment.plot)
    log.info("Wrote %s.tsv and .png in %.0f s.", arguments.results / name, time.perf_counter() - start)


def _splits(experiment: Experiment, arguments: argparse.Namespace) -> dict[str, Split]:
    if arguments.data:
        reading = ReadingOptions(**given(arguments, ReadingOptions))
        return {Path(arguments.data).absolute().name: load(arguments.data, reading)}
    splits, absent = {}, []
    for name in experiment.corpora:
        if name not in ORIGINS or (arguments.shared / name).is_dir():
            split = load(str(arguments.shared / name) if name in ORIGINS else name, ReadingOptions())
            splits[name] = split.only(experiment.classes) if experiment.classes else split
        else:
            absent.append(f"{name} (from {ORIGINS[name]})")
    lacking = f"{arguments.shared} lacks {', '.join(absent)}"
    if not splits:
        raise InputError(
            f"{lacking}. Give DATA=20newsgroups, which scikit-learn downloads, or DATA=PATH for a labelled "
            "file or a folder with train and test files. See docs/papers.md."
        )
    if absent:
        log.warning("%s; running on the rest.", lacking)
    return splits


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m experiments", description=__doc__)
    names = ["all", *EXPERIMENTS]
    parser.add_argument("names", nargs="+", choices=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--data", help="a folder with train and test files, a labelled file, or 20newsgroups")
    parser.add_argument("--shared", type=Path, default="../shared/data", help="the public corpora's folder")
    parser.add_argument("--results", type=Path, default="results", help="where tables and plots go")
    add_flags(parser.add_argument_group("running").add_argument, RunOptions)
    add_flags(parser.add_argument_group("reading --data").add_argument, ReadingOptions)
    return parser


if __name__ == "__main__":
    for logger in (log, logging.getLogger("mrclassify")):
        logger.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    sys.exit(main(sys.argv[1:]))
