"""Results as aligned text for a terminal."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

MATRIX_CLASSES = 25


def format_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Text to the left, numbers to the right; fractions get four decimals."""
    cells = [[printable(name) for name in header], *([_cell(value) for value in row] for row in rows)]
    widths = [max(_width(row[column]) for row in cells) for column in range(len(header))]
    is_text = [all(isinstance(row[column], str) for row in rows) for column in range(len(header))]

    def pad(cell: str, width: int, left: bool) -> str:
        return cell + " " * (width - _width(cell)) if left else " " * (width - _width(cell)) + cell

    return "\n".join("  ".join(map(pad, row, widths, is_text)).rstrip() for row in cells)


def format_classes(classes: Mapping[str, Mapping[str, Any]]) -> str:
    names = list(next(iter(classes.values())))
    return format_table(["class", *names], [[label, *figures.values()] for label, figures in classes.items()])


def format_metrics(metrics: Mapping[str, Any]) -> str:
    sections = [format_classes(metrics["classes"])]
    confusion = metrics["confusion"]
    if len(confusion) <= MATRIX_CLASSES:
        numbers = [str(number) for number in range(1, len(confusion) + 1)]
        rows = [
            [f"{n:>2} {label}", *counts.values()]
            for n, (label, counts) in zip(numbers, confusion.items(), strict=True)
        ]
        sections.append(format_table(["true \\ predicted", *numbers], rows))
    names = (
        "rows",
        "accuracy",
        "macro_precision",
        "macro_recall",
        "macro_f1",
        "macro_auc",
        "calibration_error",
    )
    sections.append("\n".join(f"{name.replace('_', ' '):<18} {_cell(metrics[name])}" for name in names))
    return "\n\n".join(sections)


def printable(text: str) -> str:
    """Control characters in users' text must not steer the terminal."""
    return "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if isinstance(value, float) else printable(str(value))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
