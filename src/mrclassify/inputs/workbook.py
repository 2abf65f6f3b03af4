"""Excel and OpenDocument workbooks. A sheet is held in memory whole."""

import functools
import itertools
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mrclassify.column_names import columns_named
from mrclassify.errors import InputError
from mrclassify.inputs.convert import Parsed, to_rows
from mrclassify.inputs.delimited import SampleRow
from mrclassify.inputs.header import settle_table
from mrclassify.inputs.layout import Expectation
from mrclassify.inputs.parts import Part, Task, base_layout
from mrclassify.inputs.streams import InputFile
from mrclassify.inputs.table import Table, cell_text
from mrclassify.settings.reading import ReadingOptions


def open_workbook(file: InputFile, options: ReadingOptions, expect: Expectation) -> Part | None:
    sheet, cells = _sheet(file, options.sheet)
    name = f"{file.name}, sheet {sheet!r}"
    texts = ([cell_text(cell).strip() for cell in row] for row in cells)
    sample = list(itertools.islice((SampleRow(*row) for row in enumerate(texts) if any(row[1])), 500))
    if not sample:
        return None
    layout, start = settle_table(name, sample, base_layout("xlsx", options, expect), options, expect)
    layout = replace(layout, preamble=["\t".join(row.cells) for row in sample if row.line < start])

    def parse(first: int, count: int) -> Parsed:
        rows = [list(map(cell_text, row)) for row in cells[first : first + count]]
        filled = [at for at, row in enumerate(rows) if any(map(str.strip, row)) or layout.width == 1]
        table = Table.of([rows[at][: layout.width] for at in filled], layout.width)
        table.blank_rows = len(rows) - len(filled)
        if len(rows[0]) > layout.width:
            beyond = (row for row, at in enumerate(filled) if any(map(str.strip, rows[at][layout.width :])))
            table.faults = dict.fromkeys(
                beyond, "a cell lies right of the table. Clear it, or name its column"
            )
        return to_rows(
            table,
            layout,
            lambda row: (f"{name}, row {first + filled[row] + 1}", "\t".join(rows[filled[row]])),
        )

    def tasks(size: int) -> Iterator[Task]:
        row_bytes = sum(len(cell) + 8 for row in sample for cell in row.cells) // len(sample)
        count = 1 + size // row_bytes
        return (functools.partial(parse, first, count) for first in range(start, len(cells), count))

    return Part(layout, tasks)


def _sheet(file: InputFile, wanted: str | None) -> tuple[str, list[list[Any]]]:
    try:
        import python_calamine as calamine
    except ImportError:
        raise InputError(f"{file.name}: reading a workbook needs `pip install 'mrclassify[xlsx]'`.") from None
    try:
        with file.open_seekable() as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        sheets = book.sheets_metadata
        if wanted is None:
            names = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        else:
            names = [book.sheet_names[at] for at in columns_named(wanted, book.sheet_names)]
            names = names or [sheet.name for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
        if not names:
            raise InputError(f"{file.name}: has no sheet {wanted!r}; it has {str(book.sheet_names)[1:-1]}.")
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet for sheet in loaded if sheet.height]
        if len(filled) > 1:
            choices = " or ".join(f"--sheet {shlex.quote(sheet.name)}" for sheet in filled)
            raise InputError(f"{file.name}: has {len(filled)} sheets with cells. Add {choices}.")
        return (filled[0].name, filled[0].to_python(skip_empty_area=False)) if filled else ("", [])
    except calamine.CalamineError as error:
        raise InputError(
            f"{file.name}: is not a workbook that can be read ({error}). If it is an archive, unpack it."
        ) from None
