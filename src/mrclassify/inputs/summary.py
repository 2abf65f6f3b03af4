"""The one line that says how an input was read."""

import re
from collections import Counter
from collections.abc import Iterator

from mrclassify.inputs.delimited import sample_rows
from mrclassify.inputs.layout import Layout

_FORMAT_NAMES = {
    "jsonl": "JSON Lines",
    "fasttext": "fastText",
    "parquet": "Parquet",
    "lines": "lines of text",
    "xlsx": "a workbook",
    "libsvm": "libsvm",
    "folders": "documents",
    "packed": "packed rows",
}


def summarise(name: str, layout: Layout, rows: int, classes: int, skipped: Counter[str]) -> str:
    form = _FORMAT_NAMES.get(layout.format, layout.format.upper())
    if layout.format in ("tsv", "csv"):
        if layout.separator != ("," if layout.quote else "\t"):
            form += f" parted by {layout.separator!r}"
        form += " with a header" if layout.names else " with no header"
    facts = [f"Read {amounts(rows, classes)} from {name} as {form}"]
    if layout.format == "empty":
        facts = [f"Read 0 rows from {name}, which is empty"]
    elif layout.format == "folders" and layout.labelled:
        facts.append("labels from the folder names")
    elif layout.format not in ("lines", "folders", "packed", "fasttext", "libsvm"):
        facts.append(", ".join(_roles(layout)))
    elif layout.kind == "numbers":
        facts.append(_counted(len(layout.attributes), "attributes"))
    if layout.format in ("tsv", "csv", "xlsx"):
        skipped = skipped + Counter({"title lines": _rows_above_the_data(layout) - 1})
    if skipped := +skipped:
        facts.append("skipped " + ", ".join(_counted(skipped[reason], reason) for reason in sorted(skipped)))
    return "; ".join(facts) + "."


def _rows_above_the_data(layout: Layout) -> int:
    lines = [line for line in layout.preamble if line.strip(" \t,;")]
    if len(lines) > 1 and layout.quote:  # a header's cells may span lines
        return len(sample_rows("\n".join(lines).encode(), layout.separator, layout.quote))
    return len(lines)


def _roles(layout: Layout) -> Iterator[str]:
    if layout.label is not None:
        yield f"label in {layout.name_of(layout.label)}{'' if layout.labelled else ' (not used)'}"
    if layout.kind == "text":
        yield "text in " + " and ".join(map(layout.name_of, layout.features))
    else:
        yield _counted(len(layout.features), "attributes") + (
            " with decimal commas" * (layout.decimal_marks == ",")
        )
    if layout.id is not None:
        yield f"id in {layout.name_of(layout.id)}"
    if unused := layout.width - len({layout.label, layout.id, *layout.features, *layout.kept} - {None}):
        yield _counted(unused, "columns not used")


def amounts(rows: int, classes: int) -> str:
    return _counted(rows, "rows") + (f" of {classes:,} class{'es' * (classes > 1)}" if classes else "")


def _counted(count: int, plural: str) -> str:
    return f"{count:,} " + (plural if count != 1 else re.sub(r"s\b", "", plural, count=1))
