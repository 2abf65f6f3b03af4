"""Cutting lines into blocks and parsing those, for a local file and for a cluster task alike."""

import functools
import re
from collections.abc import Callable, Iterator

import numpy as np

from mrclassify.errors import InputError
from mrclassify.inputs.convert import LABEL_PREFIX, SEVERAL_LABELS, Parsed, shown, to_rows
from mrclassify.inputs.delimited import OPEN_QUOTE, count_lines, read_delimited, whole_rows
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.limits import MAX_DOCUMENT_BYTES, TOO_LONG
from mrclassify.inputs.streams import is_utf8
from mrclassify.inputs.table import Table

_WIDE_SPACE = rb"(?:\xc2\xa0|\xe3\x80\x80)"  # a label ends at a no-break or ideographic space too
_FASTTEXT_LABEL = rb"%s(?:(?!%s)\S)*+" % (LABEL_PREFIX.encode(), _WIDE_SPACE)


def blocks(
    read: Callable[[int], bytes], layout: Layout, size: int, place: Callable[[int], str], rest: bytes = b""
) -> Iterator[tuple[int, bytes]]:
    """Cut ``rest`` and then a stream into blocks of whole rows, each with the number of lines before it."""
    line = 0
    if layout.format == "libsvm":  # its short lines become whole rows
        size = size // (1 + layout.width // 20)
    # Doubling keeps the time linear in the length of a long row.
    while more := read(max(size, min(len(rest), MAX_DOCUMENT_BYTES + 2 - len(rest)))):
        block = b"".join((rest, more))  # unlike +, this lets other threads run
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
    split_lines = functools.cache(block.splitlines)

    def locate(row: int) -> tuple[str, str]:
        first, last = table.lines[row], table.lines[row + 1] if row + 1 < len(table) else None
        return place(first), b"\n".join(split_lines()[first:last]).decode().rstrip("\n")

    parsed = to_rows(table, layout, locate)
    for where, content, cause in parsed.bad:
        if cause == OPEN_QUOTE and "\n" in content:  # it swallowed other rows, so it is not one row to skip
            raise InputError(f"{where or f'In the line {shown(content)}'}: {cause}.")
    return parsed


def wrong_bytes(encoding: str) -> str:
    hint = " (for Chinese, try --encoding gb18030; for Excel's Unicode text, --encoding utf-16)"
    hint = hint if is_utf8(encoding) else ""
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
    if layout.format == "fasttext":
        return _read_fasttext(block, layout)
    if layout.format in ("arff", "keel") and b"%" in block:  # a comment, from a % outside quotes
        block = re.sub(rb"""('[^'\r\n]*'|"[^"\r\n]*")|%[^\r\n]*""", lambda found: found[1] or b" ", block)
    return read_delimited(block, layout)


def _read_fasttext(block: bytes, layout: Layout) -> Table:
    prefix = LABEL_PREFIX.encode()
    if layout.label is None:
        return read_delimited(re.sub(rb"%s[ \t]*" % _FASTTEXT_LABEL, b" ", block), layout)
    if not block.isascii():
        block = re.sub(rb"(%s)%s" % (_FASTTEXT_LABEL, _WIDE_SPACE), rb"\1 ", block)
    table = read_delimited(block, layout)
    for row in range(len(table)) if block.count(prefix) > len(table) else ():
        if f" {LABEL_PREFIX}" in " " + table.cell(row, 1).replace("\t", " "):
            table.faults[row] = SEVERAL_LABELS
    return table
