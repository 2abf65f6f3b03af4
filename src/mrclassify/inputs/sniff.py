"""Settling the layout of a file of lines from its name and its first lines."""

import re
import statistics
from codecs import BOM_UTF8
from collections import Counter
from dataclasses import replace

from mrclassify.inputs import names
from mrclassify.inputs.convert import LABEL_PREFIX
from mrclassify.inputs.delimited import SampleRow, sample_rows, split, whole_rows
from mrclassify.inputs.header import columns_of, settle_table
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.sample import looks_like_number
from mrclassify.settings.reading import ReadingOptions

_EXTENSIONS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".arff": "arff", ".libsvm": "libsvm"}
_OPENINGS = {
    "arff": re.compile(
        rb"(\s*%[^\r\n]*[\r\n])*+\s*@relation\b.*?[\r\n]\s*@attribute\s", re.IGNORECASE | re.DOTALL
    ),
    "jsonl": re.compile(rb'\s*\{\s*"[^\r\n]*\}[ \t]*([\r\n]|$)'),
    "fasttext": re.compile(rb"\s*" + LABEL_PREFIX.encode()),
    "libsvm": re.compile(
        rb"(\s*(#[^\r\n]*|[-+\d.]+ *)[\r\n])*+\s*[-+\d.,]+([ \t]+\d+:[-+\d.eE]+)+[ \t]*([#\r\n]|$)"
    ),
}


def format_of(head: bytes, extension: str, expect: Expectation) -> str | None:
    """The format of a file of lines, unless it is one of separated values."""
    for name, opening in _OPENINGS.items():
        if opening.match(head.removeprefix(BOM_UTF8)) and (name, expect.kind) != ("libsvm", "text"):
            return name
    return _EXTENSIONS.get(extension)


def settle_separated(
    file: str, head: bytes, extension: str, layout: Layout, options: ReadingOptions, expect: Expectation
) -> tuple[Layout, int]:
    """The layout of a file of separated values, and the number of lines above its data."""
    is_csv = options.format == "csv" or (options.format is None and extension == ".csv")
    separator = options.separator or _separator(head, is_csv, options, expect)
    named = extension == ".tsv" and names.is_usual(
        head[:99].decode("utf-8-sig", "replace").partition("\n")[0]
    )
    chosen = (
        options.names_columns or options.label_column or options.header or (named and not expect.labelled)
    )
    if separator is None and not (is_csv or chosen or expect.labelled or expect.kind == "numbers"):
        return replace(layout, format="lines", separator="", width=1, features=[0]), 0
    if options.format is None:
        is_csv = separator in (",", ";") or (is_csv and separator not in ("\t", "\x01"))
        is_csv = is_csv or _is_quoted(head, separator)
    layout = replace(layout, format="csv" if is_csv else "tsv", quote='"' if is_csv else "")
    layout = replace(layout, separator=separator or ("," if is_csv else "\t"))
    rows = _rows(head, layout.separator, layout.quote)
    if separator is None and not is_csv and expect.labelled and not chosen and expect.kind != "numbers":
        # Read as the plain format, so that the first line without a label is reported.
        return replace(layout, label=0, features=[1]).with_usual_header(), 0
    if separator is None and not expect.labelled and expect.kind == "text":
        rows = [SampleRow(row.line, [",".join(row.cells)]) for row in rows]
    layout, above = settle_table(file, rows, layout, options, expect)
    if above and layout.quote:  # the header's cells may span lines
        row_lines = split(head, layout.separator, layout.quote, 1, keep_blank=True).table.lines
        above = int(row_lines[row_lines.searchsorted(above)])
    return layout, above


def _rows(head: bytes, separator: str, quote: str) -> list[SampleRow]:
    return [row for row in sample_rows(head, separator, quote) if row.cells]


def _separator(head: bytes, is_csv: bool, options: ReadingOptions, expect: Expectation) -> str | None:
    lines = [line for line in head.splitlines()[:200] if line.strip()] or [b""]
    for mark in "\x01" if is_csv else "\x01\t":
        share = sum(mark.encode() in line for line in lines) / len(lines)
        if share > 0.5 or (share == 0.5 and expect.labelled):
            return mark
    if options.format == "tsv":
        return "\t" if expect.labelled else None
    short = head[: whole_rows(head[:10_000], ",", '"')] if len(head) > 10_000 else head
    short = short if short.count(b"\n") >= 10 else head
    marks = [mark for mark in "\t,;| " if mark.encode() in short] or [","]
    scores = {mark: _score(_rows(short, mark, '"'), mark, is_csv, options, expect) for mark in marks}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _score(
    rows: list[SampleRow], mark: str, is_csv: bool, options: ReadingOptions, expect: Expectation
) -> tuple[float, ...]:
    """How well a separator explains the rows; nothing if it may as well be punctuation."""
    parted = [row for row in rows if len(row.cells) > 1]
    if not parted or len(parted) < len(rows) / 2:
        return ()
    usual = max(Counter(len(row.cells) for row in parted).values())
    cells = [cell for row in parted[-30:] for cell in row.cells if cell]
    numbers = sum(map(looks_like_number, cells)) / max(len(cells), 1) if expect.kind != "text" else 0
    numbers = numbers if numbers >= 0.4 else 0
    if mark == " ":
        return (False, numbers - 0.01, 0) if numbers and usual > len(rows) * 0.8 else ()
    named = any(_reads_like_header(row.cells) for row in parted[:3])
    if not expect.labelled and len(rows[0].cells) == 1 and names.is_usual(rows[0].cells[0]):
        return ()  # one column, under its name
    ends = columns_of([SampleRow(0, [row.cells[0], row.cells[-1]]) for row in parted], 2)
    if expect.classes:
        labels = any(column.share_in(expect.classes) > 0.5 for column in ends)
    else:
        labels = expect.labelled and any(
            len(column.counts) <= len(parted) / 2 for column in ends if column.cells
        )
    chosen = options.names_columns or options.label_column
    if not (named or numbers or labels or chosen or (is_csv and (expect.labelled or usual == len(rows)))):
        return ()
    return named, numbers, labels, usual / len(rows), bool(numbers) and mark == ";"


def _reads_like_header(cells: list[str]) -> bool:
    hints = [cell for cell in cells if names.suggests_label(cell) or names.suggests_text(cell)]
    return all(map(names.could_be_name, cells)) and (len(hints) > 1 or any(" " not in cell for cell in hints))


def _is_quoted(head: bytes, separator: str | None) -> bool:
    """Whether a program quoted these values. In the plain format a quote is just text."""
    if separator is None or separator == "\x01":
        return False
    if not any(start + b'"' in b"\n" + head for start in (b"\n", b"\r", b"\xbf", separator.encode())):
        return False
    mark = re.escape(separator.encode())
    cell = rb'(?:"(?:[^"]++|"")*+"|(?:(?!%s)[^"\r\n])*+)' % mark
    whole = head[: whole_rows(head + b"\n\n.\n", separator, '"')].removeprefix(BOM_UTF8)
    if not re.fullmatch(rb"(?:%s(?:%s|[\r\n]|$))*+" % (cell, mark), whole):
        return False
    plain, quoted = _rows(whole, separator, ""), _rows(whole, separator, '"')
    if any("\n" in cell or "\r" in cell for row in quoted for cell in row.cells):
        # Either values span lines, or two stray quotes enclose rows that are sound as they stand.
        width = statistics.mode(len(row.cells) for row in quoted)
        return any(len(row.cells) < width or not row.cells[0] for row in plain)
    widths = [len({len(row.cells) for row in rows}) for rows in (plain, quoted)]
    columns = columns_of(plain, len(plain[-1].cells)) if plain else []
    labels = columns[:1] + [column for column in columns if len(column.counts) <= len(plain) / 2]
    if any(column.cells and all(cell.startswith('"') for cell in column.cells) for column in labels):
        return True
    return widths[0] > widths[1] or re.search(rb'[^"\t]""|""[^"\t\r\n]', whole) is not None
