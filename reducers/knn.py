"""Pieces of a shard of vectors in; the stored shard out."""

from collections.abc import Iterable, Iterator

import numpy as np

from mrclassify.stats.vectors import Vectors


def order_shards(groups: Iterable[tuple[str, Iterable[Vectors]]]) -> Iterator[tuple[str, Vectors]]:
    """Rows go in order of fingerprint and class, which settles ties between neighbours. Holds one shard."""
    for key, pieces in groups:
        shard = Vectors.concatenate(pieces)
        yield key, shard.take(np.lexsort((shard.class_ids, shard.fingerprints)))
