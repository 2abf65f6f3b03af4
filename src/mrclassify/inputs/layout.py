"""What a command expects of its input, and how an input turned out to be laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mrclassify.errors import InputError
from mrclassify.records import record
from mrclassify.settings.reading import ReadingOptions


@dataclass(frozen=True)
class Expectation:
    """``attributes`` and ``classes`` are a model's; training leaves them out."""

    labelled: bool = True
    kind: Literal["text", "numbers"] | None = None
    attributes: Sequence[str] | None = None
    classes: Sequence[str] | None = None


@record
class Layout:
    """The settled reading of a file. Columns count from 0."""

    format: str = "tsv"
    kind: str = "text"
    labelled: bool = True  # False: a label column may be known, but its labels are not wanted
    separator: str = "\t"  # "" takes the whole line, and " " any run of spaces and TABs
    quote: str = ""
    width: int = 2  # 0: not known until a task sees its lines
    names: list[str] = field(default_factory=list)  # empty without a header
    header: list[str] = field(default_factory=list)  # a row to pass over wherever it turns up
    preamble: list[str] = field(default_factory=list)  # the lines above the first row
    label: int | None = None
    features: list[int] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)  # a name for each feature that is a number
    id: int | None = None
    kept: list[int] = field(default_factory=list)
    decimal_marks: str = "."
    thousands_mark: str = ""
    encoding: str = "utf-8"
    encoding_errors: str = "strict"
    classes: list[str] = field(default_factory=list)  # if any, other classes are left out

    @staticmethod
    def for_job(options: ReadingOptions, kind: str, labelled: bool) -> "Layout":
        """The layout that the options alone describe, for tasks that may never see a header."""
        if options.format not in (None, "tsv", "csv", "lines", "fasttext") or options.max_bad_rows:
            raise InputError(
                "A job run alone reads tsv, csv, lines or fasttext, and skips no bad rows. "
                "Give it the output of `mrclassify pack`."
            )
        if "é".encode(options.encoding) not in (b"\xc3\xa9", b"\xef\xbb\xbf\xc3\xa9"):
            raise InputError("A job run alone reads UTF-8. Give it the output of `mrclassify pack`.")
        if options.format in ("lines", "fasttext") and kind == "numbers":
            raise InputError(f"--format {options.format} holds text, but this job takes numbers.")
        if options.format == "lines" and labelled:
            raise InputError("--format lines has no labels, which this job needs.")
        if options.format == "fasttext" and not labelled:
            return Layout("fasttext", labelled=False, separator="", width=1, features=[0])
        label = _position(options.label_column) if options.label_column else None
        row_id = _position(options.id_column) if options.id_column else None
        kept = [_position(column) for column in comma_separated(options.keep_columns)]
        features = [_position(column) for column in comma_separated(options.text_column)]
        taken = {label, row_id, *kept, *features} - {None}
        free = (column for column in range(len(taken) + 2) if column not in taken)
        if labelled and label is None:
            label = next(free)
        if kind == "text" and not features:
            features = [next(free)]
        width = 1 + max(column or 0 for column in (label, row_id, *kept, *features))
        form = options.format or ("csv" if kind == "numbers" else "tsv" if width > 1 else "lines")
        layout = Layout(
            form,
            kind,
            labelled,
            options.separator or {"tsv": "\t", "csv": ",", "lines": "", "fasttext": " "}[form],
            quote='"' if form == "csv" else "",
            width=0 if kind == "numbers" or options.text_column else width,
            label=label,
            features=features,
            id=row_id,
            kept=kept,
            decimal_marks=".," if options.separator == ";" else ".",
            encoding_errors=options.encoding_errors,
            classes=list(options.classes),
        )
        return layout if options.header is False else layout.with_usual_header()

    def with_usual_header(self) -> "Layout":
        """For text whose header is unknown: pass over a row that reads ``label``, ``text``."""
        if self.kind != "text" or self.width < 2:
            return self
        usual = {self.label: "label", self.id: "id"}
        return replace(self, header=[usual.get(column, "text") for column in range(self.width)])

    def used_columns(self) -> list[int]:
        label = self.label if self.labelled or self.classes else None
        return sorted(
            {column for column in (label, self.id, *self.kept, *self.features) if column is not None}
        )

    def name_of(self, column: int) -> str:
        """What a column is called in messages."""
        named = column < len(self.names) and self.names[column]
        return f"column {self.names[column]!r}" if named else f"column {column + 1}"


def comma_separated(values: Sequence[str], whole: Sequence[str] = ()) -> list[str]:
    """The items of a repeatable option. A value among ``whole`` is one item, commas and all."""
    return [item.strip() for value in values for item in ([value] if value in whole else value.split(","))]


def _position(column: str) -> int:
    if not column.isdecimal() or int(column) < 1:
        raise InputError(f"A job run alone sees no header: give column {column!r} as a number from 1.")
    return int(column) - 1
