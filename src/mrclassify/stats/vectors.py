"""Documents as weighted vectors over the vocabulary."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from mrclassify.arrays import Float32s, Hashes, Int32s, Int64s, join_offsets
from mrclassify.records import record
from mrclassify.stats.hashes import run_starts
from mrclassify.strings import take_runs
from mrclassify.text.terms import TokenBlock


@record
class Vectors:
    """Compressed sparse rows. A row stands for ``copies`` identical documents."""

    offsets: Int64s
    term_ids: Int32s
    weights: Float32s
    fingerprints: Hashes
    class_ids: Int32s  # -1 where unknown
    copies: Int64s

    @staticmethod
    def concatenate(parts: Iterable["Vectors"], room: int = 0) -> "Vectors":
        """Takes the parts one at a time, so that they and the result are never in memory together.

        ``room`` for all their entries spares copying; what stays unused is never touched.
        """
        term_ids, weights, end = np.empty(room, np.int32), np.empty(room, np.float32), 0
        offsets, columns = [], [(np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.int64))]
        for part in parts:
            term_ids, weights = _put(term_ids, end, part.term_ids), _put(weights, end, part.weights)
            end += len(part.term_ids)
            offsets.append(part.offsets.copy())
            columns.append((part.fingerprints.copy(), part.class_ids.copy(), part.copies.copy()))
        by_row = map(np.concatenate, zip(*columns, strict=True))
        return Vectors(join_offsets(offsets), term_ids[:end], weights[:end], *by_row)

    def __len__(self) -> int:
        return len(self.fingerprints)

    def take(self, rows: Int64s) -> "Vectors":
        offsets, term_ids = take_runs(self.offsets, rows, self.term_ids)
        _, weights = take_runs(self.offsets, rows, self.weights)
        return Vectors(
            offsets, term_ids, weights, self.fingerprints[rows], self.class_ids[rows], self.copies[rows]
        )

    def row(self, index: int) -> tuple[Int32s, Float32s]:
        entries = slice(self.offsets[index], self.offsets[index + 1])
        return self.term_ids[entries], self.weights[entries]

    def collapsed(self) -> "Vectors":
        """One row for identical ones, in order of fingerprint."""
        rows, copies = distinct_rows(self.fingerprints, self.class_ids, self.copies)
        return dataclasses.replace(self.take(rows), copies=copies)


@record
class HeldBackRows:
    """Training rows kept aside for calibration, as counts. A row stands for ``copies`` identical ones."""

    block: TokenBlock
    copies: Int64s

    @staticmethod
    def of(block: TokenBlock, rows: Int64s) -> "HeldBackRows":
        assert block.labels is not None
        first, copies = distinct_rows(block.fingerprints[rows], block.labels.codes[rows], np.ones_like(rows))
        held = block.take(rows[first])
        used = np.zeros(len(held.terms), bool)
        used[held.term_ids] = True
        new_ids = np.cumsum(used, dtype=np.int32) - 1
        terms = held.terms.take(np.flatnonzero(used))
        return HeldBackRows(dataclasses.replace(held, terms=terms, term_ids=new_ids[held.term_ids]), copies)


def distinct_rows(fingerprints: Hashes, class_ids: Int32s, copies: Int64s) -> tuple[Int64s, Int64s]:
    """One row of each fingerprint and class, in that order, and how many it stands for."""
    order = np.lexsort((class_ids, fingerprints))
    starts = run_starts(fingerprints[order], class_ids[order])
    return order[starts], np.add.reduceat(copies[order], starts)


def _put(target: np.ndarray, start: int, values: np.ndarray) -> np.ndarray:
    """The target with the values from ``start``, or a longer copy of it."""
    if start + len(values) > len(target):
        target, short = np.empty(2 * start + len(values), target.dtype), target
        target[:start] = short[:start]
    target[start : start + len(values)] = values
    return target
