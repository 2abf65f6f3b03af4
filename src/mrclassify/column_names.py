"""Matching and listing the names of columns and attributes."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any


def plain_name(name: str) -> str:
    """A name without the differences that typing makes: case, width, spaces and underscores."""
    return re.sub(r"[\s_]|^#", "", unicodedata.normalize("NFKC", name).casefold())


def columns_named(name: str, header: Sequence[str]) -> list[int]:
    """The columns that bear a name exactly, or else but for how it is typed."""
    plain = plain_name(name)
    exact = [at for at, other in enumerate(header) if other == name]
    return exact or [at for at, other in enumerate(header) if plain_name(other) == plain]


def numbered_attributes(count: int, first: int = 1) -> list[str]:
    """Names for the attributes of a table that gives none."""
    return [f"attribute {number}" for number in range(first, first + count)]


def are_numbered(attributes: Sequence[str]) -> bool:
    """Whether these stand in for names. A libsvm file may count from 0."""
    return any(list(attributes) == numbered_attributes(len(attributes), first) for first in (0, 1))


def first_names(names: Sequence[Any]) -> str:
    return ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
