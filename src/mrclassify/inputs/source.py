"""The reading layer's front: any input as batches of rows."""

import functools
import hashlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from mrclassify import records
from mrclassify.arrays import offsets_of
from mrclassify.column_names import numbered_attributes
from mrclassify.errors import InputError
from mrclassify.inputs.convert import Parsed, shown
from mrclassify.inputs.label_checks import check_batch, check_sizes
from mrclassify.inputs.layout import Expectation, Layout, comma_separated
from mrclassify.inputs.ledger import Ledger
from mrclassify.inputs.limits import BATCH_BYTES
from mrclassify.inputs.opening import Inputs
from mrclassify.inputs.parts import Task
from mrclassify.inputs.streams import RemoteFile, RemoteFiles
from mrclassify.inputs.summary import amounts, summarise
from mrclassify.rows import Rows
from mrclassify.settings.reading import ReadingOptions
from mrclassify.strings import Strings

__all__ = [
    "Expectation",
    "MemorySource",
    "RemoteFile",
    "RemoteFiles",
    "Source",
    "check_labels",
    "open_source",
]

log = logging.getLogger(__name__)


class Source(ABC):
    """Input whose layout is settled."""

    name: str
    layout: Layout
    size: int  # roughly its bytes, uncompressed
    uris: list[str]  # remote files that tasks read in place, if they can

    @property
    def kind(self) -> str:
        return self.layout.kind

    @property
    def attributes(self) -> list[str]:
        return self.layout.attributes

    @property
    def kept_columns(self) -> list[str]:
        names = self.layout.names
        return [names[at] if names and names[at] else f"column_{at + 1}" for at in self.layout.kept]

    @abstractmethod
    def batches(self, keep_numbers: bool = False) -> Iterator[Callable[[], Rows]]:
        """Start a pass. Take each function under a lock and call it outside, for it does the parsing.

        Where rows may be skipped, the others get their numbers as ids: training rows only if asked.
        """

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes when the input, or how it is read, does."""

    @abstractmethod
    def summary(self, rows: int | None = None, classes: int = 0) -> str:
        """One line that says how the input was read: with no counts, in this process's last pass."""

    def finish(self) -> None:  # noqa: B027
        """Call after a full pass: lists the bad rows that it skipped."""

    def _batch_bytes(self) -> int:
        return min(BATCH_BYTES, max(self.size // 8, 128 << 10))


def open_source(
    inputs: Sequence[str], options: ReadingOptions, expect: Expectation, remote: RemoteFiles | None = None
) -> Source:
    """Find the input's files and settle how to read them, from the head of the first."""
    return _FileSource(Inputs(inputs, options, expect, remote), options, expect)


class _FileSource(Source):
    def __init__(self, inputs: Inputs, options: ReadingOptions, expect: Expectation) -> None:
        self._inputs, self._options, self._expect = inputs, options, expect
        self.name, self.layout = inputs.name, inputs.first.layout
        self.size, self.uris = inputs.size(), inputs.uris()
        self._ledger = Ledger(options)
        self._finished = False

    def batches(self, keep_numbers: bool = False) -> Iterator[Callable[[], Rows]]:
        ledger = self._ledger = Ledger(self._options)
        tasks: Iterator[Task] = (
            task for part in self._inputs.parts() for task in part.tasks(self._batch_bytes())
        )
        training = self._expect.labelled and self._expect.classes is None
        if (keep_numbers or not training) and (self._options.max_bad_rows or self._options.classes):
            tasks = _numbered(tasks)

        def run(task: Task, sequence: int) -> Rows:
            parsed = task()
            ledger.enter(sequence, parsed)
            if training and (labels := parsed.rows.labels) is not None:
                check_batch(self.name, self.layout, labels, len(ledger.labels))
            return replace(parsed.rows, sequence=sequence)

        return (functools.partial(run, task, sequence) for sequence, task in enumerate(tasks))

    def finish(self) -> None:
        if self._finished:
            return
        self._finished = True
        self._ledger.write_bad_rows()
        if self._ledger.labels:
            seen = list(self._ledger.labels)
            for name in sorted(set(comma_separated(self._options.classes, seen)) - set(seen)):
                log.warning("%s has no row of the class %r.", self.name, name)

    def fingerprint(self) -> str:
        files = [(file.name, file.size, file.stamp) for file in self._inputs.files]
        reading = replace(self._options, bad_rows_file=None)
        return hashlib.sha256(ascii((files, self._inputs.place, self.layout, reading)).encode()).hexdigest()

    def summary(self, rows: int | None = None, classes: int = 0) -> str:
        if rows is None:
            rows, classes = self._ledger.rows, len(self._ledger.labels)
        return summarise(self.name, self.layout, rows, classes, self._inputs.skipped + self._ledger.skipped)


class MemorySource(Source):
    """Rows that are already in memory."""

    def __init__(self, rows: Rows, attributes: Sequence[str] | None = None) -> None:
        self._rows, self.name, self.uris, self.size = rows, "the data", [], records.size_of(rows)
        names: list[str] = []
        if rows.values is not None:
            names = list(attributes) if attributes else numbered_attributes(rows.values.shape[1])
            if np.isinf(rows.values).any():
                row, column = np.argwhere(np.isinf(rows.values))[0]
                raise InputError(
                    f"Row {row + 1}: {names[column]!r} is infinite. Give a number, or NaN if it is missing."
                )
        kind = "text" if rows.values is None else "numbers"
        kept = list(range(len(rows.kept)))
        self.layout = Layout("packed", kind, rows.labels is not None, attributes=names, kept=kept)

    def batches(self, keep_numbers: bool = False) -> Iterator[Callable[[], Rows]]:
        for sequence, indices in enumerate(runs_of(self._rows, self._batch_bytes())):
            yield functools.partial(self._batch, indices, sequence)

    def _batch(self, indices: range, sequence: int) -> Rows:
        return replace(self._rows.take(np.arange(indices.start, indices.stop)), sequence=sequence)

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for piece in records.encode([self._rows, self.layout]):
            digest.update(piece)
        return digest.hexdigest()

    def summary(self, rows: int | None = None, classes: int = 0) -> str:
        return f"Read {amounts(len(self._rows) if rows is None else rows, classes)} from memory."


def runs_of(rows: Rows, size: int) -> list[range]:
    """Consecutive rows of about ``size`` bytes each."""
    ends = np.arange(len(rows)) * (4 if rows.values is None else 4 + 8 * rows.values.shape[1])
    for strings in (rows.texts, rows.ids, *rows.kept):
        if strings is not None:
            ends += strings.offsets[:-1] + 8 * np.arange(len(rows))
    starts = np.flatnonzero(np.diff(ends // size, prepend=-1)).tolist()
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False)]


def row_numbers(numbers: np.ndarray) -> Strings:
    """Positive integers as ids."""
    powers = 10 ** np.arange(len(str(numbers.max(initial=1))))[::-1]
    used = numbers[:, None] >= powers
    digits = (numbers[:, None] // powers % 10 + ord("0")).astype(np.uint8)
    return Strings(digits[used], offsets_of(used.sum(axis=1)))


def check_labels(source: Source, class_sizes: dict[str, int]) -> None:
    """Refuse training labels that cannot make a model, or that show the input was misread."""
    sizes = {name: size for name, size in class_sizes.items() if size}
    if len(sizes) < 2:
        found = f"every row has the label {shown(next(iter(sizes)))}" if sizes else "there are no rows"
        read = source.summary(sum(sizes.values()), len(sizes))
        raise InputError(f"{source.name}: {found}, and training needs rows of two classes or more. {read}")
    check_sizes(source.name, source.layout, sizes, len(sizes))


def _numbered(tasks: Iterator[Task]) -> Iterator[Task]:
    """Give rows their numbers as ids, which skipping some would otherwise shift."""
    first = 1
    for task in tasks:
        parsed = task()
        if parsed.rows.ids is None:
            parsed.rows = replace(parsed.rows, ids=row_numbers(first + np.flatnonzero(parsed.good)))
        first += len(parsed.good)
        yield functools.partial(Parsed, parsed.rows, parsed.bad, parsed.skipped)
