"""Reading the part files that ``pack`` wrote."""

import functools
import json
import os
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mrclassify import wire
from mrclassify.column_names import are_numbered
from mrclassify.errors import InputError
from mrclassify.inputs.columns import Roles
from mrclassify.inputs.convert import Parsed, only
from mrclassify.inputs.finding import find_files
from mrclassify.inputs.layout import Expectation, Layout, comma_separated
from mrclassify.inputs.parts import Part, Task
from mrclassify.inputs.streams import InputFile, RemoteFiles
from mrclassify.rows import Rows
from mrclassify.settings.reading import ReadingOptions

MANIFEST = "_packed.json"
VERSION = 1


def open_packed(
    file: InputFile, options: ReadingOptions, expect: Expectation, remote: RemoteFiles | None
) -> Part:
    manifest = _manifest(file, remote)
    if (expect.labelled or options.classes) and not manifest["labelled"]:
        raise InputError(f"{file.name}: was packed without labels. Pack the labelled input again.")
    stored, kept = manifest["attributes"], manifest["kept_columns"]
    if absent := set(comma_separated(options.keep_columns, kept)) - set(kept):
        raise InputError(f"{file.name}: has no column {min(absent)!r}. Pack again with --keep-columns.")
    order = list(range(len(stored)))
    if stored and expect.attributes:
        header = [] if are_numbered(stored) else stored
        order = Roles(file.name, header, [], options, expect).named_attributes() or order
        if len(order) != len(expect.attributes):
            raise InputError(
                f"{file.name}: has {len(order)} attributes; the model takes {len(expect.attributes)}."
            )
    layout = Layout(
        "packed",
        manifest["kind"],
        expect.labelled,
        names=kept,
        kept=list(range(len(kept))),
        id=len(kept) if manifest["has_ids"] else None,
        features=order,
        attributes=list(expect.attributes or stored) if stored else [],
        classes=list(options.classes),
    )
    as_stored = order == list(range(len(stored)))

    def parse(line: bytes, number: int) -> Parsed:
        try:
            rows = wire.read_line(line)[1]
        except (ValueError, KeyError, TypeError, struct.error):
            rows = None
        if not isinstance(rows, Rows):
            raise InputError(f"{file.name}, line {number}: is cut short or damaged. Pack the input again.")
        if rows.values is not None and not as_stored:
            rows = replace(rows, values=rows.values.take(order, axis=1))
        good = np.ones(len(rows), np.bool_)
        if layout.classes and rows.labels:
            good = rows.labels.codes_in(comma_separated(layout.classes, rows.labels.names)) >= 0
        rows = only(replace(rows, labels=rows.labels if expect.labelled else None), good)
        return Parsed(rows, [], Counter({"rows of other classes": len(good) - len(rows)}), good)

    def tasks(size: int) -> Iterator[Task]:
        with file.open() as stream:
            for number, line in enumerate(stream, 1):
                yield functools.partial(parse, line, number)

    return Part(layout, tasks, in_place=file.remote and as_stored and not options.classes)


def _manifest(file: InputFile, remote: RemoteFiles | None) -> dict[str, Any]:
    name = file.name.removesuffix(os.path.basename(file.name)) + MANIFEST
    try:
        with find_files(name, remote)[0][0].open() as stream:
            manifest = json.load(stream)
    except ValueError:
        raise InputError(f"{name}: is missing or damaged. Copy the whole folder that pack wrote.") from None
    if manifest.get("version") != VERSION:
        raise InputError(
            f"{name}: has format {manifest.get('version')}, not {VERSION}. Pack the input again."
        )
    return manifest
