"""A double-array trie: node ``n`` has the child ``trie[n, BASE] + label`` if that row's PARENT is ``n``."""

from collections.abc import Iterable

import numpy as np

from mrclassify.arrays import Bools, Int32s, Int64s, offsets_of
from mrclassify.intrinsics import choose, prefetch
from mrclassify.kernels import kernel, subkernel
from mrclassify.text.utf8 import u64

BASE, PARENT, VALUE = range(3)
ROOT = 0
_VACANT = -1


@subkernel
def child(trie: Int32s, node: int, label: int) -> int:
    """The node that a label leads to, or ROOT if there is none."""
    target = trie[u64(node), BASE] + label
    return choose(trie[u64(target), PARENT] == node, target, ROOT)


@subkernel
def prefetch_child(trie: Int32s, node: int, label: int) -> None:
    prefetch(trie, 3 * (trie[u64(node), BASE] + label) + PARENT)


class TrieBuilder:
    """Maps sequences of labels below ``alphabet`` to positive values. It may start from a built trie."""

    def __init__(self, alphabet: int, trie: Int32s | None = None) -> None:
        self._alphabet = alphabet
        self._old = np.full((alphabet, 3), (0, _VACANT, 0), np.int32) if trie is None else trie
        self._cells, self._old_size = self._old.reshape(-1).data, len(self._old)
        self._edges: dict[int, int] = {}  # parent * alphabet + label -> a node numbered after the old ones
        self._values: dict[int, int] = {}

    def get(self, labels: Iterable[int]) -> int | None:
        """A sequence's value: 0 if it is only the start of others, None if not even that."""
        node = ROOT
        for label in labels:
            if not (node := self._child(node, label)):
                return None
        return self._values.get(node, self._cells[3 * node + VALUE] if node < self._old_size else 0)

    def put(self, labels: Iterable[int], value: int) -> None:
        node, edges, alphabet, old_size = ROOT, self._edges, self._alphabet, self._old_size
        for label in labels:
            known = node < old_size and self._child(node, label)
            node = known or edges.setdefault(node * alphabet + label, old_size + len(edges))
        self._values[node] = value

    def _child(self, node: int, label: int) -> int:
        if node < self._old_size:
            target = self._cells[3 * node + BASE] + label
            if self._cells[3 * target + PARENT] == node:
                return target
        return self._edges.get(node * self._alphabet + label, ROOT)

    def build(self) -> Int32s:
        old_nodes = np.flatnonzero(self._old[:, PARENT] != _VACANT)
        old_parents = self._old[old_nodes, PARENT].astype(np.int64)
        old_edges = old_parents * self._alphabet + old_nodes - self._old[old_parents, BASE]
        edges = np.concatenate((old_edges, np.fromiter(self._edges, np.int64)))
        nodes = np.concatenate((old_nodes, self._old_size + np.arange(len(self._edges))))
        values = np.concatenate((self._old[:, VALUE], np.zeros(len(self._edges), np.int32)))
        values[list(self._values)] = list(self._values.values())

        order = np.argsort(edges)
        nodes, (parents, labels) = nodes[order], np.divmod(edges[order], self._alphabet)
        bases = np.zeros(len(values), np.int64)
        bases[: self._old_size] = self._old[:, BASE]
        grown = np.flatnonzero(np.bincount(edges[len(old_edges) :] // self._alphabet))
        _rebase(bases, grown, parents, labels, self._alphabet)
        rows = np.zeros(len(values), np.int64)
        rows[nodes] = bases[parents] + labels
        trie = np.full((bases.max() + self._alphabet, 3), (0, _VACANT, 0), np.int32)
        trie[rows[nodes]] = np.column_stack((bases[nodes], rows[parents], values[nodes]))
        trie[ROOT, BASE] = bases[ROOT]
        return trie


def _rebase(bases: Int64s, grown: Int64s, parents: Int64s, labels: Int64s, alphabet: int) -> None:
    """Give the nodes that gained children new bases, such that no two children share a row."""
    child_counts = np.bincount(parents, minlength=len(bases))
    grown = grown[np.argsort(-child_counts[grown], kind="stable")]
    settled_rows = (bases[parents] + labels)[~np.isin(parents, grown)]
    size = 4 * len(bases)
    while True:
        taken = np.zeros(size, np.bool_)
        taken[settled_rows] = True
        if _place(grown, offsets_of(child_counts), labels, taken, alphabet, bases):
            return
        size *= 2


@kernel
def _place(
    parents: Int64s, offsets: Int64s, labels: Int64s, taken: Bools, alphabet: int, bases: Int64s
) -> bool:
    """First fit, largest family first. The search starts over only when families get a quarter smaller."""
    cursor, restart_below = 0, len(labels) + 1
    for parent in parents:
        first, last = offsets[parent], offsets[parent + 1]
        if last - first < restart_below:
            cursor, restart_below = 1, (3 * (last - first) + 3) // 4
        base = cursor - labels[first] if cursor > labels[first] else 1
        edge = first
        while edge < last:
            if base + alphabet > len(taken):
                return False
            if taken[u64(base + labels[u64(edge)])]:
                base, edge = base + 1, first
            else:
                edge += 1
        for edge in range(first, last):
            taken[base + labels[edge]] = True
        bases[parent] = base
        cursor = base + labels[first] if last - first < 4 else base
    return True
