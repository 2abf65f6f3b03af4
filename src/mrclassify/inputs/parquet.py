"""Parquet files."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from mrclassify.column_names import columns_named
from mrclassify.errors import InputError
from mrclassify.inputs.arrow import strings_of, table_of
from mrclassify.inputs.columns import Roles
from mrclassify.inputs.convert import Parsed, to_rows
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.limits import BATCH_BYTES
from mrclassify.inputs.parts import Part, Task, base_layout
from mrclassify.inputs.sample import Column
from mrclassify.inputs.streams import InputFile
from mrclassify.rows import Rows
from mrclassify.settings.reading import ReadingOptions

_SAMPLE_ROWS = 200


def open_parquet(file: InputFile, options: ReadingOptions, expect: Expectation) -> Part | None:
    with file.open_seekable() as stream, _reader(file.name, stream) as reader:
        head = next(reader.iter_batches(_SAMPLE_ROWS, use_threads=False), None)
    if head is None:
        return None
    columns = [Column(_cells(column)) for column in head.columns]
    roles = Roles(file.name, head.schema.names, columns, options, expect)
    layout = roles.settle(base_layout("parquet", options, expect))

    def tasks(size: int) -> Iterator[Task]:
        with file.open_seekable() as stream:
            yield from _tasks(file.name, stream, layout, size)

    return Part(layout, tasks, in_place=file.remote)


def rows_from_parquet(name: str, copy: BinaryIO, layout: Layout) -> Iterator[Rows]:
    """The rows of one Parquet file, for a task that has fetched it."""
    for sequence, task in enumerate(_tasks(name, copy, layout, BATCH_BYTES)):
        parsed = task()
        for place, _, cause in parsed.bad:
            raise InputError(f"{place}: {cause}.")
        if len(parsed.rows):
            yield replace(parsed.rows, sequence=sequence)


@contextlib.contextmanager
def _reader(name: str, stream: BinaryIO) -> Iterator[pq.ParquetFile]:
    try:
        # With a buffer, a large row group is streamed instead of loaded.
        yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name}: is not a whole Parquet file ({error}). Copy it again.") from None


def _cells(column: pa.Array) -> list[str]:
    try:
        return [cell.strip() for cell in strings_of(column).tolist()]
    except pa.ArrowException:  # nested or binary: an error only if it is used
        return []


def _tasks(name: str, stream: BinaryIO, layout: Layout, size: int) -> Iterator[Task]:
    def parse(batch: pa.RecordBatch, first: int) -> Parsed:
        try:
            table = table_of({at: batch[stored] for at, stored in used.items()}, len(batch), layout)
        except pa.ArrowException as error:
            raise InputError(f"{name}: each cell must be one text or one number ({error}).") from None

        def locate(row: int) -> tuple[str, str]:
            return f"{name}, row {first + row}", "\t".join(str(cells[row].as_py()) for cells in batch.columns)

        return to_rows(table, layout, locate)

    with _reader(name, stream) as reader:
        stored = reader.schema_arrow.names
        used: dict[int, str] = {}
        for at in layout.used_columns():
            if len(found := columns_named(layout.names[at], stored)) != 1:
                raise InputError(f"{name}: needs one {layout.name_of(at)}. Give all files the same columns.")
            used[at] = stored[found[0]]
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        widths = [group.total_byte_size / group.num_rows for group in groups if group.num_rows]
        # Repeated texts are stored once, so the stored size can understate a row.
        least = 8 * layout.width if layout.kind == "numbers" else 1000
        count = max(1, int(size / max([least, *widths])))
        first = 1
        for batch in reader.iter_batches(count, columns=sorted(set(used.values())), use_threads=False):
            yield functools.partial(parse, batch, first)
            first += len(batch)
