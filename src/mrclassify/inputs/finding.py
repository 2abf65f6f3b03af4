"""From an INPUT argument to files, and whether those are tables or documents."""

import functools
import glob
import os
import re
import sys
from collections.abc import Iterator

from mrclassify.errors import InputError
from mrclassify.inputs.layout import Expectation
from mrclassify.inputs.pipes import copy_of
from mrclassify.inputs.streams import InputFile, RemoteFiles
from mrclassify.settings.reading import ReadingOptions

_HIDDEN = re.compile(r"\.|~\$|__MACOSX|(_SUCCESS|.*_\$folder\$|(?i:thumbs\.db|desktop\.ini))$")
_HADOOPS_OWN = re.compile(r"(^|/)_(?![^/]*=)")
_TABLE = re.compile(
    r"=.*/|(^|/)(part-|\d{6}_\d)[^/]*$|\.(tsv|csv|jsonl|ndjson|parquet|xlsx|arff|libsvm)(\.\w+)?$",
    re.IGNORECASE,
)


def find_files(name: str, remote: RemoteFiles | None) -> list[list[InputFile]]:
    """For each file or folder that an INPUT names, its files in name order."""
    if name == "-":
        return [[copy_of("standard input", sys.stdin.buffer)]]
    if re.match(r"[a-z][a-z0-9]+://", name):
        groups = _remote_files(name, remote)
    else:
        try:
            groups = _local_files(name)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from None
    if not groups:
        raise InputError(f"{name}: no such file or folder. Check the path.")
    return groups


def tables_among(
    files: list[InputFile], options: ReadingOptions, expect: Expectation
) -> list[InputFile] | None:
    """The parts of a table, or None if the files are documents."""
    # Hadoop's own files and folders start with an underscore; a class or a document may, too.
    tables = [file for file in files if "_" not in file.relative or not _HADOOPS_OWN.search(file.relative)]
    if files and options.format == "folders":
        return None
    tabular = options.format or options.separator or options.names_columns or expect.kind == "numbers"
    if tabular or not tables or files[0].remote or not files[0].relative:
        return tables
    some = tables[:: 1 + len(tables) // 1000]
    if sum(bool(_TABLE.search(file.relative)) for file in some) > len(some) / 2:
        return tables
    return tables if expect.labelled and not any("/" in file.relative for file in tables) else None


def _local_files(name: str) -> list[list[InputFile]]:
    if os.path.exists(name):
        return [_files_at(name)]
    # A pattern also catches _SUCCESS, and with ** both a folder and its files.
    paths = sorted(glob.glob(os.path.expanduser(name), recursive=True))
    return [
        [_hidden(path)] if base.startswith("_") or _HIDDEN.match(base) else _files_at(path)
        for path, base in zip(paths, map(os.path.basename, paths), strict=True)
        if "**" not in name or not os.path.isdir(path)
    ]


def _files_at(path: str) -> list[InputFile]:
    if os.path.isdir(path):
        return list(_walk(path, "", ()))
    if os.path.isfile(path):
        status = os.stat(path)
        return [InputFile(path, "", status.st_size, status.st_mtime_ns)]
    with open(path, "rb") as pipe:
        return [copy_of(path, pipe)]


def _walk(folder: str, relative: str, above: tuple[str, ...]) -> Iterator[InputFile]:
    if (real := os.path.realpath(folder)) in above:  # a link that leads back
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if _HIDDEN.match(entry.name):
            yield _hidden(entry.path)
        elif entry.is_dir():
            yield from _walk(entry.path, f"{relative}{entry.name}/", (*above, real))
        else:
            status = entry.stat()
            yield InputFile(entry.path, relative + entry.name, status.st_size, status.st_mtime_ns)


def _hidden(path: str) -> InputFile:
    return InputFile(path, "", 0, 0, hidden=True)


def _remote_files(uri: str, remote: RemoteFiles | None) -> list[list[InputFile]]:
    if remote is None:
        raise InputError(f"{uri}: this command reads local files only. Copy the input here.")
    # A store may answer with its host's name filled in, so only paths are compared.
    depth = len(uri.rstrip("/").split("/")[3:]) - glob.has_magic(uri.rstrip("/").rsplit("/", 1)[-1])
    files = []
    for name, size, stamp in sorted(remote.list(uri)):
        path = name.split("/")[3 + depth :]
        opener, hidden = functools.partial(remote.open, name), any(map(_HIDDEN.match, path))
        files.append(InputFile(name, "/".join(path), size, stamp, opener, remote=True, hidden=hidden))
    return [files] if files else []
