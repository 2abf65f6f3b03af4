"""Parsing blocks of lines, for a local file and for a cluster task alike."""

import io
import itertools
import logging
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from mrclassify.errors import InputError
from mrclassify.inputs.convert import LABEL_PREFIX, Parsed, shown, to_rows
from mrclassify.inputs.delimited import OPEN_QUOTE, count_lines, read_delimited, sample_rows, whole_rows
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.limits import BATCH_BYTES, MAX_DOCUMENT_BYTES, TOO_LONG
from mrclassify.inputs.names import could_be_name, is_usual, label_columns
from mrclassify.inputs.numeric import to_number
from mrclassify.inputs.table import Table
from mrclassify.rows import Rows

log = logging.getLogger(__name__)


def rows_from_lines(lines: Iterable[bytes], layout: Layout) -> Iterator[Rows]:
    """Parse a task's lines, which come without their ends. A bad line raises an error that quotes it."""
    if preamble := {line.encode() for line in layout.preamble if line.strip()}:
        preamble |= {"\ufeff".encode() + line for line in preamble}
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
        for _, cause, content in parsed.bad:
            raise InputError(f"In the line {shown(content, 200)}: {cause}.")
        skipped += parsed.skipped
        if len(parsed.rows):
            yield replace(parsed.rows, sequence=sequence)
    for reason, count in skipped.items():
        log.info("Skipped %s: %d.", reason, count)


def blocks(
    read: Callable[[int], bytes], layout: Layout, size: int, place: Callable[[int], str]
) -> Iterator[tuple[int, bytes]]:
    """Cut a stream into blocks of whole rows, each with the number of lines before it."""
    line, rest = 0, b""
    if layout.format == "libsvm":  # its short lines become whole rows
        size = size // (1 + layout.width // 20)
    # Doubling keeps the time linear in the length of a long row.
    while more := read(max(size, min(len(rest), MAX_DOCUMENT_BYTES + 2 - len(rest)))):
        block = rest + more
        end = whole_rows(block, layout.separator, layout.quote)
        block, rest = block[:end], block[end:]
        if block:
            yield line, block
            line += count_lines(block)
        if len(rest) > MAX_DOCUMENT_BYTES + 1:
            raise InputError(f"{place(line)}: {TOO_LONG}.")
    if rest:
        yield line, rest


def parse_lines(block: bytes, layout: Layout, place: Callable[[int], str]) -> Parsed:
    """Parse whole lines. ``place`` names a line, given its index in the block."""
    undecodable: list[int] = []
    try:
        if not block.isascii():
            block.decode()
    except UnicodeDecodeError:
        lines = block.splitlines()
        if layout.encoding_errors == "strict":
            undecodable = [
                at for at, line in enumerate(lines) if line.decode(errors="ignore").encode() != line
            ]
        block = block.decode(errors="replace").encode()
    table = _table(block, layout)
    if len(table):
        for row in np.maximum(np.searchsorted(table.lines, undecodable, "right") - 1, 0).tolist():
            table.faults[row] = wrong_bytes(layout.encoding)
    parsed = to_rows(table, layout)
    lines = block.splitlines() if table.faults else []
    for row, cause in table.faults.items():
        first, last = table.lines[row], table.lines[row + 1] if row + 1 < len(table) else None
        content = b"\n".join(lines[first:last]).decode().rstrip("\n")
        if cause == OPEN_QUOTE and "\n" in content:  # it swallowed other rows, so it is not one row to skip
            raise InputError(f"{place(first) or f'In the line {shown(content)}'}: {cause}.")
        parsed.bad.append((place(first), cause, content))
    return parsed


def wrong_bytes(encoding: str) -> str:
    hint = "" if encoding.lower() == "gb18030" else " (for Chinese, try --encoding gb18030)"
    return (
        f"the bytes are not valid {encoding.upper()}. Name the file's encoding with --encoding{hint}; "
        "if only a few bytes are broken, add --encoding-errors replace"
    )


def _table(block: bytes, layout: Layout) -> Table:
    if layout.format == "jsonl":
        from mrclassify.inputs.jsonl import read_jsonl

        return read_jsonl(block, layout)
    if layout.format == "libsvm":
        from mrclassify.inputs.libsvm import read_libsvm

        return read_libsvm(block, layout)
    if layout.format in ("arff", "keel") and b"%" in block:
        block = re.sub(rb"(?<![^\r\n])[ \t]*%[^\r\n]*", b" ", block)
    if layout.format == "fasttext" and layout.label is None:
        block = re.sub(LABEL_PREFIX.encode() + rb"\S*[ \t]*", b" ", block)
    elif layout.format == "fasttext" and not block.isascii():  # a label ends at any kind of space
        block = re.sub(rb"(%s\S+?)(?:\xc2\xa0|\xe3\x80\x80)" % LABEL_PREFIX.encode(), rb"\1 ", block)
    table = read_delimited(block, layout)
    if layout.format == "fasttext" and layout.labelled and block.count(LABEL_PREFIX.encode()) > len(table):
        for row in range(len(table)):
            if f" {LABEL_PREFIX}" in " " + table.cell(row, 1).replace("\t", " "):
                table.faults[row] = (
                    "the line has several labels, and a row can have only one. Keep one a line"
                )
    return table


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
