"""A folder of documents, one a file; with a folder for each class, the folders' names are the labels."""

import functools
import os
from collections.abc import Iterator
from dataclasses import replace

from mrclassify.errors import InputError
from mrclassify.inputs.blocks import wrong_bytes
from mrclassify.inputs.convert import Parsed, to_rows
from mrclassify.inputs.delimited import count_lines
from mrclassify.inputs.layout import Expectation
from mrclassify.inputs.limits import MAX_DOCUMENT_BYTES, TOO_LONG
from mrclassify.inputs.parts import Part, Task, base_layout, refuse_columns
from mrclassify.inputs.streams import InputFile
from mrclassify.inputs.table import Table
from mrclassify.settings.reading import ReadingOptions


def open_folder(files: list[InputFile], options: ReadingOptions, expect: Expectation) -> Part:
    root = files[0].name.removesuffix(files[0].relative)
    refuse_columns(root, "a folder of documents", options)
    if expect.labelled:
        _check_class_folders(root, {file.relative.rpartition("/")[0] for file in files})
    layout = replace(base_layout("folders", options, expect), width=3, label=0, id=1, features=[2])

    def parse(batch: list[InputFile]) -> Parsed:
        documents = [_read(file, options) for file in batch]
        paths = [file.relative or os.path.basename(file.name) for file in batch]
        rows = [(path.split("/")[0], path, text) for path, (text, _) in zip(paths, documents, strict=True)]
        table = Table.of(rows, 3)
        table.faults = {row: wrong_bytes(options.encoding) for row, (_, line) in enumerate(documents) if line}
        return to_rows(table, layout, lambda row: (f"{batch[row].name}, line {documents[row][1] or 1}", ""))

    def tasks(size: int) -> Iterator[Task]:
        batch, filled = [], 0
        for file in files:
            batch.append(file)
            filled += file.size + 100
            if filled >= size or file is files[-1]:
                yield functools.partial(parse, batch)
                batch, filled = [], 0

    return Part(layout, tasks)


def _check_class_folders(root: str, folders: set[str]) -> None:
    if "" in folders:
        raise InputError(
            f"{root}: has no folder for each class. Name the folder that holds the class folders."
        )
    if nested := sorted({folder.partition("/")[0] for folder in folders} - folders):
        choices = " or ".join(os.path.join(root, name) for name in nested[:3])
        raise InputError(
            f"{os.path.join(root, nested[0])}: holds only folders, so it is not a class. "
            f"Name the folder that holds the class folders: {choices}"
        )


def _read(file: InputFile, options: ReadingOptions) -> tuple[str, int]:
    """A document, and the line on which its bytes are wrong, or 0."""
    stored = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(stored) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{file.name}: {TOO_LONG}.")
    try:
        return stored.decode(options.encoding, options.encoding_errors).removeprefix("\ufeff"), 0
    except UnicodeDecodeError as error:
        return "", 1 + count_lines(stored[: error.start].decode(options.encoding, "replace").encode())
