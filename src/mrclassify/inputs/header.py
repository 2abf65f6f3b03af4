"""Finding a table's header, and any title above it."""

import statistics
from collections.abc import Sequence

from mrclassify.errors import InputError
from mrclassify.inputs import names
from mrclassify.inputs.columns import Roles
from mrclassify.inputs.convert import shown
from mrclassify.inputs.delimited import SampleRow
from mrclassify.inputs.layout import Expectation, Layout, comma_separated
from mrclassify.inputs.sample import SIZEABLE, Column, looks_like_number
from mrclassify.settings.reading import ReadingOptions

_MAX_TITLE_ROWS = 10


def settle_table(
    file: str, rows: list[SampleRow], layout: Layout, options: ReadingOptions, expect: Expectation
) -> tuple[Layout, int]:
    """Complete a layout from a table's first rows. Also return the line on which the data start."""
    width = _width(rows, layout, options)
    top = _header_row(file, rows, width, layout, options, expect) if options.header is not False else None
    header, body = ([], rows) if top is None else (rows[top].cells, rows[top + 1 :])
    if top is not None:
        width = max(_used(header), min(width, len(header)))
        header = header[:width]
        if (
            _width(body, layout, options) == width + 1
            and Column([row.cells[0] for row in body if row.cells]).is_serial
        ):
            header, width = ["", *header], width + 1  # R leaves its row names out of the header
    start = 0 if top is None else body[0].line if body else rows[top].line + 1
    return Roles(file, header, columns_of(body, width), options, expect).settle(layout), start


def columns_of(rows: Sequence[SampleRow], width: int) -> list[Column]:
    whole = [row.cells for row in rows if len(row.cells) >= width]
    whole = [cells for cells in whole if _used(cells) <= width] or whole
    return [Column([cells[at] for cells in whole]) for at in range(width)]


def _used(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def _width(rows: list[SampleRow], layout: Layout, options: ReadingOptions) -> int:
    """The usual number of columns, without the empty ones that a spreadsheet adds."""
    counts = [len(row.cells) for row in rows if len(row.cells) > 1] or [1]
    width = max(statistics.multimode(counts))
    chosen = options.text_column or options.id_column or options.keep_columns
    if layout.format != "xlsx" and not chosen and counts.count(width) < 0.9 * len(counts):
        cells = [cell for row in rows[:50] for cell in row.cells if cell]
        if sum(map(looks_like_number, cells)) < len(cells) / 2 and (min(counts) == 2 or not layout.quote):
            return 2  # a label, and a text that holds the separator
    used = max((_used(row.cells) for row in rows if len(row.cells) == width), default=1)
    return max(used, min(width, 2))


def _header_row(
    file: str, rows: list[SampleRow], width: int, layout: Layout, options: ReadingOptions, expect: Expectation
) -> int | None:
    for top, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        filled = sum(map(bool, row.cells))
        spaced_off = top + 1 < len(rows) and rows[top + 1].line > row.line + 1
        narrow = filled < min(width, 2) or filled < width - 1 or _used(row.cells) > max(width, 2)
        if narrow and (filled <= 1 or not _has_known_name(row.cells, options, expect)):
            if options.header and filled > 1 and not spaced_off:
                return top
            if sum(map(looks_like_number, row.cells)) > 1 or (
                filled > 1 and width == 2 and not spaced_off and not row.cells[0].startswith("#")
            ):
                break
            continue
        if options.header or _is_header(file, row.cells, rows[top + 1 :], width, layout, options, expect):
            return top
        if not (row.cells[0].startswith("#") or filled < width):
            break
    return 0 if options.header and rows else None


def _has_known_name(cells: list[str], options: ReadingOptions, expect: Expectation) -> bool:
    """Whether a row holds a name that the options or the model give a column."""
    given = [options.label_column or "", options.id_column or "", *(expect.attributes or ())]
    given += comma_separated(options.text_column + options.keep_columns, cells)
    wanted = {names.plain_name(name) for name in given if name and not name.isdecimal()}
    return any(names.plain_name(cell) in wanted for cell in cells if len(cell) < 200)


def _is_header(
    file: str,
    cells: list[str],
    below: list[SampleRow],
    width: int,
    layout: Layout,
    options: ReadingOptions,
    expect: Expectation,
) -> bool:
    if _has_known_name(cells, options, expect):
        return True
    plain = [names.plain_name(cell[:200]) for cell in cells]
    below = [
        row
        for row in below
        if row.cells[:1] != cells[:1] or [names.plain_name(cell[:200]) for cell in row.cells] != plain
    ]
    pairs = [(cell, column) for cell, column in zip(cells, columns_of(below, width), strict=False) if cell]
    numeric = [cell for cell, column in pairs if column.present and column.number_share > 0.8]
    words = [cell for cell in numeric if Column([cell]).present and not looks_like_number(cell)]
    # A value that is a class, or recurs below, belongs to the data whatever it spells.
    labels = [(cell, column) for cell, column in pairs if column.number_share <= 0.8 and not column.is_prose]
    if any(cell in column.counts or cell in (expect.classes or ()) for cell, column in labels):
        return False
    says_label = any(names.suggests_label(cell) for cell, _ in pairs)
    if len(numeric) > 1 or (numeric and expect.kind == "numbers"):
        counted = numeric[:2] == ["0", "1"] and all(cell == str(at) for at, cell in enumerate(numeric))
        return len(words) > len(numeric) / 2 or says_label or (counted and len(numeric) > 3)
    if not all(names.could_be_name(cell) for cell, _ in pairs) and not (says_label and width > 2):
        return False
    says_text = any(names.suggests_text(cell) or names.is_id(cell) for cell, _ in pairs)
    customary = layout.format != "tsv" or width > 2  # most such files have a header
    if (says_label and says_text) or (customary and (says_label or says_text)):
        return True
    if says_text and any(names.is_id(cell) for cell, _ in pairs):
        return True
    if words and (says_label or says_text or len(below) >= SIZEABLE):
        return True
    # A label of its own beside a text unlike the others: a header, or the one row of a rare class.
    alone = len(below) >= SIZEABLE and any(
        column.cells and list(column.counts.values()).count(1) <= len(below) / 50 for _, column in labels
    )
    unlike = any(sum(map(names.could_be_name, column.cells)) < len(below) / 10 for _, column in pairs)
    if alone and ((unlike and customary) or (says_label and all(" " not in cell for cell in cells))):
        return True
    if says_label or (alone and (unlike or says_text)):
        row = shown(" | ".join(cells))
        raise InputError(
            f"{file}: cannot tell whether the row {row} is a header. Add --header or --no-header."
        )
    return False
