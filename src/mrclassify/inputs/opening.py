"""From the INPUT arguments to parts, each opened by the reader of its format."""

import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mrclassify.errors import InputError
from mrclassify.inputs.finding import find_files, tables_among
from mrclassify.inputs.header import NoRows
from mrclassify.inputs.layout import Expectation, Layout
from mrclassify.inputs.line_files import open_lines, read_head
from mrclassify.inputs.names import label_columns
from mrclassify.inputs.parts import Part, no_rows
from mrclassify.inputs.streams import InputFile, RemoteFiles
from mrclassify.settings.reading import ReadingOptions

_COMPRESSION_RATIO = 3  # about what gzip makes of text and of numbers
_UNREADABLE = {
    rb"\x28\xb5\x2f\xfd": "a zstd file. Decompress it",
    rb"%PDF-": "a PDF. Save its text",
    rb"SEQ\x06|ORC|Obj\x01": "a SequenceFile, ORC or Avro file. Export it as text or Parquet",
    rb"Rar!\x1a|7z\xbc\xaf|.{257}ustar": "an archive. Unpack it",
}


class Inputs:
    """The files of an input. Only the first is looked into before its rows are wanted."""

    def __init__(
        self, names: Sequence[str], options: ReadingOptions, expect: Expectation, remote: RemoteFiles | None
    ) -> None:
        if not names:
            raise InputError("No input was given. Name a file or a folder, or - for standard input.")
        self._options, self._expect, self._remote = options, expect, remote
        self.name = "standard input" if names[0] == "-" else str(names[0])
        self.name += f" and {len(names) - 1} more" if len(names) > 1 else ""
        relative = any(not os.path.isabs(name) and "://" not in str(name) for name in names)
        self.place = os.getcwd() if relative else ""
        self.skipped: Counter[str] = Counter()
        self.files: list[InputFile] = []
        self._pending: list[InputFile | list[InputFile]] = []  # a table, or a folder of documents
        for name in names:
            for group in find_files(str(name), remote):
                self._add(group)
        while self._pending:
            if first := self._open(self._pending.pop(0), None):
                self.first: Part = first
                return
        if expect.labelled or expect.kind is None:
            hidden = ", but for hidden files" if self.skipped["hidden files"] else ""
            raise InputError(
                f"{self.name}: is empty{hidden}: it has no rows. Check that it is the right input."
            )
        self.first = no_rows(options, expect)

    def parts(self) -> Iterator[Part]:
        yield self.first
        for item in self._pending:
            if part := self._open(item, self.first.layout):
                yield part

    def size(self) -> int:
        compressed = (".gz", ".bz2", ".xz", ".parquet", ".xlsx")
        return sum(
            file.size * (_COMPRESSION_RATIO if file.name.endswith(compressed) else 1) for file in self.files
        )

    def uris(self) -> list[str]:
        """The files, if cluster tasks can read them all in place. Only the driver can count bad rows."""
        if (
            not self.first.in_place
            or self._options.max_bad_rows
            or not all(file.remote for file in self.files)
        ):
            return []
        one_format = len({file.extension == ".parquet" for file in self.files}) == 1
        return [file.name for file in self.files if file.size and one_format]

    def _add(self, group: list[InputFile]) -> None:
        files = [file for file in group if not file.hidden]
        tables = tables_among(files, self._options, self._expect)
        self.skipped["hidden files"] += len(group) - len(files if tables is None else tables)
        if tables is not None:
            self._pending += tables
            self.files += tables
            return
        inside = [file for file in files if "/" in file.relative or not self._expect.labelled] or files
        self.skipped["files outside the class folders"] += len(files) - len(inside)
        self._pending.append(inside)
        self.files += inside

    def _open(self, item: InputFile | list[InputFile], like: Layout | None) -> Part | None:
        expect = self._expect
        if like is not None:
            expect = replace(expect, kind=like.kind, attributes=like.attributes or None)  # type: ignore[arg-type]
        if isinstance(item, list):
            from mrclassify.inputs.folders import open_folder

            part: Part | None = open_folder(item, self._options, expect)
        else:
            try:
                part = self._open_file(item, expect, like)
            except NoRows:
                return None
        if part and expect.kind and part.layout.kind != expect.kind:
            name = item[0].name if isinstance(item, list) else item.name
            raise InputError(
                f"{name}: holds {part.layout.kind}, but this method or model takes {expect.kind}."
            )
        if part and like and (part.layout.id is None) != (like.id is None) and not expect.labelled:
            raise InputError(
                f"{self.name}: only some of the files have ids. Give the others an id column too."
            )
        return part

    def _open_file(self, file: InputFile, expect: Expectation, like: Layout | None) -> Part | None:
        options = self._options
        for key in re.findall(r"([^/=]+)=[^/]*/", file.relative) if expect.labelled else ():
            if key == options.label_column or (not options.label_column and label_columns({0: key}, ranks=1)):
                raise InputError(
                    f"{file.name}: its label is in a partition's name ({key}=...), not in the file. "
                    "Export the table with the label as a column, or name another with --label-column."
                )
        start, rightly_named = file.start(512)
        if not start:
            return None
        if options.format == "parquet" or start.startswith(b"PAR1\x15"):
            from mrclassify.inputs.parquet import open_parquet

            return open_parquet(file, options, expect)
        if options.format == "xlsx" or start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from mrclassify.inputs.workbook import open_workbook

            return open_workbook(file, options, expect)
        if re.match(rb"[\w.-]+\tmrc1:", start):
            from mrclassify.inputs.packed import open_packed

            return open_packed(file, options, expect, self._remote)
        binary = b"\0" in start or "\ufffd" in start.decode(errors="replace")[:-1]
        for magic, advice in _UNREADABLE.items():
            if binary and re.match(magic, start, re.DOTALL):
                raise InputError(f"{file.name}: is {advice} first.")
        head = read_head(file, options)
        if not head.removeprefix(BOM_UTF8).strip() and (expect.labelled or expect.kind == "numbers"):
            return None
        part = open_lines(file, head, options, expect, like)
        return replace(part, in_place=part.in_place and rightly_named)
