"""Cells as numbers. Every value is the double nearest to its digits, as ``float`` gives."""

import math
import re
import unicodedata

import numpy as np

from mrclassify.arrays import Bytes, Float64s, Int64s
from mrclassify.inputs.distinct import distinct
from mrclassify.inputs.table import Table
from mrclassify.kernels import kernel

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"})

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_POWERS = np.array([float(10**power) for power in range(23)])
# What the kernel leaves in place of a value that it does not settle.
_LONG, _OTHER = -np.inf, np.inf


def to_number(cell: str, decimal_marks: str = ".", thousands_mark: str = "") -> float:
    """A cell's value: NaN if it is missing, infinite if it is no finite number."""
    cell = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")
    if cell in MISSING:
        return math.nan
    for mark in {thousands_mark, " ", "'"} - {""}:
        if mark in cell and re.fullmatch(
            rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{decimal_marks}]\d*)?", cell
        ):
            cell = cell.replace(mark, "")
    if "." in cell and "." not in decimal_marks:
        return math.inf
    if "," in decimal_marks:
        cell = cell.replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else math.inf


def read_numbers(table: Table, columns: list[int], decimal_marks: str, thousands_mark: str) -> Float64s:
    """Rows by ``columns``, each as ``to_number`` would have it."""
    values = np.empty((len(table), len(columns)))
    chosen = np.array(columns, np.int64)
    marks = ord(decimal_marks[0]), ord(decimal_marks[-1])
    if not _parse(table.data, table.bounds, chosen, *marks, _POWERS, values):
        return values
    flat = values.reshape(-1)
    bounds = np.take(table.bounds, chosen, axis=1).reshape(-1, 2)
    other, long = np.flatnonzero(flat == _OTHER), np.flatnonzero(flat == _LONG)
    if len(long):
        flat[long] = _parse_long(table, np.take(bounds, long, axis=0))
    if len(other):
        cells, codes = distinct(table.data, bounds[other])
        flat[other] = np.array([to_number(cell, decimal_marks, thousands_mark) for cell in cells])[codes]
    return values


def _parse_long(table: Table, bounds: Int64s) -> Float64s:
    import pyarrow as pa

    cells = table.strings(bounds)
    cells.data[cells.data == ord(",")] = ord(".")
    buffers = [None, pa.py_buffer(cells.offsets), pa.py_buffer(cells.data)]
    values = pa.Array.from_buffers(pa.large_string(), len(cells), buffers).cast(pa.float64())
    return np.frombuffer(values.buffers()[1], np.float64, len(cells))


@kernel
def _parse(
    data: Bytes,
    bounds: Int64s,
    columns: Int64s,
    point: int,
    other_point: int,
    powers: Float64s,
    out: Float64s,
) -> int:
    """Settle the numbers whose digits and power of ten are both exact doubles, and count the rest.

    One multiplication or division then rounds correctly (Clinger, 1990).
    """
    unsettled = 0
    for row in range(out.shape[0]):
        for place in range(len(columns)):
            at, end = bounds[row, columns[place], 0], bounds[row, columns[place], 1]
            while at < end and data[at] == 32:
                at += 1
            while at < end and data[end - 1] == 32:
                end -= 1
            bounds[row, columns[place], 0], bounds[row, columns[place], 1] = at, end
            if at == end:
                out[row, place] = np.nan
                continue
            negative = data[at] == 45
            at += negative or data[at] == 43
            first, whole, mark, power = at, 0, -1, 0
            while at < end:
                byte = data[np.uint64(at)]
                if 48 <= byte <= 57:
                    whole = whole * 10 + (byte - 48)
                elif mark < 0 and (byte == point or byte == other_point):  # noqa: SIM109
                    mark = at
                else:
                    break
                at += 1
            digits = at - first - (mark >= 0)
            scale = mark + 1 - at if mark >= 0 else 0
            if at + 1 < end and data[at] | 32 == 101:
                sign = data[at + 1]
                at += 1 + (at + 2 < end and (sign == 43 or sign == 45))
                while at < end and 48 <= data[at] <= 57 and power < 1000:
                    power = power * 10 + (data[at] - 48)
                    at += 1
                scale += -power if sign == 45 else power
            if at < end or digits == 0:
                value = _OTHER
                unsettled += 1
            elif digits > 18 or whole > 2**53 or not -22 <= scale <= 22:
                value = _LONG
                unsettled += 1
            else:
                value = whole / powers[-scale] if scale < 0 else whole * powers[scale]
                value = -value if negative else value
            out[row, place] = value
    return unsettled
