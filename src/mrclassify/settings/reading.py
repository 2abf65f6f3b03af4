"""How input files are read."""

from dataclasses import dataclass

from mrclassify.errors import InputError
from mrclassify.settings.option import check, option

FORMATS = ("tsv", "csv", "lines", "jsonl", "fasttext", "parquet", "xlsx", "arff", "keel", "libsvm", "folders")

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "\\x01": "\x01", "\\001": "\x01", "\\u0001": "\x01"}


@dataclass(frozen=True)
class ReadingOptions:
    encoding: str = option("utf-8", "the input's encoding, such as gb18030", metavar="NAME")
    encoding_errors: str = option(
        "strict", "stop at broken bytes, or replace them", choices=("strict", "replace")
    )
    format: str | None = option(None, "the input's format (default: by name and content)", choices=FORMATS)
    separator: str | None = option(None, "what parts the columns: any text, tab, space or \\x01", metavar="S")
    header: bool | None = option(None, "whether the first row names the columns (default: by content)")
    label_column: str | None = option(None, "the label's column: a name or a number from 1", metavar="COLUMN")
    text_column: tuple[str, ...] = option((), "a column of text; several are joined", metavar="COLUMN")
    id_column: str | None = option(None, "the column that identifies a row", metavar="COLUMN")
    keep_columns: tuple[str, ...] = option((), "columns to copy to the predictions", metavar="COLUMN,...")
    sheet: str | None = option(None, "the workbook's sheet: a name or a number from 1", metavar="SHEET")
    max_bad_rows: int = option(0, "skip up to N unreadable rows", between=(0, float("inf")), metavar="N")
    bad_rows_file: str | None = option(
        None, "where skipped rows are listed (default: a new bad-rows.tsv)", metavar="FILE"
    )
    classes: tuple[str, ...] = option((), "read only the rows of these classes", metavar="LABEL,...")

    def __post_init__(self) -> None:
        check(self)
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise InputError(
                f"--encoding {self.encoding} is unknown; try utf-8, gb18030, big5, utf-16 or cp1252."
            ) from None
        if self.separator is not None:
            if not self.separator or set(self.separator) & set('\r\n"'):
                raise InputError(f"--separator is {self.separator!r}; give text with no quote or line end.")
            object.__setattr__(self, "separator", _SEPARATORS.get(self.separator, self.separator))

    @property
    def names_columns(self) -> bool:
        """Whether the options speak of columns besides the label's, so that the input is a table."""
        return bool(self.text_column or self.id_column or self.keep_columns)
