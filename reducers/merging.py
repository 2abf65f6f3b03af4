"""The reducer and combiner of any record that has ``merge``."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrclassify.records import size_of

_PENDING_BYTES = 16 << 20


def merge_all(values: Iterable[Any]) -> Any:
    """Holds about twice the merged value, or a few megabytes more, however many values come."""
    parts: list[Any] = []
    merged_bytes = pending_bytes = 0
    for value in values:
        parts.append(value)
        pending_bytes += size_of(value)
        if pending_bytes > max(merged_bytes, _PENDING_BYTES) and len(parts) > 1:
            parts = [type(value).merge(parts)]
            merged_bytes, pending_bytes = size_of(parts[0]), 0
    return parts[0] if len(parts) == 1 else type(parts[0]).merge(parts)


def merge_by_key(groups: Iterable[tuple[str, Iterable[Any]]]) -> Iterator[tuple[str, Any]]:
    for key, values in groups:
        yield key, merge_all(values)
