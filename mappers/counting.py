"""Token blocks in; term statistics out, by shard of the vocabulary."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrclassify.formulas.forecast import FORECASTS
from mrclassify.records import size_of
from mrclassify.settings.text import VocabularySettings
from mrclassify.stats.hashes import RowSample
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.text.terms import TokenBlock

ROW_SAMPLE_KEY = "rows"
_PENDING_BYTES = 24 << 20


def count_terms(blocks: Iterable[TokenBlock], settings: VocabularySettings) -> Iterator[tuple[str, Any]]:
    """Also emits a sample of the rows' fingerprints, by which test rows seen in training are noticed."""
    sample = RowSample.merge([])

    def counted() -> Iterator[TermStatistics]:
        nonlocal sample
        for block in blocks:
            sample = sample.add(block.fingerprints)
            yield TermStatistics.of(block)

    for aggregate in aggregates(counted(), settings.flush_mb * 2**20, settings.flush_forecast):
        for number, shard in enumerate(aggregate.shards(settings.term_shards)):
            yield f"terms-{number:05}", shard
    yield ROW_SAMPLE_KEY, sample


def aggregates(parts: Iterable[TermStatistics], budget: float, forecast: str) -> Iterator[TermStatistics]:
    """Merge parts, and flush the aggregate whenever its forecast size passes the budget in bytes."""
    held: list[TermStatistics] = []
    sizes: list[float] = []
    pending = 0
    for part in parts:
        held.append(part)
        pending += size_of(part)
        # A forecast needs a sample after every part. Without one it is cheaper to merge several at once.
        if forecast == "none" and pending < min(budget, _PENDING_BYTES):
            continue
        held, pending = [_merged(held)], 0
        sizes.append(size_of(held[0]))
        if max(sizes[-1], FORECASTS[forecast](sizes)) > budget:
            yield held.pop()
            sizes.clear()
    if held:
        yield _merged(held)


def _merged(parts: list[TermStatistics]) -> TermStatistics:
    return parts[0] if len(parts) == 1 else TermStatistics.merge(parts)
