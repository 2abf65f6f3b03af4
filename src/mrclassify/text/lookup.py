"""Finding terms in a vocabulary."""

import numpy as np

from mrclassify.arrays import Hashes, Int32s
from mrclassify.kernels import kernel


def find_terms(keys: Hashes, vocabulary_keys: Hashes) -> Int32s:
    """Each key's position in a sorted vocabulary that is not empty, or -1."""
    positions = np.empty(len(keys), np.int32)
    _interpolation_search(keys, vocabulary_keys, positions)
    return positions


@kernel
def _interpolation_search(keys: Hashes, vocabulary: Hashes, positions: Int32s) -> None:
    # Keys are uniform hashes, so the gap between two of them tells how far apart they stand.
    last, density = len(vocabulary) - 1, len(vocabulary) / 2.0**63
    place = 0
    for index in range(len(keys)):
        key = keys[index]
        for _ in range(3):
            gap = np.int64(key >> np.uint64(1)) - np.int64(vocabulary[place] >> np.uint64(1))
            step = int(gap * density)
            if -4 < step < 4:
                break
            place = min(max(place + step, 0), last)
        while place > 0 and vocabulary[place] > key:
            place -= 1
        while place < last and vocabulary[place] < key:
            place += 1
        positions[index] = place if vocabulary[place] == key else -1
