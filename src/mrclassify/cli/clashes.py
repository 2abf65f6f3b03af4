"""Refusing a call that would write over a local file that it reads, or write one file twice."""

import argparse
import contextlib
import glob
import os
from collections.abc import Iterator
from pathlib import Path

from mrclassify.errors import InputError
from mrclassify.settings.option import flag_of

STAGES = ("totalnews", "wordcount", "CHI", "TF-IDF", "weight")
_READ = ("inputs", "test", "user_dictionary", "stop_words", "conf_path")
_WRITTEN = ("output", "report", "bad_rows_file")


def refuse_clashes(arguments: argparse.Namespace) -> None:
    options = {name: value for name, value in vars(arguments).items() if value}
    read = [path for name in _READ for path in options.get(name, ())]
    written = [(flag_of(name), options[name]) for name in _WRITTEN if options.get(name, "-") != "-"]
    if "stages" in options:
        written += [("--stages", os.path.join(options["stages"], f"{name}.tsv")) for name in STAGES]
    if options.get("model") == "-":
        raise InputError("--model takes a file, not - for a stream; give a file name.")
    if arguments.command == "train" or (arguments.command == "update" and "output" not in options):
        written.append(("--model", arguments.model))
    elif "model" in options:
        read.append(arguments.model)

    flags: dict[Path, str] = {}
    for flag, path in written:
        target = Path(path).resolve()
        if flags.setdefault(target, flag) != flag:
            raise InputError(f"{flags[target]} and {flag} both write {path}. Rename one.")
        in_place = (arguments.command, flag) == ("update", "--output")
        others = [each for each in read if not (in_place and each is arguments.model)]
        if target.is_file() and any(_reads(each, target) for each in _expanded(others)):
            raise InputError(
                f"{flag} {path} is also an input of this run, which writing would destroy. Rename one."
            )


def _expanded(paths: list[str]) -> Iterator[str]:
    for path in paths:
        yield from [path] if path == "-" or os.path.exists(path) else glob.glob(path, recursive=True)


def _reads(path: str, target: Path) -> bool:
    with contextlib.suppress(OSError):
        same = os.path.samestat(os.stat(0 if path == "-" else path), target.stat())
        return same or (path != "-" and target.is_relative_to(Path(path).resolve()))
    return False
