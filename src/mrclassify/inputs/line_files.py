"""Opening a file of lines: settling its layout from its head, and cutting the rest into tasks."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

from mrclassify.errors import InputError
from mrclassify.inputs.blocks import blocks, parse_lines, wrong_bytes
from mrclassify.inputs.delimited import count_lines, sample_rows, split
from mrclassify.inputs.header import UnclearHeader, columns_of
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.limits import HEAD_BYTES
from mrclassify.inputs.names import is_usual
from mrclassify.inputs.parts import Part, Task, base_layout, refuse_columns
from mrclassify.inputs.sniff import format_of, settle_separated
from mrclassify.inputs.streams import InputFile, is_utf8
from mrclassify.settings.reading import ReadingOptions


def read_head(file: InputFile, options: ReadingOptions) -> bytes:
    """A file's first whole lines, from where it stops being blank, as UTF-8."""
    head = b""
    with file.open_text(options.encoding, options.encoding_errors) as read:
        for _, block in blocks(read, Layout(), HEAD_BYTES, lambda line: f"{file.name}, line {line + 1}"):
            head += block
            enough = len(head) > HEAD_BYTES // 2 and (count_lines(head) > 3 or len(head) > 1 << 23)
            if enough and head.strip():
                break
    if 3 * head.count(0) > len(head) > 4:  # valid UTF-8, which would be read as single letters
        raise InputError(
            f"{file.name}, line 1: a third or more of the bytes are zero, as in UTF-16. "
            "Add --encoding utf-16 (with no byte order mark, utf-16-le or utf-16-be)."
        )
    return head


def open_lines(
    file: InputFile, head: bytes, options: ReadingOptions, expect: Expectation, like: Layout | None
) -> Part:
    """``like`` is the layout of the input's first file, which its other files usually share."""
    settle = functools.partial(_settle, file, head, options, expect)
    try:
        layout, above = (
            _settle_later(settle, head, like) if like and like.format in ("tsv", "csv") else settle()
        )
    except InputError:
        _check_bytes(file, head, options)  # the likelier cause
        raise
    unparted = layout.format == "tsv" and layout.separator.encode() not in head
    if unparted and file.relative and expect.labelled and like is None:
        raise InputError(f"{file.name}: has no labels. Name the folder that holds a folder for each class.")
    preamble = head.splitlines(keepends=True)[:above]
    _check_bytes(file, b"".join(preamble), options)
    lines = [line.decode(errors="replace").lstrip("\ufeff").rstrip("\r\n") for line in preamble]
    layout = replace(layout, preamble=lines)

    def tasks(size: int) -> Iterator[Task]:
        def place(first: int, line: int) -> str:
            return f"{file.name}, line {above + first + line + 1}"

        with file.open_text(options.encoding, options.encoding_errors) as read:
            skip = sum(map(len, preamble))
            for first, block in blocks(read, layout, size, functools.partial(place, 0), read(skip)[skip:]):
                yield functools.partial(parse_lines, block, layout, functools.partial(place, first))

    in_place = file.remote and is_utf8(options.encoding)
    if in_place and layout.quote:  # Hadoop may cut between any two lines
        rows = split(head, layout.separator, layout.quote, 1, keep_blank=True).counts
        in_place = len(rows) == len(head.splitlines())
    return Part(layout, tasks, in_place)


def _settle(file: InputFile, head: bytes, options: ReadingOptions, expect: Expectation) -> tuple[Layout, int]:
    form = options.format or (None if options.separator else format_of(head, file.extension, expect))
    layout = base_layout(form or "tsv", options, expect)
    if form in ("lines", "fasttext", "libsvm"):
        refuse_columns(file.name, f"the {form} format", options)
    if form == "lines":
        if expect.labelled:
            raise InputError(f"{file.name}: --format lines has no labels, which this command needs.")
        return replace(layout, separator="", width=1, features=[0]), int(bool(options.header))
    if form == "fasttext" and not (expect.labelled or options.classes):
        return replace(layout, separator="", width=1, features=[0]), 0
    if form == "fasttext":
        return replace(layout, separator=" ", label=0, features=[1]), 0
    if form == "jsonl":
        from mrclassify.inputs.jsonl import settle_jsonl

        return settle_jsonl(file.name, head, layout, options, expect), 0
    if form in ("arff", "keel"):
        from mrclassify.inputs.arff import settle_arff

        return settle_arff(file.name, head, layout, options, expect)
    if form == "libsvm":
        from mrclassify.inputs.libsvm import settle_libsvm

        return settle_libsvm(file, layout, options, expect), 0
    return settle_separated(file.name, head, file.extension, layout, options, expect)


def _settle_later(settle: Callable[[], tuple[Layout, int]], head: bytes, like: Layout) -> tuple[Layout, int]:
    """A later part of a table often has no header, and may be too short to speak for itself."""
    rows = sample_rows(head, like.separator, like.quote)
    try:
        layout, above = settle()
    except InputError as error:
        first = rows[0].cells if rows else []
        named = sum(map(is_usual, first)) > 1 or not set(first).isdisjoint(set(like.names) - {""})
        if (named and first != like.names) or (isinstance(error, UnclearHeader) and not like.names):
            raise
        return like, 0
    if above or layout.format not in ("tsv", "csv", "lines"):
        return layout, above
    if layout.format == "lines":
        return like, 0
    reordered = (
        like.label is not None and len(rows) >= 5 and columns_of(rows, like.width)[like.label].is_prose
    )
    alike = layout.separator == like.separator and (like.names or count_lines(head) < 100)
    return like if alike and not (reordered and layout.label != like.label) else layout, 0


def _check_bytes(file: InputFile, text: bytes, options: ReadingOptions) -> None:
    try:
        text.decode(errors=options.encoding_errors)
    except UnicodeDecodeError as error:
        line = count_lines(text[: error.start]) + 1
        raise InputError(f"{file.name}, line {line}: {wrong_bytes(options.encoding)}.") from None
