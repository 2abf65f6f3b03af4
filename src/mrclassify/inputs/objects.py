"""Python objects as rows: lists, arrays, Series and DataFrames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.column_names import are_numbered, columns_named, first_names
from mrclassify.errors import InputError
from mrclassify.inputs.limits import MAX_DOCUMENT_BYTES
from mrclassify.rows import Rows
from mrclassify.strings import Strings

_BATCH_CHARACTERS = 1 << 20
_BATCH_CELLS = 1 << 18


def text_batches(texts: Any, max_rows: int) -> Iterator[Rows]:
    """None and NaN are empty texts, as a blank cell is in a file. Reads a generator only as needed."""
    batch: list[str] = []
    characters = 0
    for position, text in enumerate(_one_column(texts)):
        if not isinstance(text, str):
            text = _missing_text(text, position)
        batch.append(text)
        characters += len(text)
        if characters >= _BATCH_CHARACTERS or len(batch) == max_rows:
            if len(text) > MAX_DOCUMENT_BYTES:
                raise InputError(
                    f"The text at position {position} is longer than the limit of "
                    f"{MAX_DOCUMENT_BYTES >> 20} MB. Split it."
                )
            yield Rows(Strings.of(batch))
            batch, characters = [], 0
    if batch:
        yield Rows(Strings.of(batch))


def table_batches(table: Any, attributes: Sequence[str], max_rows: int) -> Iterator[Rows]:
    """Columns are matched by name where both the table and the model have names, else by position."""
    columns = _columns(table, attributes)
    step = min(max_rows, _BATCH_CELLS // len(attributes))
    for start in range(0, len(columns[0]), step):
        values = np.empty((min(step, len(columns[0]) - start), len(attributes)))
        for place, (name, column) in enumerate(zip(attributes, columns, strict=True)):
            values[:, place] = _numbers(column[start : start + step], name)
        if np.isinf(values).any():
            row, place = np.argwhere(np.isinf(values))[0]
            raise InputError(
                f"The row at position {start + row}: {attributes[place]!r} is infinite. "
                "Give a number, or NaN if it is missing."
            )
        yield Rows(values=values)


def column_names(table: Any) -> list[Any]:
    """Of a pandas or polars DataFrame, or an Arrow table; none for anything else."""
    return list(getattr(table, "column_names" if hasattr(type(table), "column_names") else "columns", ()))


def _one_column(texts: Any) -> Iterable[Any]:
    if type(texts) is list:
        return texts
    if isinstance(texts, str | bytes):
        raise InputError("Give a list of texts, not one text: [text].")
    shape = getattr(texts, "shape", (0,))
    if isinstance(texts, Mapping | Set) or not isinstance(texts, Iterable) or hasattr(texts, "toarray"):
        raise InputError(f"Give the texts as a list, array or Series, not as {type(texts).__name__}.")
    if len(shape) == 1:
        return texts
    if shape[1:] != (1,):
        raise InputError(
            f"The texts have the shape {shape}, and must be one column. Choose it, as in frame['text'], "
            "or join several: frame['title'] + ' ' + frame['body']."
        )
    return np.asarray(texts)[:, 0]


def _missing_text(value: Any, position: int) -> str:
    if _is_missing(value):
        return ""
    remedy = "Decode it." if isinstance(value, bytes) else "Give one string for each row."
    raise InputError(f"The text at position {position} is of type {type(value).__name__}, not str. {remedy}")


def _is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return bool(is_nan) or value is None or type(value).__name__ == "NAType"  # pandas.NA


def _columns(table: Any, attributes: Sequence[str]) -> Sequence[np.ndarray] | np.ndarray:
    names = column_names(table)
    if any(isinstance(name, str) for name in names) and not are_numbered(attributes):
        return [np.asarray(table[_column_for(attribute, names)]) for attribute in attributes]
    try:
        array = np.asarray(table)
    except ValueError:
        raise InputError(f"The rows differ in length. Give {len(attributes)} numbers in each.") from None
    if array.shape == (0,):
        return [array]
    if array.shape[1:] != (len(attributes),):
        found = f"the shape {array.shape}" if array.ndim else f"the type {type(table).__name__}"
        raise InputError(
            f"The table has {found}, and the model takes rows of {len(attributes)} numbers "
            f"({first_names(attributes)}). Give a list of rows, a dense array or a DataFrame; "
            "one row is [row]."
        )
    return array.T


def _column_for(attribute: str, names: list[Any]) -> Any:
    found = columns_named(attribute, list(map(str, names)))
    if len(found) != 1:
        raise InputError(
            f"The model needs one column named {attribute!r}, but the columns are {first_names(names)}. "
            "Rename them, or give an array to match them by position."
        )
    return names[found[0]]


def _numbers(column: np.ndarray, name: str) -> Float64s:
    if column.dtype == object:
        column = np.where(list(map(_is_missing, column)), np.nan, column)
    try:
        if column.dtype.kind in "Mmc":  # numpy would cast dates and complex numbers
            raise ValueError(f"it is of type {column.dtype}")
        return column.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The column {name!r} must hold numbers, or NaN if missing: {error}.") from None
