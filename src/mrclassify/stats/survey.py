"""What one pass learns about a table of numbers: class sizes, attribute ranges, and a bounded sample."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.kernels import kernel
from mrclassify.records import record
from mrclassify.rows import Rows
from mrclassify.stats.distinct_rows import LAST_KEY, DistinctRows, labelled_keys
from mrclassify.stats.hashes import RowSample
from mrclassify.stats.subsets import row_hashes

SAMPLE_ROWS = 1 << 16
SAMPLE_VALUES = 1 << 20


@record
class Survey:
    class_sizes: dict[str, int]
    lows: Float64s  # infinite for an attribute with no value
    highs: Float64s
    sample: DistinctRows
    fingerprints: RowSample

    @property
    def rows(self) -> int:
        return sum(self.class_sizes.values())

    @property
    def classes(self) -> list[str]:
        return sorted(self.class_sizes)

    @property
    def sampled_share(self) -> float:
        """Of the distinct rows; an estimate unless it is 1."""
        return 1.0 if self.sample.copies.sum() == self.rows else int(self.sample.keys[-1]) / LAST_KEY

    @property
    def blanks(self) -> Float64s:
        """For a tick box, which has one value or none, what none stands for: 0, or 1 beside 0. Else NaN."""
        is_box = (self.lows == self.highs) & np.isnan(self.sample.values).any(axis=0)
        return np.where(is_box, self.lows == 0, np.nan)

    @property
    def spans(self) -> Float64s:
        """Two rows: each attribute's least and greatest value, a blank's included; 0 if it has none."""
        spans = np.fmin(self.lows, self.blanks), np.fmax(self.highs, self.blanks)
        return np.where(self.lows <= self.highs, spans, 0)

    @staticmethod
    def of(rows: Rows, earlier: "Survey | None" = None) -> "Survey":
        """These rows added to the earlier ones."""
        assert rows.values is not None and rows.labels is not None
        sizes = np.bincount(rows.labels.codes, minlength=len(rows.labels.names)).tolist()
        lows, highs = np.full(rows.values.shape[1], np.inf), np.full(rows.values.shape[1], -np.inf)
        _widen(rows.values, lows, highs)
        hashes = row_hashes(rows)
        full = earlier is not None and len(earlier.sample) == _sample_size(len(lows))
        last_key = int(earlier.sample.keys[-1]) if earlier and full else LAST_KEY
        survey = Survey(
            {name: size for name, size in zip(rows.labels.names, sizes, strict=True) if size},
            lows,
            highs,
            DistinctRows.of(rows, labelled_keys(hashes, rows.labels), last_key),
            RowSample.merge([]),
        )
        merged = Survey.merge([survey] if earlier is None else [earlier, survey])
        return replace(merged, fingerprints=merged.fingerprints.add(hashes))

    @staticmethod
    def merge(parts: Sequence["Survey"]) -> "Survey":
        return Survey(
            dict(sum((Counter(part.class_sizes) for part in parts), Counter())),
            np.min([part.lows for part in parts], axis=0),
            np.max([part.highs for part in parts], axis=0),
            DistinctRows.merge([part.sample for part in parts]).first(_sample_size(len(parts[0].lows))),
            RowSample.merge([part.fingerprints for part in parts]),
        )

    def pieces(self) -> Iterator["Survey"]:
        """Surveys that merge into this one."""
        sizes, fingerprints = self.class_sizes, self.fingerprints
        for sample in self.sample.pieces():
            yield Survey(sizes, self.lows, self.highs, sample, fingerprints)
            sizes, fingerprints = {}, RowSample.merge([])


def _sample_size(attributes: int) -> int:
    return min(SAMPLE_ROWS, SAMPLE_VALUES // attributes)


@kernel
def _widen(values: Float64s, lows: Float64s, highs: Float64s) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            if not math.isnan(values[row, column]):
                lows[column] = min(lows[column], values[row, column])
                highs[column] = max(highs[column], values[row, column])
