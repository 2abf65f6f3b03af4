"""libsvm: ``label index:value ...``, where an absent index means 0."""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mrclassify.arrays import Bools, Float64s, Int64s
from mrclassify.column_names import numbered_attributes
from mrclassify.errors import InputError
from mrclassify.inputs.blocks import blocks
from mrclassify.inputs.convert import SEVERAL_LABELS
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.limits import BATCH_BYTES, MAX_COLUMNS
from mrclassify.inputs.numeric import read_numbers
from mrclassify.inputs.streams import InputFile
from mrclassify.inputs.table import Table
from mrclassify.settings.reading import ReadingOptions


class _Entries(NamedTuple):
    labels: Table  # a row for each line that is not blank
    rows: Int64s
    indices: Float64s
    values: Float64s
    sound: Bools  # whether the entry is a whole index, a colon and a value


def settle_libsvm(file: InputFile, layout: Layout, options: ReadingOptions, expect: Expectation) -> Layout:
    attributes = list(expect.attributes or ())
    if not attributes:  # only the whole file tells how many there are
        least, most = 1, 1
        with file.open_text(options.encoding, options.encoding_errors) as read:
            for _, block in blocks(read, layout, BATCH_BYTES, lambda line: f"{file.name}, line {line + 1}"):
                entries = _entries(block)
                indices = entries.indices[entries.sound]
                least, most = int(indices.min(initial=least)), int(indices.max(initial=most))
                if most > MAX_COLUMNS:
                    raise InputError(
                        f"{file.name}: has the index {most:,}, beyond the limit of {MAX_COLUMNS:,} columns."
                    )
        attributes = numbered_attributes(most + 1 - least, least)
    count = len(attributes)
    features = list(range(1, count + 1))
    return replace(
        layout,
        kind="numbers",
        width=count + 1,
        names=["label", *attributes],
        label=0,
        features=features,
        attributes=attributes,
    )


def read_libsvm(block: bytes, layout: Layout) -> Table:
    table, rows, indices, values, sound = _entries(block)
    first, count = int(layout.attributes[0] != "attribute 0"), len(layout.attributes)
    known = sound & (indices >= first) & (indices < first + count)
    table.values = np.zeros((len(table), count))
    table.values[rows[known], indices[known].astype(np.int64) - first] = values[known]
    cause = f"an index is outside the attributes {first} to {first + count - 1} of the model or first file"
    table.faults = dict.fromkeys(rows[~known].tolist(), cause)
    cause = "each entry must be index:value, with rising indices and a finite value. Correct the line"
    table.faults |= dict.fromkeys(rows[~sound].tolist(), cause)
    if layout.labelled and b"," in block:
        table.faults |= {row: SEVERAL_LABELS for row in range(len(table)) if "," in table.cell(row, 0)}
    return table


def _entries(block: bytes) -> _Entries:
    block = block.replace(BOM_UTF8, b" ")
    block = re.sub(rb"#[^\r\n]*", b" ", block) if b"#" in block else block
    data = np.frombuffer(bytearray(b"\n%s\n" % block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")), np.uint8)
    gaps = np.flatnonzero((data <= ord(" ")) | (data == ord(":")))
    marks = data[gaps]
    words = np.flatnonzero(np.diff(gaps) > 1)
    bounds = np.stack([gaps[words] + 1, gaps[words + 1]], axis=1)[:, None, :]
    lines = np.cumsum(marks == ord("\n"))[words] - 1
    is_value, is_index = marks[words] == ord(":"), marks[words + 1] == ord(":")
    opens = np.diff(lines, prepend=-1) > 0
    is_label = opens & ~is_index & ~is_value
    labels = Table(data, bounds[opens] * is_label[opens, None, None], lines[opens])
    labels.blank_rows = int((marks == ord("\n")).sum()) - 1 - block.endswith((b"\n", b"\r")) - len(labels)
    # Every word that is neither a label nor an index's value starts an entry.
    paired = is_index & ~is_value & np.append(is_value[1:] & ~is_index[1:] & (np.diff(words) == 1), False)
    starts = np.flatnonzero(~is_label & ~np.roll(paired, 1))
    numbers = np.append(read_numbers(Table(data, bounds, lines), [0], ".", ""), np.inf)
    rows, indices, values = np.cumsum(opens)[starts] - 1, numbers[starts], numbers[starts + 1]
    sound = (
        paired[starts]
        & np.isfinite(indices)
        & (indices >= 0)
        & (indices == np.floor(indices))
        & ~np.isinf(values)
    )
    sound[1:] &= (rows[1:] > rows[:-1]) | (indices[1:] > indices[:-1])
    return _Entries(labels, rows, indices, values, sound)
