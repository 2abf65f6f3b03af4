"""Keeping users' text from running as a formula when a table is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"(?![+-]\d*\.?\d+\Z)\s*[=+\-@]|[\t\r]")


def as_text(cell: str) -> str:
    """With an apostrophe before what could be a formula. A signed number, such as the label -1, is none."""
    return "'" + cell if _FORMULA.match(cell) else cell
