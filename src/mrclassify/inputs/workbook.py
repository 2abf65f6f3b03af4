"""Excel and OpenDocument workbooks. A sheet is held in memory whole."""

import functools
import itertools
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mrclassify.errors import InputError
from mrclassify.inputs.convert import Parsed, to_rows
from mrclassify.inputs.delimited import SampleRow
from mrclassify.inputs.header import settle_table
from mrclassify.inputs.layout import Expectation
from mrclassify.inputs.names import plain_name
from mrclassify.inputs.parts import Part, Task, base_layout
from mrclassify.inputs.streams import InputFile
from mrclassify.inputs.table import Table, cell_text
from mrclassify.settings.reading import ReadingOptions

_BATCH_ROWS = 5000


def open_workbook(file: InputFile, options: ReadingOptions, expect: Expectation) -> Part | None:
    sheet, cells = _sheet(file, options.sheet)
    name = f"{file.name}, sheet {sheet!r}"
    texts = ([cell_text(cell).strip() for cell in row] for row in cells)
    sample = list(itertools.islice((SampleRow(*row) for row in enumerate(texts) if any(row[1])), 500))
    if not sample:
        return None
    layout, start = settle_table(name, sample, base_layout("xlsx", options, expect), options, expect)
    layout = replace(layout, preamble=["\t".join(row.cells) for row in sample if row.line < start])

    def parse(first: int) -> Parsed:
        rows = [list(map(cell_text, row)) for row in cells[first : first + _BATCH_ROWS]]
        filled = [at for at, row in enumerate(rows) if any(map(str.strip, row)) or layout.width == 1]
        table = Table.of([rows[at][: layout.width] for at in filled], layout.width)
        table.blank_rows = len(rows) - len(filled)
        parsed = to_rows(table, layout)
        for row, cause in table.faults.items():
            parsed.bad.append((f"{name}, row {first + filled[row] + 1}", cause, "\t".join(rows[filled[row]])))
        return parsed

    def tasks(size: int) -> Iterator[Task]:
        return (functools.partial(parse, first) for first in range(start, len(cells), _BATCH_ROWS))

    return Part(layout, tasks)


def _sheet(file: InputFile, wanted: str | None) -> tuple[str, list[list[Any]]]:
    try:
        import python_calamine as calamine
    except ImportError:
        raise InputError(f"{file.name}: reading a workbook needs `pip install 'mrclassify[xlsx]'`.") from None
    try:
        with file.open_seekable() as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        if wanted is None:
            shown = (
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
            )
            found = {name: sheet for name in shown if (sheet := book.get_sheet_by_name(name)).height}
            if len(found) > 1:
                choices = " or ".join(f"--sheet {shlex.quote(name)}" for name in found)
                raise InputError(f"{file.name}: has {len(found)} sheets with cells. Add {choices}.")
        else:
            chosen = [name for name in names if plain_name(name) == plain_name(wanted)]
            chosen = chosen or [name for number, name in enumerate(names, 1) if str(number) == wanted]
            if not chosen:
                raise InputError(
                    f"{file.name}: has no sheet {wanted!r}; it has {', '.join(map(repr, names))}."
                )
            found = {chosen[0]: book.get_sheet_by_name(chosen[0])}
        for name, sheet in found.items():
            return name, sheet.to_python(skip_empty_area=False) if sheet.height else []
        return "", []
    except calamine.CalamineError as error:
        raise InputError(
            f"{file.name}: is not a workbook that can be read ({error}). If it is an archive, unpack it."
        ) from None
