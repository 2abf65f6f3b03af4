"""Writing any input as splittable part files, for a cluster."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mrclassify import wire
from mrclassify.errors import InputError
from mrclassify.files import atomic_write
from mrclassify.inputs.packed import MANIFEST, VERSION
from mrclassify.inputs.source import Source, row_numbers, runs_of

_LINE_BYTES = 750_000  # before base64


def pack(source: Source, folder: Path, part_bytes: int, *, number_rows: bool = True) -> list[Path]:
    """Write part files of about ``part_bytes``, and beside them the manifest that ``open_source`` needs.

    With ``number_rows``, rows that have no id get their number as one. A failure leaves nothing behind.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / MANIFEST).exists() or any(folder.glob("part-*")):
        raise InputError(f"{folder}: already holds part files. Remove them, or name another folder.")
    parts: list[Path] = []
    lines = _lines(source, min(_LINE_BYTES, max(part_bytes * 3 // 4, 1)), number_rows)
    try:
        for first in lines:
            parts.append(folder / f"part-{len(parts):05}")
            with open(parts[-1], "wb") as part:
                for line in itertools.chain([first], lines):
                    part.write(line + b"\n")
                    if part.tell() >= part_bytes * 0.9:
                        break
        source.finish()
        manifest = {
            "version": VERSION,
            "kind": source.kind,
            "labelled": source.layout.labelled,
            "attributes": source.attributes,
            "kept_columns": source.kept_columns,
            "has_ids": number_rows or source.layout.id is not None,
        }
        with atomic_write(folder / MANIFEST) as stream:
            stream.write(json.dumps(manifest).encode())
    except BaseException:
        for path in parts:
            path.unlink(missing_ok=True)
        raise
    return parts


def _lines(source: Source, size: int, number_rows: bool) -> Iterator[bytes]:
    sequence, first = itertools.count(), 1
    for batch in source.batches(keep_numbers=number_rows):
        rows = batch()
        if number_rows and rows.ids is None:
            rows = replace(rows, ids=row_numbers(first + np.arange(len(rows))))
        first += len(rows)
        for run in runs_of(rows, size):
            piece = rows.take(np.arange(run.start, run.stop))
            yield wire.write_line("rows", replace(piece, sequence=next(sequence)))
