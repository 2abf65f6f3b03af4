"""Cutting lines of separated values into cells.

A kernel does it because pyarrow's reader tells no line numbers, cannot let a text hold its separator,
and takes longer to import than most corpora take to read.
"""

from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Bytes, Int64s
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.table import Table
from mrclassify.kernels import kernel, subkernel

TAB, LF, CR, SPACE, BACKSLASH = 9, 10, 13, 32, 92
BROKEN_QUOTE = -1
_STRIDE = 64

OPEN_QUOTE = (
    "a quoted value is not closed where it should be. Double the quotes inside it; "
    "if quotes are plain text here, add --format tsv"
)


class Split(NamedTuple):
    table: Table
    counts: Int64s  # the cells in each row, or BROKEN_QUOTE
    starts: Int64s  # where each row starts in the block


class SampleRow(NamedTuple):
    line: int
    cells: list[str]  # none if a quote is broken


def count_lines(block: bytes) -> int:
    """The line ends in a block: LF, CRLF or CR."""
    return _count_lines(np.frombuffer(block, np.uint8))


def split(
    block: bytes, separator: str, quote: str, width: int, greedy: int = -1, keep_blank: bool = False
) -> Split:
    """Cut a block into rows of ``width`` cells. Column ``greedy``, if any, takes in surplus cells."""
    data = np.empty(len(block) + _STRIDE, np.uint8)  # a padding of LFs ends every scan
    data[:-_STRIDE], data[-_STRIDE:] = np.frombuffer(block, np.uint8), LF
    capacity = count_lines(block) + 1
    bounds = np.empty((capacity, width, 2), np.int64)
    lines, counts, starts = np.empty((3, capacity), np.int64)
    mark = np.frombuffer(bytearray((separator or "\n").encode()), np.uint8)
    quotes = np.zeros(256, np.uint8)
    quotes[list(quote.encode())] = 1
    rows, seen = _split(data, mark, quotes, greedy, keep_blank, bounds, lines, counts, starts)
    return Split(
        Table(data, bounds[:rows], lines[:rows], blank_rows=seen - rows), counts[:rows], starts[:rows]
    )


def read_delimited(block: bytes, layout: Layout) -> Table:
    # Further separators are part of the text wherever that has only one meaning.
    text, width = layout.features[-1], layout.width
    is_greedy = layout.kind == "text" and (width <= 2 or (text == width - 1 and not layout.quote))
    bare = layout.kind == "text" and width == 1
    table, counts, _ = split(block, layout.separator, layout.quote, width, text if is_greedy else -1, bare)
    if layout.format == "fasttext":  # a label alone is an empty document
        return table
    for row in np.flatnonzero(counts != width).tolist():
        if counts[row] == BROKEN_QUOTE:
            table.faults[row] = OPEN_QUOTE
        elif counts[row] == 1 and width == 2 and layout.labelled:
            mark = "TAB" if layout.separator == "\t" else repr(layout.separator)
            table.faults[row] = (
                f"there is no {mark}, so the line has no label. Put each row on one line, "
                "or say how the file is laid out with --format and --separator"
            )
        elif counts[row] < width or not is_greedy:
            table.faults[row] = (
                f"the row has {counts[row]} of {width} columns. "
                "Give it every column, and quote any value that holds the separator"
            )
    return table


def sample_rows(block: bytes, separator: str, quote: str) -> list[SampleRow]:
    """The first rows that are not blank, however many cells each has."""
    _, counts, starts = split(block, separator, quote, 1)
    limit = min(500, max(50, 5000 // int(counts[:30].max(initial=1))))
    block = block[: starts[limit]] if len(starts) > limit else block
    most = max((line.count(separator.encode()) for line in block.splitlines()), default=0)
    table, counts, _ = split(block, separator, quote, min(max(most + 1, counts[:limit].max(initial=1)), 2000))
    return [
        SampleRow(line, [cell.strip() for cell in table.row(row, max(count, 0))])
        for row, (line, count) in enumerate(zip(table.lines.tolist(), counts.tolist(), strict=True))
    ]


def whole_rows(block: bytes, separator: str, quote: str) -> int:
    """The length of the rows that surely end inside a block, whatever follows it."""
    end = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1
    if quote == '"' and b'"' in block:
        starts = split(block[:end], separator, quote, 1).starts
        return int(starts[-1]) if len(starts) else end
    return end


@kernel
def _count_lines(data: Bytes) -> int:
    count = 1 if len(data) and (data[-1] == LF or data[-1] == CR) else 0
    for at in range(len(data) - 1):
        byte, following = data[np.uint64(at)], data[np.uint64(at + 1)]
        count += (byte == np.uint8(LF)) | ((byte == np.uint8(CR)) & (following != np.uint8(LF)))
    return count


@subkernel
def _next_stop(data: Bytes, at: int, byte: int) -> int:
    """Where ``byte``, or a control character up to CR, is next found."""
    while True:
        for step in range(at, at + _STRIDE):
            if data[np.uint64(step)] <= CR or data[np.uint64(step)] == byte:
                return step
        stops = False
        while not stops:  # a long cell: this loop runs on vectors
            at += _STRIDE
            for step in range(_STRIDE):
                stops |= (data[np.uint64(at + step)] <= np.uint8(CR)) | (data[np.uint64(at + step)] == byte)


@subkernel
def _is_mark(data: Bytes, at: int, mark: Bytes) -> bool:
    if data[at] != mark[0]:
        return data[at] == TAB and mark[0] == SPACE and len(mark) == 1
    step = 1
    while step < len(mark) and data[at + step] == mark[step]:
        step += 1
    return step == len(mark)


@kernel
def _split(
    data: Bytes,
    mark: Bytes,
    quotes: Bytes,
    greedy: int,
    keep_blank: bool,
    bounds: Int64s,
    lines: Int64s,
    counts: Int64s,
    starts: Int64s,
) -> tuple[int, int]:
    """Fill the arrays, unquoting cells in place. Return the rows kept and the rows seen."""
    size, width, first = len(data) - _STRIDE, bounds.shape[1], mark[0]
    spaced = first == SPACE and len(mark) == 1
    at = row = line = seen = size - size  # not the literal 0, for which _is_mark would compile again
    while at < size:
        starts[row], lines[row] = at, line
        if data[at] == 0xEF and data[at + 1] == 0xBB and data[at + 2] == 0xBF:
            at += 3
        count, filled, broken, more = 0, keep_blank, False, True
        while more:
            start = at
            while (data[at] == SPACE and (spaced or first != SPACE)) or (spaced and data[at] == TAB):
                at += 1
            if spaced:
                start = at
            quote, end, text_from, opened = data[at], -1, at, line
            if quotes[quote]:
                start = end = at = at + 1
                while True:
                    stop = _next_stop(data, at, quote)
                    for step in range(stop - at if end < at else 0):
                        data[np.uint64(end + step)] = data[np.uint64(at + step)]
                    at, end = stop, end + stop - at
                    if at == size or (data[at] == quote and data[at + 1] != quote):
                        break
                    line += data[at] == LF or (data[at] == CR and data[at + 1] != LF)
                    data[end] = data[at]
                    at += 1 + (data[end] == quote)
                    end += 1
                broken = broken or at == size
                at += at < size
            rest = at
            while True:
                at = _next_stop(data, at, first)
                if data[at] == LF or data[at] == CR or _is_mark(data, at, mark):
                    break
                at += 1
            if end < 0:
                end = at
                if end == start + 2 and data[start] == BACKSLASH and data[start + 1] == 78 and first == 1:
                    end = start  # Hive's null, \N
            else:
                while rest < at:  # text after a closing quote; across lines, the quote was a stray one
                    broken = broken or (line > opened and data[rest] != SPACE)
                    data[end] = data[rest]
                    end += 1
                    rest += 1
                for spare in range(end, at):  # a greedy cell may span these
                    data[spare] = SPACE
            filled = filled or at > text_from
            if count < width:
                bounds[row, count, 0], bounds[row, count, 1] = start, end
                count += at > text_from or not spaced
            elif at > text_from:
                count += 1
                if greedy == width - 1:
                    bounds[row, greedy, 1] = end
                elif greedy == 0:
                    bounds[row, 0, 1] = bounds[row, 1, 1]
                    bounds[row, 1, 0], bounds[row, 1, 1] = start, end
            more = data[at] != LF and data[at] != CR
            at += len(mark) if more else 1 + (data[at] == CR and data[at + 1] == LF)
        for column in range(count, width):
            bounds[row, column, 0] = bounds[row, column, 1] = 0
        counts[row] = BROKEN_QUOTE if broken else count
        row += filled
        line += 1
        seen += 1
    return row, seen
