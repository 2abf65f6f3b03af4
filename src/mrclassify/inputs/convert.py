"""From a table of cells to rows: the one place where labels, texts and numbers are judged."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Bools, Float64s
from mrclassify.column_names import plain_name
from mrclassify.inputs.distinct import distinct
from mrclassify.inputs.layout import Layout, comma_separated
from mrclassify.inputs.numeric import read_numbers
from mrclassify.inputs.table import Table
from mrclassify.rows import Labels, Rows

LABEL_PREFIX = "__label__"
SEVERAL_LABELS = "the line has several labels, and a row can have only one. Keep one a line"


class BadRow(NamedTuple):
    place: str
    content: str
    cause: str


@dataclass
class Parsed:
    """A block's good rows, and an account of the others."""

    rows: Rows
    bad: list[BadRow] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    good: Bools = field(default_factory=lambda: np.empty(0, np.bool_))  # which of the input's rows they are


def to_rows(table: Table, layout: Layout, locate: Callable[[int], tuple[str, str]]) -> Parsed:
    """Sort a table's rows into good and bad. ``locate`` gives a bad row's place and content."""
    headers = _repeated_headers(table, layout)
    wanted = ~headers
    skipped = Counter({"blank rows": table.blank_rows, "repeated headers": int(headers.sum())})
    rows = Rows(
        ids=None if layout.id is None else table.joined([layout.id]),
        kept=[table.joined([column]) for column in layout.kept],
    )
    if layout.label is not None and (layout.labelled or layout.classes):
        labels = _labels(table, layout)
        if layout.classes:
            others = labels.codes_in(comma_separated(layout.classes, labels.names)) < 0
            others[list(table.faults)] = False
            skipped["rows of other classes"] = int((others & wanted).sum())
            wanted &= ~others
        rows = replace(rows, labels=labels if layout.labelled else None)
    if layout.kind == "text":
        rows = replace(rows, texts=table.joined(layout.features))
    else:
        rows = replace(rows, values=_values(table, layout))
    bad = [BadRow(*locate(row), cause) for row, cause in sorted(table.faults.items()) if wanted[row]]
    wanted[list(table.faults)] = False
    return Parsed(only(rows, wanted), bad, +skipped, wanted[~headers])


def only(rows: Rows, wanted: Bools) -> Rows:
    """The wanted rows, with no trace of the others' labels."""
    if wanted.all():
        return rows
    rows = rows.take(np.flatnonzero(wanted))
    if rows.labels is None:
        return rows
    used, codes = np.unique(rows.labels.codes, return_inverse=True)
    names = [rows.labels.names[code] for code in used.tolist()]
    return replace(rows, labels=Labels(names, codes.astype(np.int32)))


def shown(text: str, limit: int = 80) -> str:
    """A value as a message quotes it."""
    return repr(text[:limit]) + ("..." if len(text) > limit else "")


def _labels(table: Table, layout: Layout) -> Labels:
    assert layout.label is not None
    cells, codes = distinct(table.data, table.bounds[:, layout.label])
    names = [cell.strip() for cell in cells]
    if layout.format == "fasttext":
        names = [name.removeprefix(LABEL_PREFIX) if name.startswith(LABEL_PREFIX) else "" for name in names]
    null = "?" if layout.format in ("arff", "keel") else "\\N"
    labels = Labels.of("" if name == null else name for name in names)
    labels = Labels(labels.names, labels.codes[codes])
    if "" in labels.names:
        cause = f"the label ({layout.name_of(layout.label)}) is blank. Label the row or remove it"
        if layout.format == "fasttext":
            cause = f"the line starts with no {LABEL_PREFIX}. Label the row or remove it"
        for row in np.flatnonzero(labels.codes == labels.names.index("")).tolist():
            table.faults.setdefault(row, cause)
    return labels


def _values(table: Table, layout: Layout) -> Float64s:
    values = table.values
    if values is None:
        values = read_numbers(table, layout.features, layout.decimal_marks, layout.thousands_mark)
    wrong = np.isinf(values)
    for row in np.flatnonzero(wrong.any(axis=1)).tolist() if wrong.any() else ():
        place = int(wrong[row].argmax())
        column = layout.features[place]
        cell = table.cell(row, column) if table.values is None else str(values[row, place])
        table.faults.setdefault(
            row,
            f"{layout.name_of(column)} holds {shown(cell)}, which is not a finite number. Correct it, or "
            "leave it empty if it is missing; a column that is no attribute goes in --keep-columns",
        )
    return values


def _repeated_headers(table: Table, layout: Layout) -> Bools:
    """Which rows are the header again, as where files were joined or a task reads several."""
    headers = np.zeros(len(table), np.bool_)
    if len(layout.header) < 2 or not len(table.data):
        return headers
    names = [plain_name(name) for name in layout.header]
    initials = np.zeros(256, np.bool_)
    initials[[form.encode()[0] for name in layout.header if name for form in (name, name.swapcase())]] = True
    column = max(layout.features)
    start, end = table.bounds[:, column].T
    rows = np.flatnonzero(initials[table.data.take(start, mode="clip")])
    lengths = np.array([len(name.encode()) for name in layout.header])
    rows = rows[((end[rows] - start[rows])[:, None] == lengths).any(axis=1)]
    cells, codes = distinct(table.data, table.bounds[rows, column])
    for row in rows[np.array([plain_name(cell) in names for cell in cells], np.bool_)[codes]].tolist():
        found = [plain_name(cell) for cell in table.row(row)]
        headers[row] = found == names
        if found != names and sorted(found) == sorted(names):
            table.faults[row] = "this header has its columns in another order. Give all files one order"
    return headers
