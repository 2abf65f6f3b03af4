"""JSON Lines: one object a line, whose keys are the columns."""

import json
from codecs import BOM_UTF8
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from mrclassify.column_names import plain_name
from mrclassify.errors import InputError
from mrclassify.inputs.arrow import table_of
from mrclassify.inputs.columns import Roles
from mrclassify.inputs.delimited import count_lines
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.sample import Column
from mrclassify.inputs.table import Table, cell_text
from mrclassify.settings.reading import ReadingOptions

_NOT_AN_OBJECT = "the line is not one JSON object. JSON Lines has a whole {...} on each line"


def settle_jsonl(
    file: str, head: bytes, layout: Layout, options: ReadingOptions, expect: Expectation
) -> Layout:
    objects = [found for line in head.splitlines()[:300] if (found := _object(line))]
    if not objects:
        raise InputError(f"{file}, line 1: {_NOT_AN_OBJECT}; `jq -c '.[]'` makes that of an array.")
    keys = list(dict.fromkeys(key for found in objects for key in found))
    columns = [Column([_text(found.get(key)).strip() for found in objects]) for key in keys]
    return Roles(file, keys, columns, options, expect).settle(layout)


def read_jsonl(block: bytes, layout: Layout) -> Table:
    return _read_regular(block, layout) or _read_each(block, layout)


def _read_regular(block: bytes, layout: Layout) -> Table | None:
    """Read at pyarrow's speed, unless a line is blank or bad, or a key changes its type."""
    first = _object(block[: block.find(b"\n") + 1]) or {}
    types = {str: pa.large_string(), int: pa.int64(), float: pa.float64()}
    fields = {
        at: types.get(type(first.get(layout.names[at])), pa.large_string()) for at in layout.used_columns()
    }
    if layout.kind == "numbers":
        fields |= {at: pa.float64() for at in layout.features if at not in layout.kept}
    schema = pa.schema({layout.names[at]: kind for at, kind in fields.items()})
    try:
        found = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowException:
        return None
    # pyarrow cannot tell a null from a key that is absent or spelled another way.
    keyed = all(
        not found[name].null_count or block.count(json.dumps(name, ensure_ascii=False).encode()) >= len(found)
        for name in schema.names
    )
    if not keyed or len(found) != count_lines(block) + (not block.endswith((b"\n", b"\r"))):
        return None
    return table_of({at: found[layout.names[at]].combine_chunks() for at in fields}, len(found), layout)


def _read_each(block: bytes, layout: Layout) -> Table:
    lines = block.splitlines()
    filled = [at for at, line in enumerate(lines) if line.removeprefix(BOM_UTF8).strip()]
    used, rows, faults = layout.used_columns(), [], {}
    for row, at in enumerate(filled):
        cells = [""] * layout.width
        rows.append(cells)
        if (found := _object(lines[at])) is None:
            faults[row] = _NOT_AN_OBJECT
            continue
        if any(layout.names[column] not in found for column in used):
            plain = {plain_name(key): value for key, value in found.items()}
            found = {
                name: found.get(name, plain[plain_name(name)])
                for name in layout.names
                if plain_name(name) in plain
            }
            if not any(layout.names[column] in found for column in layout.features):
                faults[row] = f"the object has no key {layout.names[layout.features[0]]!r}. Add it"
        for column in used:
            value = found.get(layout.names[column])
            cells[column] = _text(value)
            if column == layout.label and isinstance(value, list | dict) and len(value) != 1:
                faults[row] = f"the line has {'several labels' if value else 'no label'}, and a row needs one"
    table = Table.of(rows, layout.width)
    table.lines, table.faults, table.blank_rows = np.array(filled, np.int64), faults, len(lines) - len(filled)
    return table


def _object(line: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(line.removeprefix(BOM_UTF8).decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | dict) else cell_text(value)
