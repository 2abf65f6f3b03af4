"""One file, or one folder of documents, with its layout settled."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from mrclassify.errors import InputError
from mrclassify.inputs.convert import Parsed
from mrclassify.inputs.delimited import count_lines, sample_rows
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.limits import HEAD_BYTES
from mrclassify.inputs.lines import blocks, parse_lines, wrong_bytes
from mrclassify.inputs.sniff import format_of, settle_separated
from mrclassify.inputs.streams import InputFile, is_utf8
from mrclassify.settings.reading import ReadingOptions

Task = Callable[[], Parsed]


@dataclass
class Part:
    layout: Layout
    tasks: Callable[[int], Iterator[Task]]  # given the bytes that a batch should have
    in_place: bool = False  # whether cluster tasks can read it where it is


def base_layout(form: str, options: ReadingOptions, expect: Expectation) -> Layout:
    return Layout(
        form,
        labelled=expect.labelled,
        encoding=options.encoding,
        encoding_errors=options.encoding_errors,
        classes=list(options.classes),
    )


def read_head(file: InputFile, options: ReadingOptions) -> bytes:
    """A file's first whole lines, from where it stops being blank, as UTF-8."""
    head = b""
    with file.open_text(options.encoding, options.encoding_errors) as read:
        for _, block in blocks(read, Layout(), HEAD_BYTES, lambda line: f"{file.name}, line {line + 1}"):
            head += block
            if (
                len(head) > HEAD_BYTES // 2
                and head.strip()
                and (count_lines(head) > 3 or len(head) > 1 << 23)
            ):
                break
    return head


def open_lines(
    file: InputFile, head: bytes, options: ReadingOptions, expect: Expectation, like: Layout | None
) -> Part:
    """``like`` is the layout of the input's first file, which its other files usually share."""
    if is_utf8(options.encoding) and (
        head.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0\n\0" in head[:2000]
    ):
        raise InputError(f"{file.name}, line 1: the bytes are not UTF-8. Add --encoding utf-16.")
    try:
        layout, above = _settle(file, head, options, expect)
    except InputError:
        if like is None or like.format not in ("tsv", "csv") or _has_other_header(head, like):
            _check_bytes(file, head, options)
            raise
        layout, above = like, 0
    if like is not None and like.format in ("tsv", "csv") and layout.format in ("tsv", "csv", "lines"):
        # A later part has no header and may be too short to speak for itself.
        same_cut = layout.separator == like.separator
        if not above and ((same_cut and (like.names or count_lines(head) < 100)) or layout.format == "lines"):
            layout = like
    preamble = head.splitlines(keepends=True)[:above]
    _check_bytes(file, b"".join(preamble), options)
    lines = [line.decode(errors="replace").lstrip("\ufeff").rstrip("\r\n") for line in preamble]
    layout = replace(layout, preamble=lines)

    def tasks(size: int) -> Iterator[Task]:
        def place(first: int, line: int) -> str:
            return f"{file.name}, line {above + first + line + 1}"

        with file.open_text(options.encoding, options.encoding_errors) as read:
            for first, block in blocks(
                _after(read, sum(map(len, preamble))), layout, size, functools.partial(place, 0)
            ):
                yield functools.partial(parse_lines, block, layout, functools.partial(place, first))

    in_place = file.remote and is_utf8(options.encoding) and not file.name.endswith(".xz")
    if in_place and layout.quote:
        rows = sample_rows(head, layout.separator, layout.quote)
        in_place = not any(re.search("[\r\n]", cell) for row in rows for cell in row.cells)
    return Part(layout, tasks, in_place)


def _settle(file: InputFile, head: bytes, options: ReadingOptions, expect: Expectation) -> tuple[Layout, int]:
    form = options.format or (None if options.separator else format_of(head, file.extension, expect))
    layout = base_layout(form or "tsv", options, expect)
    if form in ("lines", "fasttext") and (options.label_column or options.id_column or options.keep_columns):
        raise InputError(f"{file.name}: the {form} format has no columns to choose. Leave those options out.")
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


def _has_other_header(head: bytes, like: Layout) -> bool:
    """Whether a file starts with some of another's column names, but not with its header."""
    rows = sample_rows(head, like.separator, like.quote)
    first = rows[0].cells if rows else []
    return first != like.names and not set(first).isdisjoint(set(like.names) - {""})


def _check_bytes(file: InputFile, text: bytes, options: ReadingOptions) -> None:
    try:
        text.decode(errors=options.encoding_errors)
    except UnicodeDecodeError as error:
        line = count_lines(text[: error.start]) + 1
        raise InputError(f"{file.name}, line {line}: {wrong_bytes(options.encoding)}.") from None


def _after(read: Callable[[int], bytes], skip: int) -> Callable[[int], bytes]:
    """The same stream without its first bytes."""

    def read_rest(size: int) -> bytes:
        nonlocal skip
        while (block := read(size)) and len(block) <= skip:
            skip -= len(block)
        block, skip = block[skip:], 0
        return block

    return read_rest
