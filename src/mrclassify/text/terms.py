"""Terms, and documents as counts of them."""

import numpy as np

from mrclassify.arrays import Hashes, Int32s, Int64s
from mrclassify.records import record
from mrclassify.rows import Labels
from mrclassify.strings import Strings, take_runs


@record
class Terms:
    """Distinct terms in ascending order of their keys.

    A key is a well-mixed 64-bit hash of the term's text. It is the term's identity everywhere, which
    makes merging, sharding and look-up plain array work, in an order that no split of the input affects.
    """

    keys: Hashes
    texts: Strings

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, indices: Int64s) -> "Terms":
        return Terms(self.keys[indices], self.texts.take(indices))

    def slice(self, start: int, stop: int) -> "Terms":
        return Terms(self.keys[start:stop], self.texts.slice(start, stop))


@record
class TokenBlock:
    """Documents by terms, as compressed sparse rows over the block's own terms.

    Within a row, terms stand in an order that depends on that document alone, so sums over a row
    round the same way in any block.
    """

    terms: Terms
    offsets: Int64s
    term_ids: Int32s
    counts: Int32s
    fingerprints: Hashes  # of each document's sequence of terms: equal for identical rows
    labels: Labels | None = None

    def __len__(self) -> int:
        return len(self.fingerprints)

    def take(self, rows: Int64s) -> "TokenBlock":
        """Some of the rows. Terms that they do not use stay listed."""
        offsets, term_ids = take_runs(self.offsets, rows, self.term_ids)
        _, counts = take_runs(self.offsets, rows, self.counts)
        labels = None if self.labels is None else self.labels.take(rows)
        return TokenBlock(self.terms, offsets, term_ids, counts, self.fingerprints[rows], labels)

    def rows_of_entries(self) -> Int64s:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))
