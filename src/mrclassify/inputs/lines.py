"""The lines that a cluster task is handed, as rows."""

import io
import itertools
import logging
import re
import statistics
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from mrclassify.errors import InputError
from mrclassify.inputs.blocks import blocks, parse_lines
from mrclassify.inputs.convert import shown
from mrclassify.inputs.delimited import sample_rows
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.limits import BATCH_BYTES
from mrclassify.inputs.names import could_be_name, is_usual, label_columns
from mrclassify.inputs.numeric import to_number
from mrclassify.rows import Rows

log = logging.getLogger(__name__)


def rows_from_lines(lines: Iterable[bytes], layout: Layout) -> Iterator[Rows]:
    """Parse a task's lines, which come without their ends. A bad line raises an error that quotes it."""
    if preamble := {line.encode() for line in layout.preamble if line.strip()}:
        preamble |= {BOM_UTF8 + line for line in preamble}
        lines = itertools.filterfalse(preamble.__contains__, lines)
    remaining = iter(lines)

    def read(size: int) -> bytes:
        block = io.BytesIO()
        for line in remaining:
            block.write(line + b"\n")
            if block.tell() >= size:
                break
        return block.getvalue()

    unseen = layout.width == 0
    skipped: Counter[str] = Counter()
    for sequence, (_, block) in enumerate(blocks(read, layout, BATCH_BYTES, lambda line: "A line")):
        if unseen and layout.kind == "numbers":
            block = _without_headers(block, layout)
        if layout.width == 0:
            if not block.strip():
                continue
            layout = _with_width(layout, block)
        parsed = parse_lines(block, layout, lambda line: "")
        for _, content, cause in parsed.bad:
            raise InputError(f"In the line {shown(content, 200)}: {cause}.")
        skipped += parsed.skipped
        if len(parsed.rows):
            yield replace(parsed.rows, sequence=sequence)
    for reason, count in skipped.items():
        log.info("Skipped %s: %d.", reason, count)


def _with_width(layout: Layout, block: bytes) -> Layout:
    """Complete the layout of a job run alone from the first lines that a task sees."""
    rows = sample_rows(block, layout.separator, layout.quote)
    named = {layout.label, layout.id, *layout.kept, *layout.features}
    width = max(statistics.mode([len(row.cells) for row in rows] or [1]), *(1 + (at or 0) for at in named))
    features = layout.features or [column for column in range(width) if column not in named]
    if not features:
        first = block.lstrip().splitlines()[0].decode(errors="replace")
        raise InputError(f"In the line {shown(first)}: there are no numbers. Check --separator.")
    layout = replace(layout, width=width, features=features)
    if layout.kind == "text" and rows and all(map(could_be_name, rows[0].cells)):
        return replace(layout, header=rows[0].cells) if sum(map(is_usual, rows[0].cells)) > 1 else layout
    return layout


def _without_headers(block: bytes, layout: Layout) -> bytes:
    """Drop the lines of a numeric table that hold nothing but names."""

    def drop(line: re.Match[bytes]) -> bytes:
        cells = [
            cell.strip('\ufeff "') for cell in line[0][1:].decode(errors="replace").split(layout.separator)
        ]
        others = [cell for column, cell in enumerate(cells) if column != layout.label]
        labels = label_columns(dict(enumerate(cells)), ranks=2)
        if not all(to_number(cell, ".,") == np.inf for cell in others) or not (labels or len(others) > 1):
            return line[0]
        if labels and layout.label not in labels and labels[0] not in (layout.id, *layout.kept):
            raise InputError(
                f"The header {shown(layout.separator.join(cells))} calls for --label-column {labels[0] + 1}."
            )
        return b"\n"

    # Only a line on which no cell starts with a digit can be a header.
    numeric = rb"(?:[^\n]*?%s)??[ \"]*[-+.]?\d" % re.escape(layout.separator.encode())
    return re.sub(rb"\n(?!%s)[^\n]+" % numeric, drop, b"\n" + block)[1:]
