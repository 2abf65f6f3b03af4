"""Laying grids over a surveyed table."""

import math
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.errors import InputError
from mrclassify.formulas.partitions import GivenCells, equal_widths
from mrclassify.stats.cells import MAX_CELLS, Grid, Scaling
from mrclassify.stats.hashes import remix, run_starts
from mrclassify.stats.survey import Survey


class GridLayout:
    """Each attribute's scalings and information about the class, and the grids that follow from them."""

    def __init__(self, survey: Survey, given: GivenCells) -> None:
        self._survey, self._given = survey, given
        self._class_ids = survey.sample.class_ids(survey.classes)
        self._lows, self._highs = survey.spans
        attributes, blanks = range(len(self._lows)), survey.blanks
        for attribute, (low, high) in given.ranges.items():
            self._lows[attribute], self._highs[attribute] = low, high
        self._columns = [self._ordered(attribute, blanks[attribute]) for attribute in attributes]
        medians = np.array([self._quantiles(attribute, [0.5])[0] for attribute in attributes])
        centres = np.where(np.isnan(blanks), medians, blanks)
        widths = np.where(self._highs > self._lows, self._highs / 2 - self._lows / 2, 1.0)
        shares = Scaling(centres, widths, False).apply(survey.sample.values)  # whose squares cannot overflow
        self.scalings = {
            "raw": Scaling(centres, widths * self.deviations(shares), False),
            "asinh": Scaling(centres, np.array([self._robust_spread(at) for at in attributes]), True),
        }
        self.information = np.array([self._information(attribute) for attribute in attributes])

    def deviations(self, scaled: Float64s) -> Float64s:
        """Of the sample's scaled rows; 1 where they are constant."""
        copies = self._survey.sample.copies
        variances = np.average((scaled - np.average(scaled, 0, copies)) ** 2, 0, copies)
        return np.where(variances > 0, np.sqrt(variances), 1.0)

    def grid(
        self, resolution: int, scale: str, intervals: str, most_components: float, most_near: float = math.inf
    ) -> Grid:
        """Divides the attributes in order of information, as many as keep within the limits.

        The limits are on the components in all, and on those in the cells next to a typical row.
        """
        scaling, edges = self.scalings[scale], dict(self._given.edges)
        possible, near = math.prod(len(values) + 1 for values in edges.values()), 1.0
        if possible > MAX_CELLS:
            raise InputError("--edges makes more than 2^62 cells. Give fewer.")
        cells = Grid.of(scaling, edges).cells_of(self._survey.sample.values)
        for attribute in np.argsort(-self.information.round(9), kind="stable").tolist():
            if attribute in edges or resolution == 1:
                continue
            values = self._edges(attribute, resolution, scaling, intervals)
            possible *= len(values) + 1
            if possible > MAX_CELLS:
                break
            indices = Grid.of(scaling, {attribute: values}).cells_of(self._survey.sample.values)
            cells = cells * (len(values) + 1) + indices
            shares = np.bincount(indices) / len(indices)
            near *= float(shares @ shares + 2 * shares[1:] @ shares[:-1])
            components = self._components(cells, possible)
            if components > most_components or components * near > most_near:
                break
            edges[attribute] = values
        return Grid.of(scaling, edges)

    def _components(self, cells: Int64s, possible: int) -> float:
        """Among all rows: those seen, and new ones at the rate at which the sample still found them."""
        groups = remix(cells.view(np.uint64), 1) + self._class_ids.astype(np.uint64)
        sizes = np.diff(run_starts(np.sort(groups)), append=len(groups))
        expected = len(sizes) + (sizes == 1).sum() * (1 / self._survey.sampled_share - 1)
        return min(float(expected), possible * len(self._survey.class_sizes))

    def _edges(self, attribute: int, resolution: int, scaling: Scaling, intervals: str) -> Float64s:
        low, high = self._lows[attribute], self._highs[attribute]
        if intervals == "equal-frequency":
            edges = self._quantiles(attribute, np.arange(1, resolution) / resolution)
            # An edge on the least value would divide nothing: it moves up to the next value.
            values = self._columns[attribute][0]
            above = values[values > low]
            return np.unique(np.maximum(edges, above[0])) if len(above) else np.empty(0)
        if not scaling.asinh:
            return equal_widths(low, high, resolution)
        alone = scaling.take([attribute])
        low, high = alone.apply(np.array([[low], [high]]))[:, 0]
        return alone.invert(equal_widths(low, high, resolution))

    def _ordered(self, attribute: int, blank: float) -> tuple[Float64s, Float64s]:
        """The sample's values in order, and the share of its rows up to each."""
        values = np.nan_to_num(self._survey.sample.values[:, attribute], nan=blank)
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        if not len(order):
            return self._lows[[attribute]], np.ones(1)
        rows = np.cumsum(self._survey.sample.copies[order])
        return values[order], rows / rows[-1]

    def _quantiles(self, attribute: int, shares: Sequence[float] | Float64s) -> Float64s:
        values, reached = self._columns[attribute]
        return values[np.searchsorted(reached, shares, "right")]

    def _robust_spread(self, attribute: int) -> float:
        """The interquartile range; where most values are equal, the median distance of the others."""
        low, high = self._quantiles(attribute, [0.25, 0.75])
        values = self._columns[attribute][0]
        others = values[values != low]
        return high - low or (float(np.median(np.abs(others - low))) if len(others) else 1.0)

    def _information(self, attribute: int) -> float:
        """Mutual information with the class in nats, over equal-frequency bins, less its bias."""
        sample, scaling = self._survey.sample, self.scalings["raw"]
        classes, resolution = len(self._survey.classes), min(max(round(len(sample) ** (1 / 3)), 2), 32)
        edges = self._edges(attribute, resolution, scaling, "equal-frequency")
        bins = Grid.of(scaling, {attribute: edges}).cells_of(sample.values)
        counts = np.bincount(bins * classes + self._class_ids, minlength=(len(edges) + 1) * classes)
        joint = counts.reshape(-1, classes) / len(sample)
        independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
        seen = joint > 0
        bias = len(edges) * (classes - 1) / (2 * len(sample))
        return float((joint[seen] * np.log(joint[seen] / independent[seen])).sum() - bias)
