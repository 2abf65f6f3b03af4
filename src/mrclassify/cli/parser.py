"""The commands and their flags. Nothing heavy is imported here, so that --help is quick."""

import argparse
import functools
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NoReturn

from mrclassify.errors import InputError
from mrclassify.settings.option import add_flags
from mrclassify.settings.predicting import PredictionOptions
from mrclassify.settings.reading import ReadingOptions
from mrclassify.settings.resolve import PRESETS
from mrclassify.settings.running import RunOptions
from mrclassify.settings.text import VocabularySettings
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.settings.training import GROUPS, METHOD_DEFAULTS, Settings

INPUT_HELP = "a file, folder, glob, - for standard input, or an hdfs:// or s3:// URI"
TERMS_DEFAULTS = {"select": "chi", "features": 20}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="mrclassify", description="Classify text and tables of numbers with MapReduce.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, add_arguments in COMMANDS.items():
        about = add_arguments.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        if arguments[:1] == [name]:
            add_arguments(command)
            command.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")
            command.set_defaults(command=name)
            positional = " INPUT..." if command.get_default("takes_input") else ""
            command.usage = f"%(prog)s{positional} [options]"
            return command.parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def _train(parser: argparse.ArgumentParser) -> None:
    """Train a model on labelled rows."""
    _add_model(parser, "where to write the model")
    testing = parser.add_mutually_exclusive_group()
    testing.add_argument(
        "--test", action="append", metavar="INPUT", help="labelled rows to evaluate the model on"
    )
    testing.add_argument(
        "--holdout", type=_between(0, 1), metavar="F", help="evaluate on this share of the rows"
    )
    parser.add_argument(
        "--min-macro-f1",
        type=_between(0, 1, True),
        metavar="F",
        help="keep the old model if the test scores lower",
    )
    parser.add_argument("--stages", metavar="FOLDER", help="also write each stage's results there, as text")
    _add_report(parser)
    _add_settings(parser, GROUPS)
    _add_input(parser)


def _predict(parser: argparse.ArgumentParser) -> None:
    """Label new rows."""
    _add_model(parser)
    parser.add_argument(
        "--output", metavar="PATH", help=".tsv, .csv, .xlsx or .jsonl; a folder for remote input"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an output folder that exists")
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    parser.add_argument("--group-by-class", action="store_true", help="order the rows by predicted label")
    add_flags(parser.add_argument, PredictionOptions)
    _add_input(parser)


def _evaluate(parser: argparse.ArgumentParser) -> None:
    """Score a model on labelled rows."""
    _add_model(parser)
    add_flags(parser.add_argument, PredictionOptions, only="class_prior")
    _add_report(parser)
    _add_input(parser)


def _validate(parser: argparse.ArgumentParser) -> None:
    """Cross-validate a method on stratified folds."""
    parser.add_argument("--folds", type=_at_least(2), default=10, metavar="K", help="default: 10")
    parser.add_argument("--repeats", type=_at_least(1), default=1, metavar="N", help="default: 1")
    parser.add_argument("--seed", type=_at_least(0), default=0, help="decides the folds; default: 0")
    _add_json(parser)
    _add_settings(parser, GROUPS)
    _add_input(parser)


def _update(parser: argparse.ArgumentParser) -> None:
    """Add labelled rows to a model, without its old input."""
    _add_model(parser)
    parser.add_argument("--output", metavar="FILE", help="where to write the result; default: over the model")
    _add_input(parser)


def _explain(parser: argparse.ArgumentParser) -> None:
    """Show the terms or neighbours behind each prediction."""
    _add_model(parser)
    parser.add_argument(
        "--parts", type=_at_least(1), default=10, metavar="N", help="how many to name; default: 10"
    )
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    _add_input(parser)


def _inspect(parser: argparse.ArgumentParser) -> None:
    """Show a model's settings, classes and best terms."""
    parser.add_argument("path", nargs="?", metavar="MODEL", help="the model; the same as --model")
    parser.add_argument("--model", metavar="FILE", help="a model that train wrote")
    parser.add_argument(
        "--terms", type=_at_least(1), default=10, metavar="N", help="for each class; default: 10"
    )
    _add_json(parser)
    add_flags(parser.add_argument, RunOptions, only="conf_path")


def _plot(parser: argparse.ArgumentParser) -> None:
    """Draw a grid model's classes over two attributes."""
    _add_model(parser)
    for axis in ("--x", "--y"):
        parser.add_argument(axis, required=True, metavar="ATTRIBUTE", help="a name, or a number from 1")
    parser.add_argument("--output", required=True, metavar="FILE", help=".png, .svg or .pdf")
    add_flags(parser.add_argument, RunOptions, only="conf_path")


def _audit(parser: argparse.ArgumentParser) -> None:
    """Find empty, duplicate and conflicting rows, imbalance, and overlap with a test set."""
    parser.add_argument("--test", action="append", metavar="INPUT", help="test rows to look for in the input")
    _add_json(parser)
    _add_input(parser)


def _terms(parser: argparse.ArgumentParser) -> None:
    """List each class's best terms, with their scores and document counts."""
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    _add_settings(parser, [TokenizerSettings, VocabularySettings], TERMS_DEFAULTS)
    _add_input(parser)


def _tokenize(parser: argparse.ArgumentParser) -> None:
    """Write each input line as space-separated words."""
    parser.add_argument("--model", metavar="FILE", help="tokenize as this model does")
    derived_terms = ("word_ngrams", "char_ngrams", "lead_words", "lead_characters")
    _add_settings(parser, [TokenizerSettings], without=derived_terms)
    _add_input(parser, nargs="*")


def _pack(parser: argparse.ArgumentParser) -> None:
    """Turn any input into splittable files for HDFS or S3."""
    parser.add_argument("--output", required=True, metavar="FOLDER", help="a local folder or a URI")
    parser.add_argument("--overwrite", action="store_true", help="replace an output folder that exists")
    parser.add_argument(
        "--unlabelled", action="store_true", help="the rows are for predict, and have no labels"
    )
    parser.add_argument(
        "--part-mb",
        type=_at_least(1),
        default=256,
        metavar="MB",
        help="the size of a part file; default: 256",
    )
    _add_input(parser)


def _bundle(parser: argparse.ArgumentParser) -> None:
    """Archive the installed dependencies, for cluster nodes that cannot install them."""
    parser.add_argument("--output", required=True, metavar="FILE.tar.gz", help="what to give to --bundle")
    parser.add_argument("--with-python", action="store_true", help="include this Python too")


COMMANDS = {
    function.__name__.removeprefix("_"): function
    for function in (
        _train,
        _predict,
        _evaluate,
        _validate,
        _update,
        _explain,
        _inspect,
        _plot,
        _audit,
        _terms,
        _tokenize,
        _pack,
        _bundle,
    )
}


def _add_input(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    parser.add_argument("inputs", nargs=nargs, metavar="INPUT", help=INPUT_HELP)
    parser.set_defaults(takes_input=True)
    add_flags(parser.add_argument_group("reading the input").add_argument, ReadingOptions)
    add_flags(parser.add_argument_group("running").add_argument, RunOptions)


def _add_settings(
    parser: argparse.ArgumentParser,
    groups: Iterable[type],
    defaults: Mapping[str, Any] | None = None,
    without: Container[str] = (),
) -> None:
    """``defaults`` are those of a command that has no --method."""

    def add(section: Any, *flags: str, dest: str, help: str, **keywords: Any) -> None:
        methods = METHOD_DEFAULTS if defaults is None else {}
        by_method = [f"{name}: {values[dest]}" for name, values in methods.items() if dest in values]
        default = (defaults or {}).get(dest, getattr(Settings, dest))
        if (default or by_method) and "default" not in help:
            help += f" (default: {'; '.join([str(default), *by_method])})"
        if dest not in without:
            section.add_argument(*flags, dest=dest, help=help, **keywords)

    parser.add_argument("--preset", choices=PRESETS, help="a paper's pipeline as printed; flags override it")
    for group in groups:
        section = parser.add_argument_group(GROUPS[group][0])
        add_flags(functools.partial(add, section), group)


def _add_model(parser: argparse.ArgumentParser, help: str = "a model that train wrote") -> None:
    parser.add_argument("--model", required=True, metavar="FILE", help=help)


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _add_report(parser: argparse.ArgumentParser) -> None:
    _add_json(parser)
    parser.add_argument("--report", metavar="FILE.html", help="also write the results as one web page")


def _at_least(minimum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be {minimum} or more, not {text}")
        return int(text)

    return integer


def _between(low: float, high: float, inclusive: bool = False) -> Callable[[str], float]:
    def fraction(text: str) -> float:
        if not (low < float(text) < high or (inclusive and float(text) in (low, high))):
            raise argparse.ArgumentTypeError(f"must be between {low} and {high}, not {text}")
        return float(text)

    return fraction


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *ignored: Any, **also_ignored: Any) -> None:
        from importlib.metadata import version

        print(f"mrclassify {version('mrclassify')}")
        parser.exit()
