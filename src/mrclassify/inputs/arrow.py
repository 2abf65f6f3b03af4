"""Arrow columns as a table of cells, for Parquet and JSON Lines."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mrclassify.inputs.layout import Layout
from mrclassify.inputs.table import Table
from mrclassify.strings import Strings


def table_of(columns: Mapping[int, pa.Array], rows: int, layout: Layout) -> Table:
    """``columns`` holds at least those that the layout uses."""
    features = [columns[at] for at in layout.features]
    typed = layout.kind == "numbers" and all(is_number(column.type) for column in features)
    as_text = {layout.label, layout.id, *layout.kept, *(() if typed else layout.features)}
    table = Table.of_columns(
        {at: strings_of(columns[at]) for at in columns if at in as_text}, rows, layout.width
    )
    if typed:
        table.values = np.empty((rows, len(features)))
        for place, column in enumerate(features):
            doubles = pc.cast(column, pa.float64(), safe=False)
            table.values[:, place] = _view(doubles, np.float64, rows)
            if doubles.null_count:
                table.values[_nulls(doubles), place] = np.nan
    return table


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind)


def strings_of(column: pa.Array) -> Strings:
    """A column as text; a null is empty, and the number 1.0 is "1"."""
    texts = pc.cast(column, pa.large_string())
    if pa.types.is_floating(column.type):  # pyarrow would write a large id with an exponent
        whole = pc.cast(column, pa.int64(), safe=False)
        is_whole = pc.equal(pc.cast(whole, column.type, safe=False), column)
        texts = pc.if_else(is_whole, pc.cast(whole, pa.large_string()), texts)
    offsets = _view(texts, np.int64, len(texts) + 1)
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]].copy()
    strings = Strings(data, offsets - offsets[0])
    empty = _nulls(column)
    if not empty.any():
        return strings
    padded = Strings(data, np.append(strings.offsets, len(data)))
    return padded.take(np.where(empty, len(texts), np.arange(len(texts))))


# pyarrow's own conversions import pandas, where it is installed.
def _view(column: pa.Array, dtype: type, count: int) -> np.ndarray:
    return np.frombuffer(column.buffers()[1], dtype, column.offset + count)[column.offset :]


def _nulls(column: pa.Array) -> np.ndarray:
    return _view(pc.is_null(column, nan_is_null=True).cast(pa.uint8()), np.bool_, len(column))
