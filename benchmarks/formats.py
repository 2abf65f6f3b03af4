"""A corpus in the format that a suffix names: ``python -m benchmarks.formats TARGET SOURCE``."""

import csv
import json
import sys
from pathlib import Path

from benchmarks.peers import read_corpus

SUFFIXES = ("csv", "jsonl", "fasttext", "parquet", "xlsx", "folders")


def convert(target: Path, source: str) -> None:
    labels, texts = read_corpus(source, chinese=False)
    rows = list(zip(labels, texts, strict=True))
    if target.suffix == ".parquet":
        import pyarrow
        import pyarrow.parquet

        pyarrow.parquet.write_table(
            pyarrow.table({"label": labels, "text": texts}), target, row_group_size=5000
        )
    elif target.suffix == ".xlsx":
        import xlsxwriter

        with xlsxwriter.Workbook(
            target, {"strings_to_formulas": False, "strings_to_urls": False}
        ) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate([("label", "text"), *rows]):
                sheet.write_row(number, 0, row)  # a cell takes a text's first 32,767 characters
    elif target.suffix == ".folders":
        for number, (label, text) in enumerate(rows):
            (target / label).mkdir(parents=True, exist_ok=True)
            (target / label / f"{number}.txt").write_text(text, encoding="utf-8")
    else:
        with open(target, "w", encoding="utf-8", newline="") as stream:
            if target.suffix == ".csv":
                csv.writer(stream).writerows([("label", "text"), *rows])
            elif target.suffix == ".jsonl":
                objects = ({"label": label, "text": text} for label, text in rows)
                stream.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)
            else:
                stream.writelines(f"__label__{label} {text}\n" for label, text in rows)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), sys.argv[2])
