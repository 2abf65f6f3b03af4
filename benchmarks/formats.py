"""A corpus or table in the format that a suffix names: ``python -m benchmarks.formats TARGET SOURCE``."""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from benchmarks.peers import read_corpus

TEXT_SUFFIXES = ("csv", "jsonl", "fasttext", "parquet", "xlsx", "folders")
TABLE_SUFFIXES = ("jsonl", "parquet", "xlsx", "arff", "libsvm")


def read_columns(source: str) -> dict[str, list[Any]]:
    """The labels come first."""
    if ".csv" not in Path(source).suffixes:
        return dict(zip(("label", "text"), read_corpus(source, chinese=False), strict=True))
    columns = pyarrow.csv.read_csv(source).to_pydict()
    return {"label": list(map(str, columns.pop("label"))), **columns}


def convert(target: Path, columns: dict[str, list[Any]]) -> None:
    names, rows = list(columns), list(zip(*columns.values(), strict=True))
    if target.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.table(columns), target, row_group_size=5000)
    elif target.suffix == ".xlsx":
        with xlsxwriter.Workbook(target, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([names, *rows]):
                sheet.write_row(number, 0, row)  # a cell takes a text's first 32,767 characters
    elif target.suffix == ".folders":
        for number, (label, text) in enumerate(rows):
            (target / label).mkdir(parents=True, exist_ok=True)
            (target / label / f"{number}.txt").write_text(text, encoding="utf-8")
    else:
        with open(target, "w", encoding="utf-8", newline="") as stream:
            _write_lines(stream, target.suffix, names, rows)


def _write_lines(stream: Any, suffix: str, names: list[str], rows: list[Any]) -> None:
    classes = sorted({row[0] for row in rows})
    if suffix == ".csv":
        csv.writer(stream).writerows([names, *rows])
    elif suffix == ".arff":
        stream.write(f"@relation table\n@attribute label {{{','.join(classes)}}}\n")
        stream.writelines([*(f"@attribute {name} numeric\n" for name in names[1:]), "@data\n"])
        csv.writer(stream).writerows(rows)
    elif suffix == ".jsonl":
        for row in rows:
            print(json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False), file=stream)
    elif suffix == ".libsvm":
        for label, *values in rows:
            print(classes.index(label), *(f"{at}:{value}" for at, value in enumerate(values, 1)), file=stream)
    else:
        stream.writelines(f"__label__{label} {text}\n" for label, text in rows)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), read_columns(sys.argv[2]))
