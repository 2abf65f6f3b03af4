"""Finding a table's header, and any title above it."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from mrclassify.column_names import plain_name
from mrclassify.errors import InputError
from mrclassify.inputs import names
from mrclassify.inputs.columns import Roles
from mrclassify.inputs.convert import shown
from mrclassify.inputs.delimited import SampleRow
from mrclassify.inputs.layout import Expectation, Layout, comma_separated
from mrclassify.inputs.sample import SIZEABLE, Column, looks_like_number
from mrclassify.settings.reading import ReadingOptions

_MAX_TITLE_ROWS = 10

Verdict = Literal["data", "not a header", "unclear", "likely", "header"]


class NoRows(Exception):
    """A table has a header and nothing else, as an empty part of a job's output may."""


class UnclearHeader(InputError):
    """A table's first row may as well be a header or a title as data."""


def settle_table(
    file: str, rows: list[SampleRow], layout: Layout, options: ReadingOptions, expect: Expectation
) -> tuple[Layout, int]:
    """Complete a layout from a table's first rows. Also return the line after the header's first, or 0."""
    width = _width(rows, layout, options)
    top = None if options.header is False else _header_row(file, rows, width, layout, options, expect)
    if top is None:
        columns = columns_of(rows, width)
        layout = Roles(file, [], columns, options, expect).settle(layout)
        if options.header is None and layout.label == 0 and _is_title(rows[0].cells, columns[0], expect):
            raise UnclearHeader(
                f"{file}, line {rows[0].line + 1}: {shown(rows[0].cells[0])} is alone on its line, and "
                "no row near it has that label. Remove it if it is a title; add --no-header if it is a row."
            )
        # Shuffling a file, or joining it to another, can leave the usual header among its rows.
        is_class = any("label" in row.cells and "text" not in row.cells for row in rows)
        if options.header is None and not is_class and "label" not in (expect.classes or ()):
            layout = layout.with_usual_header()
        return layout, 0
    header, body = rows[top].cells, rows[top + 1 :]
    if not body:
        raise NoRows
    width = max(_used(header), min(width, len(header)))
    header = header[:width]
    if all(_used(row.cells) == width + 1 for row in body) and columns_of(body, width + 1)[0].is_serial:
        header = ["", *header]  # R leaves its row names out of the header
    layout = Roles(file, header, columns_of(body, len(header)), options, expect).settle(layout)
    return replace(layout, header=header), rows[top].line + 1


def columns_of(rows: Sequence[SampleRow], width: int) -> list[Column]:
    whole = [row.cells for row in rows if len(row.cells) >= width]
    whole = [cells for cells in whole if not any(cells[width:])] or whole
    return [Column([cells[at] for cells in whole]) for at in range(width)]


def _is_title(cells: list[str], labels: Column, expect: Expectation) -> bool:
    """Whether a first row is one cell, padded as a spreadsheet pads it, that is no other row's label."""
    unique = labels.counts[cells[0]] == 1 and cells[0] not in (expect.classes or ())
    return len(cells) > 1 and _used(cells) == 1 and unique and _mostly_repeats(Column(labels.cells[1:]))


def _mostly_repeats(column: Column) -> bool:
    singles = list(column.counts.values()).count(1)
    return len(column.cells) >= SIZEABLE and singles <= len(column.cells) / 50


def _used(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def _width(rows: list[SampleRow], layout: Layout, options: ReadingOptions) -> int:
    """The usual number of columns, without the empty ones that a spreadsheet adds."""
    counts = [len(row.cells) for row in rows if len(row.cells) > 1] or [1]
    width = max(statistics.multimode(counts))
    if not options.names_columns and counts.count(width) < 0.9 * len(counts):
        cells = [cell for row in rows[:50] for cell in row.cells if cell]
        if sum(map(looks_like_number, cells)) < len(cells) / 2 and (min(counts) == 2 or not layout.quote):
            return 2  # a label, and a text that holds the separator
    used = max((_used(row.cells) for row in rows if len(row.cells) == width), default=1)
    return max(used, min(width, 2))


def _header_row(
    file: str, rows: list[SampleRow], width: int, layout: Layout, options: ReadingOptions, expect: Expectation
) -> int | None:
    titled = True  # whether the rows so far were too short to be data
    unclear = None
    for top, (_, cells) in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        filled, below = sum(map(bool, cells)), rows[top + 1 :]
        if len(cells) < min(width, 2):
            continue
        if filled == 1 and width > 1 and cells[0]:
            if any(row.cells[0] == cells[0] and _used(row.cells) > 1 for row in below):
                break  # an empty document, since its label recurs
            continue
        verdict = _judge(cells, below, width, layout, options, expect)
        if verdict != "data" and _used(cells) < width - 1 and not any(map(names.is_usual, cells)):
            continue
        fuller = len(below) > 1 and sum(map(bool, below[0].cells)) > filled and verdict != "data"
        if fuller and _judge(below[0].cells, below[1:], width, layout, options, expect) == "header":
            continue
        if verdict == "header" or (titled and (verdict == "likely" or options.header)):
            return top
        if verdict == "unclear" and titled:
            unclear = unclear or shown(" | ".join(cells))
        if verdict == "data" or len(below) < 4:
            break
        titled = titled and cells[0].startswith("#")
    if unclear:
        raise UnclearHeader(
            f"{file}: cannot tell whether {unclear} is a header. Add --header or --no-header."
        )
    return 0 if options.header and rows else None


def _is_asked_for(cells: list[str], options: ReadingOptions, expect: Expectation) -> bool:
    """Whether a row holds a name that the options or the model give a column."""
    given = [options.label_column or "", options.id_column or "", *(expect.attributes or ())]
    given += comma_separated(options.text_column + options.keep_columns, cells)
    wanted = {plain_name(name) for name in given if name and not name.isdecimal()}
    return any(plain_name(cell[:200]) in wanted for cell in cells)


def _judge(
    cells: list[str],
    below: list[SampleRow],
    width: int,
    layout: Layout,
    options: ReadingOptions,
    expect: Expectation,
) -> Verdict:
    """Compare a row with the rows below it."""
    if _is_asked_for(cells, options, expect):
        return "header"
    first = cells[0].casefold()
    below = [row for row in below if row.cells[0].casefold() != first or not _same_names(row.cells, cells)]
    pairs = [(cell, column) for cell, column in zip(cells, columns_of(below, width), strict=False) if cell]
    # A value that is a class, or recurs below, belongs to the data whatever it spells.
    labels = [(cell, column) for cell, column in pairs if column.number_share <= 0.8 and not column.is_prose]
    if any(cell in column.counts or cell in (expect.classes or ()) for cell, column in labels):
        return "data"
    says_label = any(map(names.suggests_label, cells))
    says_text = any(map(names.suggests_text, cells))
    numeric = [cell for cell, column in pairs if column.number_share > 0.8]
    words = [cell for cell in numeric if Column([cell]).present and not looks_like_number(cell)]
    counted = len(numeric) > 3 and numeric == list(map(str, range(len(numeric))))  # pandas's default names
    if len(numeric) > 1 and (len(words) > len(numeric) / 2 or counted):
        return "header"
    customary = layout.format != "tsv" or width != 2  # most such files have a header
    # A label of its own: a header, or the one row of a rare class.
    alone = any(_mostly_repeats(column) for _, column in labels)
    if numeric and not words:
        return "header" if says_label else "unclear" if alone and _rise(numeric) else "data"
    if not all(map(names.could_be_name, cells)):
        if says_label and (says_text or words or width > 2):
            return "likely"
        return "unclear" if customary and (alone or words) else "not a header"
    if says_label + says_text + any(map(names.is_id, cells)) > 1 or (words and (says_label or says_text)):
        return "header"
    if (words and (len(below) >= 3 or expect.kind == "numbers")) or (
        customary and any(map(names.is_usual, cells))
    ):
        return "likely"
    unlike = any(sum(map(names.could_be_name, column.cells)) < len(below) / 10 for _, column in pairs)
    one_word_each = " " not in "".join(cells)
    if alone and one_word_each and (says_label or (customary and (says_text or unlike))):
        return "likely"
    if (
        says_label
        or (customary and (says_text or alone))
        or (alone and (says_text or (unlike and one_word_each)))
    ):
        return "unclear"
    return "not a header"


def _rise(cells: list[str]) -> bool:
    """Whether cells are rising whole numbers, as columns named for years or wavelengths are."""
    return len(cells) > 1 and all(map(str.isdecimal, cells)) and cells == sorted(set(cells), key=int)


def _same_names(cells: list[str], others: list[str]) -> bool:
    return len(cells) == len(others) and all(
        plain_name(cell[:200]) == plain_name(other[:200]) for cell, other in zip(cells, others, strict=True)
    )
