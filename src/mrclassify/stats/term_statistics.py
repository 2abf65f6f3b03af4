"""For each term and class: documents, occurrences, and the largest count in one document."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s, join_offsets, offsets_of
from mrclassify.intrinsics import choose, prefetch
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.stats.entry_index import index_entries
from mrclassify.stats.hashes import run_starts, shard_of
from mrclassify.strings import Strings, take_runs
from mrclassify.text.terms import Terms, TokenBlock

DOCUMENTS, OCCURRENCES, LARGEST = range(3)
_SLAB_CELLS = 1 << 16


@record
class TermStatistics:
    """Sparse: term ``t`` has the entries ``offsets[t]:offsets[t + 1]``, one for each class it occurs in."""

    classes: list[str]  # sorted
    class_documents: Int64s
    class_words: Int64s  # occurrences of all terms, dropped ones too
    terms: Terms
    offsets: Int64s
    class_ids: Int32s  # ascending within a term
    counts: Int64s  # entries by DOCUMENTS, OCCURRENCES, LARGEST
    dropped_terms: int = 0

    @staticmethod
    def of(block: TokenBlock) -> "TermStatistics":
        assert block.labels is not None
        classes = sorted(block.labels.names[code] for code in np.unique(block.labels.codes))
        row_classes = block.labels.codes_in(classes)
        by_class = np.argsort(row_classes, kind="stable")
        class_counts = np.zeros(len(block.terms), np.int64)
        last_class = np.full(len(block.terms), -1, np.int32)
        places = np.empty(len(block.term_ids), np.int32)
        _count_classes(by_class, row_classes, block.offsets, block.term_ids, last_class, class_counts, places)

        offsets = offsets_of(class_counts)
        class_ids, counts = np.empty(offsets[-1], np.int32), np.zeros((offsets[-1], 3), np.int64)
        class_words = np.zeros(len(classes), np.int64)
        rows = (row_classes, block.offsets, block.term_ids, block.counts, places)
        _fill_entries(*rows, offsets, class_ids, counts, class_words)
        class_documents = np.bincount(row_classes, minlength=len(classes))
        counted = TermStatistics(
            classes, class_documents, class_words, block.terms, offsets, class_ids, counts
        )
        return counted if class_counts.all() else counted.take(np.flatnonzero(class_counts))

    @staticmethod
    def merge(parts: Sequence["TermStatistics"]) -> "TermStatistics":
        """The statistics of different documents, together."""
        classes = sorted({name for part in parts for name in part.classes})
        position = {name: index for index, name in enumerate(classes)}
        class_documents, class_words = np.zeros((2, len(classes)), np.int64)
        renamed = []
        for part in parts:
            new_ids = np.array([position[name] for name in part.classes], np.int32)
            class_documents[new_ids] += part.class_documents
            class_words[new_ids] += part.class_words
            same = len(new_ids) == len(classes)
            renamed.append(part if same else dataclasses.replace(part, class_ids=new_ids[part.class_ids]))

        stacked = _stack(renamed)
        order = np.argsort(stacked.terms.keys, kind="stable")
        starts = run_starts(stacked.terms.keys[order])
        offsets = np.zeros(len(starts) + 1, np.int64)
        class_ids, counts = np.empty_like(stacked.class_ids), np.empty_like(stacked.counts)
        sources = (np.append(starts, len(order)), order, stacked.offsets, stacked.class_ids, stacked.counts)
        _merge_entries(*sources, np.zeros((len(classes), 3), np.int64), offsets, class_ids, counts)
        entries = (offsets, class_ids[: offsets[-1]], counts[: offsets[-1]])
        return TermStatistics(
            classes, class_documents, class_words, stacked.terms.take(order[starts]), *entries
        )

    @staticmethod
    def join(parts: Sequence["TermStatistics"]) -> "TermStatistics":
        """The statistics of different terms in the same documents, together."""
        if len(parts) == 1:
            return parts[0]
        stacked = _stack(sorted(parts, key=lambda part: part.terms.keys[:1].tolist()))
        keys = stacked.terms.keys
        return stacked if (keys[1:] > keys[:-1]).all() else stacked.take(np.argsort(keys, kind="stable"))

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def documents(self) -> int:
        return int(self.class_documents.sum())

    def class_sizes(self) -> dict[str, int]:
        return dict(zip(self.classes, self.class_documents.tolist(), strict=True))

    @cached_property
    def document_counts(self) -> Int64s:
        return self.counts[:, DOCUMENTS].copy()

    @cached_property
    def term_counts(self) -> Int64s:
        return self.counts[:, OCCURRENCES].copy()

    @cached_property
    def largest_counts(self) -> Int64s:
        return self.counts[:, LARGEST].copy()

    @cached_property
    def document_frequencies(self) -> Int64s:
        return self.sum_by_term(self.document_counts)

    @cached_property
    def entry_index(self) -> Int64s:
        return index_entries(self.offsets, self.class_ids, len(self.classes))

    def sum_by_term(self, entry_values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(entry_values, self.offsets[:-1])

    def terms_of_entries(self) -> Int64s:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def take(self, term_ids: Int64s) -> "TermStatistics":
        offsets, class_ids = take_runs(self.offsets, term_ids, self.class_ids)
        _, counts = take_runs(self.offsets, term_ids, self.counts)
        terms = self.terms.take(term_ids)
        return dataclasses.replace(self, terms=terms, offsets=offsets, class_ids=class_ids, counts=counts)

    def keep(self, term_ids: Int64s) -> "TermStatistics":
        """Drop the other terms, and count them. Ids are ascending."""
        if len(term_ids) == len(self):
            return self
        return dataclasses.replace(
            self.take(term_ids), dropped_terms=self.dropped_terms + len(self) - len(term_ids)
        )

    def shards(self, count: int) -> Iterator["TermStatistics"]:
        """Split by term key. Every shard, even an empty one, carries the class totals."""
        bounds = np.searchsorted(shard_of(self.terms.keys, count), np.arange(count + 1)).tolist()
        for start, stop in pairwise(bounds):
            offsets = self.offsets[start : stop + 1]
            entries = slice(offsets[0], offsets[-1])
            totals = (self.classes, self.class_documents, self.class_words)
            terms = self.terms.slice(start, stop)
            yield TermStatistics(
                *totals, terms, offsets - offsets[0], self.class_ids[entries], self.counts[entries]
            )

    def slabs(self, term_ids: Int64s | None = None) -> Iterator[Int64s]:
        """The given terms, or all, a few at a time: few enough for a dense table to stay in cache."""
        term_ids = np.arange(len(self)) if term_ids is None else term_ids
        step = max(_SLAB_CELLS // len(self.classes), 1)
        return (term_ids[start : start + step] for start in range(0, len(term_ids), step))

    def dense(self, entry_values: Int64s, term_ids: Int64s) -> Float64s:
        """Terms by classes, from an integer for each entry; 0 where a term is not in a class."""
        table = np.zeros((len(term_ids), len(self.classes)))
        _scatter(self.offsets, self.class_ids, entry_values, term_ids, table)
        return table


def _stack(parts: Sequence[TermStatistics]) -> TermStatistics:
    """End to end, so the keys may be out of order or repeated."""
    keys = np.concatenate([part.terms.keys for part in parts])
    return dataclasses.replace(
        parts[0],
        terms=Terms(keys, Strings.concatenate([part.terms.texts for part in parts])),
        offsets=join_offsets([part.offsets for part in parts]),
        class_ids=np.concatenate([part.class_ids for part in parts]),
        counts=np.concatenate([part.counts for part in parts]),
        dropped_terms=sum(part.dropped_terms for part in parts),
    )


@kernel
def _count_classes(
    rows: Int64s,
    row_classes: Int32s,
    offsets: Int64s,
    term_ids: Int32s,
    last_class: Int32s,
    class_counts: Int64s,
    places: Int32s,
) -> None:
    """Rows come class by class. An entry's place is its class's among those that have the term."""
    for row in rows:
        class_id = row_classes[row]
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            term = np.uint32(term_ids[entry])
            count = class_counts[term] + (last_class[term] != class_id)
            class_counts[term], last_class[term], places[entry] = count, class_id, count - 1


@kernel
def _fill_entries(
    row_classes: Int32s,
    offsets: Int64s,
    term_ids: Int32s,
    term_counts: Int32s,
    places: Int32s,
    term_offsets: Int64s,
    class_ids: Int32s,
    counts: Int64s,
    class_words: Int64s,
) -> None:
    for entry in range(len(places)):
        places[entry] += term_offsets[np.uint32(term_ids[entry])]
    last = np.uint64(max(len(places) - 1, 0))
    for row in range(len(row_classes)):
        class_id, words = row_classes[row], 0
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            coming = places[min(entry + np.uint64(24), last)]
            prefetch(counts, 3 * coming + 1)
            prefetch(class_ids, coming)
            cell, count = np.uint32(places[entry]), term_counts[entry]
            class_ids[cell] = class_id
            counts[cell, DOCUMENTS] += 1
            counts[cell, OCCURRENCES] += count
            largest = counts[cell, LARGEST]
            counts[cell, LARGEST] = choose(count > largest, count, largest)
            words += count
        class_words[class_id] += words


@kernel
def _merge_entries(
    runs: Int64s,
    order: Int64s,
    offsets: Int64s,
    class_ids: Int32s,
    counts: Int64s,
    totals: Int64s,
    new_offsets: Int64s,
    new_class_ids: Int32s,
    new_counts: Int64s,
) -> None:
    end = 0
    for term in range(len(runs) - 1):
        start = end
        for run in range(runs[term], runs[term + 1]):
            for entry in range(np.uint64(offsets[order[run]]), np.uint64(offsets[order[run] + 1])):
                class_id = np.uint32(class_ids[entry])
                if totals[class_id, DOCUMENTS] == 0:
                    place = end
                    while place > start and new_class_ids[place - 1] > class_id:
                        new_class_ids[place] = new_class_ids[place - 1]
                        place -= 1
                    new_class_ids[place] = class_id
                    end += 1
                totals[class_id, DOCUMENTS] += counts[entry, DOCUMENTS]
                totals[class_id, OCCURRENCES] += counts[entry, OCCURRENCES]
                totals[class_id, LARGEST] = max(totals[class_id, LARGEST], counts[entry, LARGEST])
        for entry in range(np.uint64(start), np.uint64(end)):
            class_id = np.uint32(new_class_ids[entry])
            for column in range(3):
                new_counts[entry, column] = totals[class_id, column]
                totals[class_id, column] = 0
        new_offsets[term + 1] = end


@kernel
def _scatter(offsets: Int64s, class_ids: Int32s, values: Int64s, term_ids: Int64s, table: Float64s) -> None:
    for row in range(len(term_ids)):
        for entry in range(offsets[term_ids[row]], offsets[term_ids[row] + 1]):
            table[row, class_ids[entry]] = values[entry]
