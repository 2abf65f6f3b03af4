"""Writing predictions as TSV, CSV, JSON Lines or xlsx."""

import codecs
import csv
import itertools
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any, BinaryIO

import numpy as np

from mrclassify.errors import InputError
from mrclassify.outputs.predictions import Predictions, PredictionTable, formatted, tsv_lines
from mrclassify.spool import Spool
from mrclassify.spreadsheets import as_text

Batches = Iterable[list[Any]]  # each a list of columns
Writer = Callable[[BinaryIO, list[str], Batches], None]

XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL = 1_048_576, 16_384, 32_767


def numbered_columns(table: PredictionTable, batches: Iterable[Predictions]) -> Iterator[list[Any]]:
    first_row = 1
    for predictions in batches:
        yield table.columns(predictions, first_row)
        first_row += len(predictions)


def grouped_by_class(batches: Batches) -> Batches:
    """In order of label, and in input order within a label."""
    spool = Spool()
    for columns in batches:
        members: dict[str, list[int]] = {}
        for row, label in enumerate(columns[1]):
            members.setdefault(label, []).append(row)
        for label, rows in members.items():
            spool.add(
                label,
                [[each[row] for row in rows] if isinstance(each, list) else each[rows] for each in columns],
            )
    return spool


def write_tsv(stream: BinaryIO, header: list[str], batches: Batches) -> None:
    stream.write(tsv_lines([[name] for name in header]) + b"\n")
    stream.writelines(tsv_lines(columns) + b"\n" for columns in batches)


def write_csv(stream: BinaryIO, header: list[str], batches: Batches) -> None:
    """With the BOM by which Excel knows UTF-8, and an apostrophe before what it would run as a formula."""
    stream.write(codecs.BOM_UTF8)
    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerow(map(as_text, header))
    for columns in batches:
        fields = [map(as_text, each) if isinstance(each, list) else formatted(each) for each in columns]
        writer.writerows(zip(*fields, strict=True))


def write_json_lines(stream: BinaryIO, header: list[str], batches: Batches) -> None:
    """An abstention's label is null."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for columns in batches:
        rows = _rows([columns[0], [label or None for label in columns[1]], *columns[2:]])
        stream.write("".join(encode(dict(zip(header, row, strict=True))) + "\n" for row in rows).encode())


def write_xlsx(stream: BinaryIO, header: list[str], batches: Batches) -> None:
    import xlsxwriter

    # The library's scratch files have names. After an error the workbook is not closed, for that writes it.
    with tempfile.TemporaryDirectory(prefix="mrclassify-") as scratch:
        workbook = xlsxwriter.Workbook(
            stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        sheet = workbook.add_worksheet("predictions")
        sheet.freeze_panes(1, 0)
        rows = (row for columns in batches for row in _rows(columns))
        for number, row in enumerate(itertools.chain([header], rows)):
            for column, value in enumerate(row):
                write = sheet.write_string if isinstance(value, str) else sheet.write_number
                if write(number, column, value):
                    raise InputError(
                        f"Row {number + 1:,} does not fit a sheet, which holds {XLSX_ROWS:,} rows, "
                        f"{XLSX_COLUMNS:,} columns and {XLSX_CELL:,} characters a cell. Write .csv instead."
                    )
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as that of a full disk


WRITERS: dict[str, Writer] = {
    ".csv": write_csv,
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
    ".xlsx": write_xlsx,
}
_MISLEADING = {".json", ".xls", ".ods", ".parquet", ".gz", ".bz2", ".xz", ".zst", ".zip"}


def writer_for(path: str | None, as_json: bool) -> Writer:
    suffix = PurePath(path or "").suffix.lower()
    if as_json and suffix not in (".csv", ".tsv", ".xlsx"):
        return write_json_lines
    if as_json or suffix in _MISLEADING:
        wanted = "JSON Lines to it" if as_json else f"{suffix} files"
        raise InputError(
            f"--output {path}: cannot write {wanted}. Use .tsv, .csv, .xlsx, or .jsonl for JSON Lines."
        )
    return WRITERS.get(suffix, write_tsv)


def _rows(columns: list[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(*(each.tolist() if isinstance(each, np.ndarray) else each for each in columns), strict=True)
