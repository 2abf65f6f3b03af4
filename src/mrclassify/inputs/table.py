"""A block of cells: what every format is cut into before it becomes rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mrclassify.arrays import Bytes, Float64s, Int64s
from mrclassify.strings import Strings, take_runs


@dataclass
class Table:
    data: Bytes
    bounds: Int64s  # rows by columns by (start, end) in data
    lines: Int64s  # each row's line in its block, from 0
    faults: dict[int, str] = field(default_factory=dict)  # row -> why it cannot be read
    values: Float64s | None = None  # the features, where the format already holds numbers
    blank_rows: int = 0

    @staticmethod
    def of(rows: Sequence[Sequence[str]], width: int) -> "Table":
        cells = Strings.of(cell for row in rows for cell in row)
        bounds = np.stack([cells.offsets[:-1], cells.offsets[1:]], axis=1)
        return Table(cells.data, bounds.reshape(len(rows), width, 2), np.arange(len(rows)))

    @staticmethod
    def of_columns(columns: dict[int, Strings], rows: int, width: int) -> "Table":
        """Columns that are not given are empty."""
        bounds = np.zeros((rows, width, 2), np.int64)
        base = 0
        for column, cells in columns.items():
            bounds[:, column, 0], bounds[:, column, 1] = base + cells.offsets[:-1], base + cells.offsets[1:]
            base += len(cells.data)
        data = np.concatenate([np.empty(0, np.uint8), *(cells.data for cells in columns.values())])
        return Table(data, bounds, np.arange(rows))

    def __len__(self) -> int:
        return len(self.bounds)

    def cell(self, row: int, column: int) -> str:
        start, end = self.bounds[row, column]
        return self.data[start:end].tobytes().decode(errors="replace")

    def row(self, row: int, width: int | None = None) -> list[str]:
        view = self.data.data
        return [str(view[start:end], "utf-8", "replace") for start, end in self.bounds[row, :width].tolist()]

    def strings(self, bounds: Int64s) -> Strings:
        """The cells that these (start, end) pairs enclose."""
        offsets, data = take_runs(bounds.reshape(-1), np.arange(0, bounds.size, 2), self.data)
        return Strings(data, offsets)

    def joined(self, columns: list[int]) -> Strings:
        """Each row's cells in these columns, with a space between."""
        cells = self.strings(self.bounds[:, columns])
        if len(columns) == 1:
            return cells
        seams = cells.offsets[:-1].reshape(-1, len(columns))[:, 1:]
        offsets = cells.offsets[:: len(columns)] + np.arange(len(self) + 1) * (len(columns) - 1)
        return Strings(np.insert(cells.data, seams.reshape(-1), ord(" ")), offsets)


def cell_text(value: object) -> str:
    """A typed cell as its owner sees it: a spreadsheet's 1 is stored as 1.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and (value.is_integer() or math.isnan(value)):
        return "" if math.isnan(value) else f"{value:.0f}"
    return "" if value is None else str(value)
