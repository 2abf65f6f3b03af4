"""Exact nearest neighbours by a k-d tree, in float32. Leaves are stored by attribute, for SIMD."""

import numpy as np

from mrclassify.arrays import Float32s, Int32s, Int64s
from mrclassify.kernels import kernel, subkernel

_PACKET = 32  # nearby queries walk the tree together, so that a leaf is fetched once for them all
_STRETCH = 24  # attributes summed between looks at which points are still near enough
_SLACK = np.float32(1 - 1e-4)  # rounding must never put a box farther off than a point in it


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
        self._splits = np.zeros((leaves, 2), np.float32)  # an attribute and its median
        _build(points, self._order, np.empty(count, np.float32), self._splits, self._boxes, self._leaves)

    def nearest(self, queries: Float32s, count: int) -> tuple[Int32s, Float32s]:
        """Each query's nearest points and squared distances, nearest first; of two that tie, the earlier."""
        queries = _padded(queries)
        nodes = np.ones(len(queries), np.int64)
        for _ in range(len(self._leaves).bit_length() - 1):
            columns = self._splits[nodes, 0].astype(np.int64)
            nodes = 2 * nodes + (queries[np.arange(len(nodes)), columns] > self._splits[nodes, 1])
        shape = len(queries), min(count, len(self._order))
        found, distances = np.zeros(shape, np.int32), np.full(shape, np.inf, np.float32)
        packet = np.zeros((queries.shape[1] + 2, _PACKET), np.float32)
        scratch = packet, np.empty(self._leaves.shape[2], np.float32)
        tree = self._order, self._boxes, self._leaves
        _search(queries, nodes, np.argsort(nodes), *tree, *scratch, found, distances)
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
def _build(
    points: Float32s, order: Int32s, keys: Float32s, splits: Float32s, boxes: Float32s, leaves: Float32s
) -> None:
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
            middle = (2 * (node - width) + 1) * count // (2 * width)
            _select(keys, order, start, stop - 1, middle)
            splits[node, 0], splits[node, 1] = widest, keys[middle]


@subkernel
def _squares(leaf: Float32s, column: int, place: int, a: float, b: float, c: float, d: float) -> float:
    """Four attributes at a time, which spares most stores."""
    first = (leaf[column, place] - a) ** 2 + (leaf[column + 1, place] - b) ** 2
    return first + (leaf[column + 2, place] - c) ** 2 + (leaf[column + 3, place] - d) ** 2


@subkernel
def _visit(
    query: Float32s, leaf: Float32s, points: Int32s, sums: Float32s, found: Int32s, best: Float32s
) -> None:
    """Sums for all points while many are still near enough, then for those that are, one by one."""
    for place in range(len(sums)):
        sums[place] = 0
    last, done, nearer = len(best) - 1, 0, len(sums)
    worst = best[last]
    while done < len(query) and nearer * 16 > len(sums):
        for column in range(done, min(done + _STRETCH, len(query)), 4):
            a, b, c, d = query[column], query[column + 1], query[column + 2], query[column + 3]
            for place in range(len(sums)):
                sums[place] += _squares(leaf, column, place, a, b, c, d)
        done, nearer = done + _STRETCH, 0
        for place in range(len(sums)):
            nearer += sums[place] <= worst
    place = 0
    while nearer:
        distance = sums[place]
        if distance <= worst:
            for column in range(done, len(query), 4):
                a, b, c, d = query[column], query[column + 1], query[column + 2], query[column + 3]
                distance += _squares(leaf, column, place, a, b, c, d)
                if distance > worst:
                    break
            nearer, rank = nearer - 1, last + 1
            while distance < np.inf and rank:
                if best[rank - 1] < distance or (
                    best[rank - 1] == distance and found[rank - 1] < points[place]
                ):
                    break
                rank -= 1
                if rank < last:
                    best[rank + 1], found[rank + 1] = best[rank], found[rank]
            if rank <= last:
                best[rank], found[rank] = distance, points[place]
        place += 1


@subkernel
def _walk(
    queries: Float32s,
    homes: Int64s,
    rows: Int64s,
    order: Int32s,
    boxes: Float32s,
    leaves: Float32s,
    packet: Float32s,
    sums: Float32s,
    found: Int32s,
    distances: Float32s,
) -> None:
    """Each query's own leaf, then the tree for all at once, from the middle query's leaf outward."""
    size, width = queries.shape[1], len(leaves)
    bounds, worst = packet[size], packet[size + 1]
    for member in range(len(rows)):
        row = rows[member]
        leaf = homes[row] - width
        _visit(
            queries[row], leaves[leaf], order[leaf * len(order) // width :], sums, found[row], distances[row]
        )
        worst[member] = distances[row, -1]
        for column in range(size):
            packet[column, member] = queries[row, column]
    # Leaves are taken in the order 0, 1, 2... exclusive-or the middle leaf; a step covers an aligned run.
    middle, done, run = homes[rows[len(rows) // 2]] - width, 0, width
    while done < width:
        node = (width + (done ^ middle)) // run
        for member in range(_PACKET):
            bounds[member] = 0
        for column in range(size):
            low, high = boxes[node, 0, column], boxes[node, 1, column]
            for member in range(_PACKET):
                value = packet[column, member]
                bounds[member] += (value - min(max(value, low), high)) ** 2
        wanted = False
        for member in range(len(rows)):
            wanted |= bounds[member] * _SLACK <= worst[member]
        if wanted and run > 1:
            run //= 2
            continue
        for member in range(len(rows) * wanted):
            row, leaf = rows[member], node - width
            if bounds[member] * _SLACK <= worst[member] and homes[row] != node:
                points = order[leaf * len(order) // width :]
                _visit(queries[row], leaves[leaf], points, sums, found[row], distances[row])
                worst[member] = distances[row, -1]
        done += run
        run = done & -done


@kernel
def _search(
    queries: Float32s,
    homes: Int64s,
    rows: Int64s,
    order: Int32s,
    boxes: Float32s,
    leaves: Float32s,
    packet: Float32s,
    sums: Float32s,
    found: Int32s,
    distances: Float32s,
) -> None:
    for start in range(0, len(rows), _PACKET):
        members = rows[start : start + _PACKET]
        _walk(queries, homes, members, order, boxes, leaves, packet, sums, found, distances)
