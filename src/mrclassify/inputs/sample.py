"""What the first cells of a column look like."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from mrclassify.errors import InputError
from mrclassify.inputs.numeric import MISSING

SIZEABLE = 20  # rows from which repeats, or the lack of them, mean something

_NUMBER_LIKE = re.compile(r"[-+−]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)?|[-+]?(?i:inf|infinity)")


def looks_like_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell) is not None


class Column:
    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [cell for cell in cells if cell]
        self.counts = Counter(self.cells)

    @cached_property
    def present(self) -> list[str]:
        return [cell for cell in self.cells if len(cell) > 4 or cell.lower() not in MISSING]

    @cached_property
    def number_share(self) -> float:
        return sum(map(looks_like_number, self.present)) / max(len(self.present), 1)

    @cached_property
    def mean_bytes(self) -> float:
        return sum(len(cell[:200].encode()) for cell in self.cells) / max(len(self.cells), 1)

    @property
    def is_serial(self) -> bool:
        return len(self.counts) == len(self.cells) and all(cell.isdecimal() for cell in self.cells)

    @property
    def counts_rows(self) -> bool:
        counted = ([str(first + row) for row in range(len(self.cells))] for first in (0, 1))
        return len(self.cells) >= SIZEABLE and self.cells in counted

    @cached_property
    def is_wordy(self) -> bool:
        """Whether most cells hold several words or Han characters."""
        wordy = sum(" " in cell or (len(cell) > 4 and not cell.isascii()) for cell in self.cells)
        return wordy > len(self.cells) / 2 and self.number_share < 0.5

    @property
    def is_prose(self) -> bool:
        return self.is_wordy and len(self.counts) > len(self.cells) / 2

    @property
    def repeats_or_is_small(self) -> bool:
        return len(self.cells) < SIZEABLE or len(self.counts) <= len(self.cells) / 2

    @cached_property
    def could_be_label(self) -> bool:
        if self.number_share < 1:
            return bool(self.cells) and self.repeats_or_is_small
        whole = all(re.fullmatch(r"[-+]?\d+([.,]0*)?", cell) for cell in self.counts)
        return whole and len(self.counts) <= max(2, min(30, len(self.cells) / 2))

    def share_in(self, classes: Sequence[str]) -> float:
        return sum(self.counts[name] for name in classes) / max(len(self.cells), 1)

    def is_label_beside(self, first: "Column") -> bool:
        """Whether this second column is the label, against the custom that the first one is."""
        ratio = first.mean_bytes / (self.mean_bytes or math.inf)
        if len(self.counts) == len(first.counts):
            return ratio > 2 and first.is_prose and not self.is_prose
        fewer = len(first.counts) / max(len(self.counts), 1)
        if len(first.cells) >= SIZEABLE:
            return fewer > 1 and not self.is_prose and (ratio > 1 or not first.repeats_or_is_small)
        return fewer > 1 and ratio > 1 and (first.is_wordy or self.number_share == 1 or fewer >= 2.5)


def number_marks(file: str, columns: Sequence[Column], separator: str) -> tuple[str, str]:
    """The decimal marks that numbers may have, and their thousands mark."""
    cells = [cell for column in columns for cell in column.counts if looks_like_number(cell)]
    commas, points = ([cell for cell in cells if mark in cell] for mark in ",.")
    grouped = points and all(re.fullmatch(r"[-+−]?[1-9]\d{0,2}\.\d{3}", cell) for cell in points)
    if separator == ";" and grouped and commas:
        return ",", "."
    mixed = any(len({"." in cell for cell in column.present}) > 1 for column in columns)
    if separator == ";" and grouped and mixed:
        raise _unclear_mark(file, points[0], "point")
    if not commas:
        return ".," if separator == ";" and not points else ".", ""
    for thousands, decimal in (",.", ".,"):
        if any(re.search(rf"[{thousands}]\d{{3}}[.,]", cell) for cell in cells):
            return decimal, thousands
    if separator == ";" or not all(re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        return "." if len(points) > len(commas) else ",", ""
    if points:
        return ".", ","
    raise _unclear_mark(file, commas[0], "comma")


def _unclear_mark(file: str, cell: str, mark: str) -> InputError:
    return InputError(
        f"{file}: {cell!r} may hold a decimal {mark} or a thousands mark. "
        "Save the numbers as a comma-separated file, with decimal points and no thousands marks."
    )
