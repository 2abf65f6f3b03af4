"""Cells as numbers. Every value is the double nearest to its digits, as ``float`` gives."""

import math
import re
import unicodedata

import numpy as np

from mrclassify.arrays import Bytes, Float64s, Int64s
from mrclassify.inputs.distinct import distinct
from mrclassify.inputs.table import Table
from mrclassify.kernels import kernel, subkernel

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"})

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_TOO_MANY_DIGITS = 9 * 10**17  # one more could overflow
_SPLITTER = 2.0**27 + 1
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
    other, long = np.flatnonzero(flat == _OTHER), np.flatnonzero(flat == _LONG)

    def bounds_of(cells: Int64s) -> Int64s:
        return table.bounds[cells // len(chosen), chosen[cells % len(chosen)]]

    if len(long):
        flat[long] = _parse_long(table, bounds_of(long))
    if len(other):
        cells, codes = distinct(table.data, bounds_of(other))
        flat[other] = np.array([to_number(cell, decimal_marks, thousands_mark) for cell in cells])[codes]
    return values


def _parse_long(table: Table, bounds: Int64s) -> Float64s:
    import pyarrow as pa

    cells = table.strings(bounds)
    cells.data[cells.data == ord(",")] = ord(".")
    buffers = [None, pa.py_buffer(cells.offsets), pa.py_buffer(cells.data)]
    values = pa.Array.from_buffers(pa.large_string(), len(cells), buffers).cast(pa.float64())
    return np.frombuffer(values.buffers()[1], np.float64, len(cells))


@subkernel
def _divide(whole: int, power: float) -> float:
    """The double nearest to ``whole / power``, or _LONG if two are too close to call.

    ``whole`` has more bits than a double, so a first quotient is corrected by its remainder, which
    splitting each factor in halves gives exactly (Dekker's product).
    """
    rounded = np.float64(whole)
    quotient = rounded / power
    quotient_high = quotient * _SPLITTER - (quotient * _SPLITTER - quotient)
    power_high = power * _SPLITTER - (power * _SPLITTER - power)
    quotient_low, power_low, product = quotient - quotient_high, power - power_high, quotient * power
    lost = quotient_high * power_high - product + quotient_high * power_low + quotient_low * power_high
    remainder = rounded - product - (lost + quotient_low * power_low)
    correction = (remainder + (whole - np.int64(rounded))) / power
    value = quotient + correction * (1 + 1e-12)
    return value if value == quotient + correction * (1 - 1e-12) else _LONG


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
    """Settle the numbers that fit 64 bits and an exact power of ten, and count the rest.

    Where the digits are an exact double too, one multiplication or division rounds correctly.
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
            first, whole, mark, power, too_long = at, 0, -1, 0, False
            while at < end:
                byte = data[np.uint64(at)]
                if 48 <= byte <= 57:
                    too_long |= whole >= _TOO_MANY_DIGITS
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
            elif too_long or not -22 <= scale <= (22 if whole <= 2**53 else 0):
                value = _LONG
            elif whole > 2**53:
                value = _divide(whole, powers[-scale])
            else:
                value = whole / powers[-scale] if scale < 0 else whole * powers[scale]
            settled = _LONG < value < _OTHER
            out[row, place] = -value if negative and settled else value
            unsettled += not settled
    return unsettled
