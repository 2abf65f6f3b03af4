"""What an audit counts. Rows are equal when the 64-bit hashes of their text or values are."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Hashes, Int64s
from mrclassify.records import record
from mrclassify.stats.hashes import among, remix, run_starts

EMPTY = 0  # the hash of every row with no text or no value
EXAMPLES = 3  # kept for each finding, and places kept for each label of an example


@record
class RowCounts:
    """How many rows have each content and label, in order of content."""

    contents: Hashes
    labels: Hashes
    counts: Int64s

    @staticmethod
    def merge(parts: Sequence["RowCounts"]) -> "RowCounts":
        """The parts need not be in order."""
        contents = np.concatenate([part.contents for part in parts])
        labels = np.concatenate([part.labels for part in parts])
        order = np.argsort(contents)
        contents, labels = contents[order], labels[order]
        counts = np.concatenate([part.counts for part in parts])[order]
        # Sorting by two keys is several times slower, and only contents with several labels need it.
        changes = (contents[1:] == contents[:-1]) & (labels[1:] != labels[:-1])
        mixed = np.flatnonzero(among(contents, contents[1:][changes]))
        order = mixed[np.lexsort((labels[mixed], contents[mixed]))]
        labels[mixed], counts[mixed] = labels[order], counts[order]
        starts = run_starts(contents, labels)
        return RowCounts(contents[starts], labels[starts], np.add.reduceat(counts, starts))

    def slice(self, start: int, stop: int) -> "RowCounts":
        """A copy, which lets the whole be freed."""
        part = slice(start, stop)
        return RowCounts(self.contents[part].copy(), self.labels[part].copy(), self.counts[part].copy())

    def by_content(self) -> tuple[Hashes, Int64s, Int64s]:
        """Each distinct content, its rows, and how many labels they have."""
        starts = run_starts(self.contents)
        labels = np.diff(starts, append=len(self.contents))
        return self.contents[starts], np.add.reduceat(self.counts, starts), labels


@record
class Finding:
    """The rows that have one kind of flaw, and the contents that account for the most of them."""

    rows: int
    distinct: int
    examples: Hashes
    example_rows: Int64s

    @staticmethod
    def of(contents: Hashes, rows: Int64s) -> "Finding":
        """From distinct contents, and the flawed rows of each. Of two that tie, the lower hash is kept."""
        contents, rows = contents[rows > 0], rows[rows > 0]
        most = np.lexsort((contents, -rows))[:EXAMPLES]
        return Finding(int(rows.sum()), len(rows), contents[most], rows[most])

    @staticmethod
    def merge(parts: Sequence["Finding"]) -> "Finding":
        """Of different shards."""
        most = Finding.of(
            np.concatenate([np.empty(0, np.uint64), *(part.examples for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.example_rows for part in parts)]),
        )
        rows, distinct = sum(part.rows for part in parts), sum(part.distinct for part in parts)
        return Finding(rows, distinct, most.examples, most.example_rows)


@record
class LabelCounts:
    rows: dict[str, int]

    @staticmethod
    def merge(parts: Sequence["LabelCounts"]) -> "LabelCounts":
        rows: Counter[str] = Counter()
        for part in parts:
            rows.update(part.rows)
        return LabelCounts(dict(rows))


@record
class Sighting:
    """The rows that have one content."""

    excerpt: str
    rows: dict[str, int]  # by label
    places: dict[str, list[tuple[int, int, str | None]]]  # the first of each label: batch, row in it, id

    @staticmethod
    def merge(parts: Sequence["Sighting"]) -> "Sighting":
        rows = LabelCounts.merge([LabelCounts(part.rows) for part in parts]).rows
        places = {
            label: sorted(place for part in parts for place in part.places.get(label, []))[:EXAMPLES]
            for label in rows
        }
        return Sighting(min(part.excerpt for part in parts), rows, places)


@record
class BatchSizes:
    """What turns a place in a batch into a row's number."""

    sizes: list[tuple[int, int]]  # each batch's sequence and rows

    @staticmethod
    def merge(parts: Sequence["BatchSizes"]) -> "BatchSizes":
        return BatchSizes(sorted(size for part in parts for size in part.sizes))


def flaws(shard: RowCounts) -> dict[str, Finding]:
    """A duplicate is each copy after the first. Empty rows count only as empty."""
    contents, rows, labels = shard.by_content()
    filled = contents != EMPTY
    return {
        "empty": Finding.of(contents, rows * ~filled),
        "duplicates": Finding.of(contents, (rows - 1) * filled),
        "conflicts": Finding.of(contents, rows * (filled & (labels > 1))),
    }


def overlaps(test: RowCounts, training: RowCounts) -> dict[str, Finding]:
    """The test rows that are training rows too, and those of them that have another label there."""
    contents, rows, _ = test.by_content()
    shared = among(contents, training.contents)
    pairs = np.sort(remix(training.contents, 1) ^ training.labels)
    same_label = among(remix(test.contents, 1) ^ test.labels, pairs)
    relabelled = np.add.reduceat(test.counts * ~same_label, run_starts(test.contents))
    return {
        "overlap": Finding.of(contents, rows * shared),
        "overlap_relabelled": Finding.of(contents, relabelled * shared),
    }
