"""The components of one cell and class: k-means, the R-squared choice of k, and the separability merge.

RS = 1 - (sum of squares within clusters) / (total sum of squares); the smallest k with the best RS wins.
Sp(i, j) = (radius_i + radius_j) / (distance between the centroids), reconstructed from the paper's prose.
"""

import itertools

import numpy as np

from mrclassify.arrays import Float64s, Int32s
from mrclassify.kernels import kernel
from mrclassify.settings.grid import GridSettings

_ITERATIONS = 30


def fewest_rows(attributes: int) -> int:
    """For each cluster, on average: with fewer, its covariance would be singular or nearly so."""
    return attributes + 2


def find_components(points: Float64s, settings: GridSettings) -> tuple[Float64s, Int32s]:
    """Centres, and the component of each. The points are distinct and in order of hash."""
    most = min(settings.components, len(points) // fewest_rows(points.shape[1]))
    if most < 2:
        return points.mean(axis=0, keepdims=True), np.zeros(1, np.int32)
    fits = [k_means(points, count) for count in range(2, most + 1)]
    centres, clusters = max(fits, key=lambda fit: r_squared(points, *fit))
    components = np.arange(len(centres), dtype=np.int32)
    while len(present := np.unique(components[clusters])) > 1:
        spheres = {
            name: _sphere(points[components[clusters] == name], settings.radius_percentile)
            for name in present
        }
        overlaps = {
            (first, second): separability(spheres[first], spheres[second])
            for first, second in itertools.combinations(present, 2)
        }
        first, second = max(overlaps, key=overlaps.__getitem__)
        if overlaps[first, second] <= settings.separability:
            break
        components[components == second] = first
    used = np.unique(clusters)
    return centres[used], np.unique(components[used], return_inverse=True)[1].astype(np.int32)


def k_means(points: Float64s, count: int) -> tuple[Float64s, Int32s]:
    """Lloyd's iteration. Each further seed is the point farthest from those so far, among the first few."""
    candidates = points[: 4 * count]
    centres, distances = np.empty((count, points.shape[1])), np.full(len(candidates), np.inf)
    for centre in centres:
        centre[:] = candidates[distances.argmax()]
        distances = np.minimum(distances, ((candidates - centre) ** 2).sum(axis=1))
    clusters = np.full(len(points), -1, np.int32)
    _lloyd(points, centres, clusters, np.empty(count, np.int32))
    return centres, clusters


def r_squared(points: Float64s, centres: Float64s, clusters: Int32s) -> float:
    total = ((points - points.mean(axis=0)) ** 2).sum()
    return float(1 - ((points - centres[clusters]) ** 2).sum() / total) if total else 0.0


def separability(first: tuple[Float64s, float], second: tuple[Float64s, float]) -> float:
    distance = float(np.sqrt(((first[0] - second[0]) ** 2).sum()))
    return (first[1] + second[1]) / distance if distance else np.inf


def _sphere(points: Float64s, percentile: float) -> tuple[Float64s, float]:
    centroid = points.mean(axis=0)
    distances = np.sort(((points - centroid) ** 2).sum(axis=1))
    return centroid, float(distances[round(percentile / 100 * (len(points) - 1))] ** 0.5)


@kernel
def _lloyd(points: Float64s, centres: Float64s, clusters: Int32s, sizes: Int32s) -> None:
    for _ in range(_ITERATIONS):
        moved = False
        for row in range(len(points)):
            nearest, least = 0, np.inf
            for centre in range(len(centres)):
                distance = 0.0
                for column in range(points.shape[1]):
                    distance += (points[row, column] - centres[centre, column]) ** 2
                if distance < least:
                    nearest, least = centre, distance
            moved, clusters[row] = moved or clusters[row] != nearest, nearest
        if not moved:
            return
        for centre in range(len(centres)):
            sizes[centre] = 0
        for row in range(len(points)):
            centre = clusters[row]
            sizes[centre] += 1
            for column in range(points.shape[1]):
                mean = centres[centre, column] if sizes[centre] > 1 else 0.0
                centres[centre, column] = mean + (points[row, column] - mean) / sizes[centre]
