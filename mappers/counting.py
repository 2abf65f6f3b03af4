"""Token blocks in; term statistics out, by shard of the vocabulary."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

from mrclassify.formulas.forecast import FORECASTS
from mrclassify.records import size_of
from mrclassify.settings.text import VocabularySettings
from mrclassify.stats.hashes import RowSample
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.text.terms import TokenBlock

ROW_SAMPLE_KEY = "rows"
_PENDING_BYTES = 32 << 20
_HELD_RUNS = 16


def count_terms(blocks: Iterable[TokenBlock], settings: VocabularySettings) -> Iterator[tuple[str, Any]]:
    """Also emits a sample of the rows' fingerprints, by which test rows seen in training are noticed."""
    sample = RowSample.merge([])

    def counted() -> Iterator[TermStatistics]:
        nonlocal sample
        for block in blocks:
            sample = sample.add(block.fingerprints)
            yield TermStatistics.of(block)

    budget = settings.flush_mb * 2**20
    for aggregate in aggregates(counted(), budget, settings.flush_forecast, settings.term_shards):
        yield from ((f"terms-{number:05}", shard) for number, shard in enumerate(aggregate))
    yield ROW_SAMPLE_KEY, sample


def aggregates(
    parts: Iterable[TermStatistics], budget: float, forecast: str, shards: int = 1
) -> Iterator[list[TermStatistics]]:
    """Merge parts, and flush the aggregate's shards whenever its forecast size passes the budget in bytes."""
    # Held as a few runs of shards: merging many small ones is mostly Python, at which threads take turns.
    held: list[list[TermStatistics]] = [[] for _ in range(math.gcd(shards, _HELD_RUNS))]
    sizes: list[float] = []
    pending = 0

    def merged() -> list[TermStatistics]:
        # Run by run, so that only one is ever held twice.
        for pieces in held:
            pieces[:] = [TermStatistics.merge(pieces)] if len(pieces) > 1 else pieces
        return [pieces[0] for pieces in held]

    def split(runs: list[TermStatistics]) -> list[TermStatistics]:
        each = shards // len(runs)
        return [
            shard
            for number, run in enumerate(runs)
            for shard in itertools.islice(run.shards(shards), number * each, (number + 1) * each)
        ]

    for part in parts:
        for pieces, piece in zip(held, part.shards(len(held)), strict=True):
            pieces.append(piece)
        pending += size_of(part)
        # A forecast needs a sample after every part. Without one it is cheaper to merge several at once.
        if forecast == "none" and pending < min(budget, _PENDING_BYTES):
            continue
        sizes.append(size_of(merged()))
        pending = 0
        if max(sizes[-1], FORECASTS[forecast](sizes)) > budget:
            yield split([pieces.pop() for pieces in held])
            sizes.clear()
    if held[0]:
        yield split(merged())
