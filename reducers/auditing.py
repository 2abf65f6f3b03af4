"""A shard of row hashes in; its flaws out."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrclassify.reducers.merging import merge_by_key
from mrclassify.stats.audit import RowCounts, flaws


def find_flaws(groups: Iterable[tuple[str, Iterable[Any]]], keep_shards: bool) -> Iterator[tuple[str, Any]]:
    """Holds one shard: 24 bytes for each of its distinct rows."""
    for key, merged in merge_by_key(groups):
        if isinstance(merged, RowCounts):
            yield from flaws(merged).items()
        if keep_shards or not isinstance(merged, RowCounts):
            yield key, merged
