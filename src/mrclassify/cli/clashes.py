"""Refusing a call that would write over what it reads, or write one file twice."""

import argparse
import contextlib
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mrclassify.errors import InputError
from mrclassify.runners.paths import is_uri, place
from mrclassify.runners.storage import Storage
from mrclassify.settings.option import flag_of

_READ = ("inputs", "test", "user_dictionary", "stop_words", "conf_path")
_WRITTEN = ("output", "report", "bad_rows_file")


def written_by(arguments: argparse.Namespace) -> list[tuple[str, str]]:
    """Each path that a call writes, after its flag."""
    options = {name: value for name, value in vars(arguments).items() if value}
    for name in ("model", "stages", "work_dir", *_WRITTEN):
        if options.get(name) == "-" and (arguments.command, name) != ("predict", "output"):
            raise InputError(f"{flag_of(name)} cannot be - for a stream; give a file name.")
    written = [(flag_of(name), options[name]) for name in _WRITTEN if options.get(name, "-") != "-"]
    if "stages" in options:
        from mrclassify.pipelines.stages import STAGE_FILES

        written += [("--stages", os.path.join(options["stages"], name)) for name in STAGE_FILES]
    if arguments.command == "train" or (arguments.command == "update" and "output" not in options):
        written.append(("--model", arguments.model))
    return written


def refuse_clashes(arguments: argparse.Namespace, storage: Storage) -> None:
    options = vars(arguments)
    read = [path for name in _READ for path in options.get(name) or ()]
    if arguments.command == "tokenize" and not arguments.inputs:
        read.append("-")
    if work_dir := options.get("work_dir"):
        _refuse_inside(work_dir, read)
    flags: dict[str, str] = {}
    for flag, target in written_by(arguments):
        if (other := flags.setdefault(place(target), flag)) != flag:
            raise InputError(f"{other} and {flag} both write {target}. Rename one.")
        is_the_model = flag == "--model" or (arguments.command, flag) == ("update", "--output")
        model = None if is_the_model else options.get("model")
        for path in filter(None, [*read, options.get("bundle"), model]):
            if _reads_remote(path, target, storage) if is_uri(path) else _reads_local(path, target):
                raise InputError(
                    f"{flag} {target} is also an input of this run, which writing would destroy. Rename one."
                )


def _refuse_inside(work_dir: str, read: list[str]) -> None:
    work = f"{place(work_dir)}/"
    for path in read:
        if work.startswith(f"{place(path)}/") and "/." not in work.removeprefix(place(path)):
            raise InputError(
                f"--work-dir {work_dir} is inside {path}, so a rerun would read it as input. Choose another."
            )


def _reads_remote(pattern: str, target: str, storage: Storage) -> bool:
    fixed, target = re.split(r"[*?\[{\\]", place(pattern))[0], place(target)
    if not (f"{fixed}/".startswith(f"{target}/") or target.startswith(fixed)):
        return False  # which spares a listing
    return any(f"{place(file.uri)}/".startswith(f"{target}/") for file in storage.list(pattern))


def _reads_local(pattern: str, target: str) -> bool:
    if not (os.path.isfile(target) or os.path.isdir(target)):
        return False
    if pattern == "-":
        with contextlib.suppress(OSError):
            return os.path.samestat(os.stat(0), os.stat(target))
        return False
    paths = [pattern] if os.path.exists(pattern) else glob.glob(os.path.expanduser(pattern), recursive=True)
    written = Path(place(target))
    seen: set[Path] = set()
    return any(
        written.is_relative_to(read) or read.is_relative_to(written) or read.samefile(written)
        for path in paths
        for read in _reached(path, seen)
    )


def _reached(path: str, seen: set[Path]) -> Iterator[Path]:
    """Where a path really is, and where the links under it lead."""
    if (real := Path(place(path))) in seen or not os.path.exists(real):
        return
    seen.add(real)
    yield real
    with contextlib.suppress(OSError), os.scandir(real) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and (entry.is_symlink() or entry.is_dir()):
                yield from _reached(entry.path, seen)
