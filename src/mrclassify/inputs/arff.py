"""ARFF (Weka) and KEEL: declarations, then comma-separated rows."""

import re
from dataclasses import replace

from mrclassify.errors import InputError
from mrclassify.inputs.columns import Roles
from mrclassify.inputs.delimited import sample_rows
from mrclassify.inputs.header import columns_of
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.names import label_columns
from mrclassify.settings.reading import ReadingOptions

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{?)""", re.IGNORECASE)
_ROLE = re.compile(r"@(input|output)s?\s+(.*)", re.IGNORECASE)


def settle_arff(
    file: str, head: bytes, layout: Layout, options: ReadingOptions, expect: Expectation
) -> tuple[Layout, int]:
    """The layout, and the number of lines above the data."""
    lines = head.splitlines()
    names: list[str] = []
    nominal: list[int] = []
    listed: dict[str, list[str]] = {}
    above = 0
    for above, line in enumerate((line.decode(errors="replace").strip("\ufeff \t") for line in lines), 1):  # noqa: B007
        if found := _ATTRIBUTE.match(line):
            nominal += [len(names)] if found[4] else []
            names.append(found[1] or found[2] or found[3])
        elif found := _ROLE.match(line):
            listed[found[1].lower()] = [name.strip("'\" \t") for name in found[2].split(",")]
        elif line.lower().startswith("@data") and names:
            break
    else:
        raise InputError(f"{file}: has no @attribute lines followed by @data. Check --format.")
    body = [line for line in lines[above:] if line.strip() and not line.lstrip().startswith(b"%")]
    if body and body[0].lstrip().startswith(b"{"):
        raise InputError(f"{file}: has sparse ARFF rows. Save it with dense rows, or as libsvm.")
    if len(outputs := listed.get("output", [])) > 1 and not options.label_column:
        raise InputError(f"{file}: has several labels, {', '.join(outputs)}. Choose one with --label-column.")
    separator = options.separator or (" " if body and b"," not in body[0] else ",")
    # The label is the declared output, else one named so, else by Weka's custom the last nominal attribute.
    labels = [names.index(name) for name in outputs if name in names]
    labels = labels or label_columns(dict(enumerate(names)), ranks=2) or nominal
    layout = replace(
        layout,
        format="keel" if listed else layout.format,
        separator=separator,
        quote="'\"",
        label=labels[-1] if labels else None,
    )
    columns = columns_of(sample_rows(b"\n".join(body), separator, layout.quote), len(names))
    return Roles(file, names, columns, options, replace(expect, kind="numbers")).settle(
        layout, listed.get("input", [])
    ), above
