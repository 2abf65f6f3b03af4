"""Sizes that the reading layer keeps to."""

BATCH_BYTES = 4 << 20
HEAD_BYTES = 512 << 10  # what is looked at to settle a layout

MAX_DOCUMENT_BYTES = 64 << 20
MAX_CLASSES = 10_000
MAX_COLUMNS = 1_000

TOO_LONG = (
    f"a row or document is longer than the limit of {MAX_DOCUMENT_BYTES >> 20} MB. "
    "Split it, or look for missing line ends or an unclosed quote"
)
