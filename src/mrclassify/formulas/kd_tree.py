"""Exact nearest neighbours by a k-d tree, in float32. Leaves are stored by attribute, for SIMD."""

import numpy as np

from mrclassify.arrays import Float32s, Int32s
from mrclassify.kernels import kernel, subkernel


class KdTree:
    """A complete binary tree: node n has the children 2n and 2n + 1, and every leaf the same room."""

    def __init__(self, points: Float32s) -> None:
        points = _padded(points)
        count, size = points.shape
        leaves = 1 << ((count - 1) // min(16 * size, 384)).bit_length()
        room = -(-count // leaves // 16) * 16
        self._order = np.arange(count, dtype=np.int32)
        self._boxes = np.empty((2 * leaves, 2, size), np.float32)
        self._leaves = np.full((leaves, size, room), np.inf, np.float32)
        _build(points, self._order, np.empty(count, np.float32), self._boxes, self._leaves)

    def nearest(self, queries: Float32s, count: int) -> tuple[Int32s, Float32s]:
        """Each query's nearest points and squared distances, nearest first; ties in the tree's order."""
        shape = len(queries), min(count, len(self._order))
        found, distances = np.zeros(shape, np.int32), np.full(shape, np.inf, np.float32)
        scratch = (
            np.empty(self._leaves.shape[2], np.float32),
            np.empty(64, np.int64),
            np.empty(64, np.float32),
        )
        _search(_padded(queries), self._order, self._boxes, self._leaves, *scratch, found, distances)
        return found, distances


def _padded(points: Float32s) -> Float32s:
    return np.pad(points, [(0, 0), (0, -points.shape[1] % 4)])


@subkernel
def _select(keys: Float32s, order: Int32s, low: int, high: int, middle: int) -> None:
    """Hoare's selection, on both arrays."""
    while low < high:
        pivot, left, right = keys[middle], low, high
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if right < middle:
            low = left
        if middle < left:
            high = right


@kernel
def _build(points: Float32s, order: Int32s, keys: Float32s, boxes: Float32s, leaves: Float32s) -> None:
    count, size = points.shape
    width = 1
    for node in range(1, len(boxes)):
        width *= 1 + (node == 2 * width)
        start, stop = (node - width) * count // width, (node - width + 1) * count // width
        for column in range(size):
            boxes[node, 0, column], boxes[node, 1, column] = np.inf, -np.inf
        for place in range(start, stop):
            point = points[order[place]]
            for column in range(size):
                boxes[node, 0, column] = min(boxes[node, 0, column], point[column])
                boxes[node, 1, column] = max(boxes[node, 1, column], point[column])
                if node >= len(leaves):
                    leaves[node - width, column, place - start] = point[column]
        if node < len(leaves):
            # The most varied attribute among a few of the points: the widest would follow outliers.
            widest, most, step = 0, -1.0, (stop - start) // 32 + 1
            for column in range(size):
                variation = 0.0
                for place in range(start + step, stop, step):
                    variation += abs(points[order[place], column] - points[order[place - step], column])
                if variation > most:
                    widest, most = column, variation
            for place in range(start, stop):
                keys[place] = points[order[place], widest]
            _select(keys, order, start, stop - 1, (2 * (node - width) + 1) * count // (2 * width))


@kernel
def _search(
    queries: Float32s,
    order: Int32s,
    boxes: Float32s,
    leaves: Float32s,
    sums: Float32s,
    nodes: np.ndarray,
    bounds: Float32s,
    found: Int32s,
    distances: Float32s,
) -> None:
    last, zero = found.shape[1] - 1, np.float32(0)
    for row in range(len(queries)):
        query, best, best_points = queries[row], distances[row], found[row]
        nodes[0], bounds[0], pending = 1, 0, 1
        while pending:
            pending -= 1
            node = nodes[pending]
            if bounds[pending] >= best[last]:
                continue
            if node < len(leaves):
                left = right = zero
                for column in range(len(query)):
                    value, child = query[column], np.uint64(2 * node)
                    left += max(boxes[child, 0, column] - value, value - boxes[child, 1, column], zero) ** 2
                    child = np.uint64(2 * node + 1)
                    right += max(boxes[child, 0, column] - value, value - boxes[child, 1, column], zero) ** 2
                nodes[pending], bounds[pending] = 2 * node + (left <= right), max(left, right)
                nodes[pending + 1], bounds[pending + 1] = 2 * node + (left > right), min(left, right)
                pending += 2
                continue
            leaf = leaves[node - len(leaves)]
            for place in range(len(sums)):
                sums[place] = 0
            for column in range(0, len(query), 4):  # four at a time spares most stores
                a, b, c, d = query[column], query[column + 1], query[column + 2], query[column + 3]
                for place in range(len(sums)):
                    first = (leaf[column, place] - a) ** 2 + (leaf[column + 1, place] - b) ** 2
                    sums[place] += (
                        first + (leaf[column + 2, place] - c) ** 2 + (leaf[column + 3, place] - d) ** 2
                    )
            worst, nearer = best[last], False
            for place in range(len(sums)):
                nearer |= sums[place] < worst
            if not nearer:
                continue
            start = (node - len(leaves)) * len(order) // len(leaves)
            for place in range(len(sums)):
                if sums[place] < best[last]:
                    rank = last
                    while rank and best[rank - 1] > sums[place]:
                        best[rank], best_points[rank] = best[rank - 1], best_points[rank - 1]
                        rank -= 1
                    best[rank], best_points[rank] = sums[place], order[start + place]
