"""Rows in; their hashes by shard, or the places of chosen ones, out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mrclassify.arrays import Hashes
from mrclassify.rows import Rows
from mrclassify.stats.audit import EMPTY, EXAMPLES, BatchSizes, LabelCounts, RowCounts, Sighting
from mrclassify.stats.hashes import shard_of
from mrclassify.stats.subsets import row_hashes
from mrclassify.strings import Strings
from mrclassify.text.hashing import term_keys

_FLUSH_ROWS = 1 << 19
_EXCERPT_LENGTH = 80


def count_rows(batches: Iterable[Rows], shards: int) -> Iterator[tuple[str, Any]]:
    sizes: Counter[str] = Counter()
    pending: list[RowCounts] = []
    for rows in filter(len, batches):
        assert rows.labels is not None
        names, codes = rows.labels.names, rows.labels.codes
        sizes.update(dict(zip(names, np.bincount(codes).tolist(), strict=False)))
        labels = term_keys(Strings.of(names))[codes]
        pending.append(RowCounts(_contents(rows), labels, np.ones(len(rows), np.int64)))
        if sum(len(part.counts) for part in pending) >= _FLUSH_ROWS:
            yield from _by_shard(pending, shards)
            pending = []
    if pending:
        yield from _by_shard(pending, shards)
    yield "labels", LabelCounts(dict(+sizes))


def find_rows(batches: Iterable[Rows], wanted: Hashes) -> Iterator[tuple[str, Any]]:
    sizes = []
    for rows in filter(len, batches):
        assert rows.labels is not None
        sizes.append((rows.sequence, len(rows)))
        contents = _contents(rows)
        for content in wanted:
            found = np.flatnonzero(contents == content)
            if not len(found):
                continue
            codes, counts, places = rows.labels.codes[found], {}, {}
            for code in np.flatnonzero(np.bincount(codes)):
                label, labelled = rows.labels.names[code], found[codes == code]
                counts[label] = len(labelled)
                places[label] = [
                    (rows.sequence, row, None if rows.ids is None else rows.ids[row])
                    for row in labelled[:EXAMPLES].tolist()
                ]
            yield (
                str(content),
                Sighting("" if content == EMPTY else rows.excerpt(found[0], _EXCERPT_LENGTH), counts, places),
            )
    yield "batches", BatchSizes(sizes)


def _by_shard(parts: list[RowCounts], shards: int) -> Iterator[tuple[str, RowCounts]]:
    merged = RowCounts.merge(parts)
    bounds = np.searchsorted(shard_of(merged.contents, shards), np.arange(shards + 1)).tolist()
    for shard, (start, stop) in enumerate(pairwise(bounds)):
        if start < stop:
            yield str(shard), merged.slice(start, stop)


def _contents(rows: Rows) -> Hashes:
    if rows.texts is None:
        assert rows.values is not None
        empty = np.isnan(rows.values).all(axis=1)
    else:
        buffers = pa.py_buffer(rows.texts.offsets), pa.py_buffer(rows.texts.data)
        blank = pc.utf8_is_space(pa.LargeStringArray.from_buffers(len(rows), *buffers))
        # Arrow's own conversion would import pandas.
        bits = np.unpackbits(np.frombuffer(blank.buffers()[1], np.uint8), count=len(rows), bitorder="little")
        empty = bits.view(np.bool_) | (np.diff(rows.texts.offsets) == 0)
    return np.where(empty, np.uint64(EMPTY), row_hashes(rows))
