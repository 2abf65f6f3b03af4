"""Laying grids over a surveyed table."""

import math
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float64s, Int64s
from mrclassify.errors import InputError
from mrclassify.settings.grid import MAX_RESOLUTION, GridSettings
from mrclassify.stats.cells import MAX_CELLS, Grid, Scaling
from mrclassify.stats.hashes import remix, run_starts
from mrclassify.stats.survey import Survey


class GivenCells:
    """``--ranges`` and ``--edges``, by attribute."""

    def __init__(self, settings: GridSettings, attributes: Sequence[str]) -> None:
        self._settings, self._count = settings, len(attributes)
        self.ranges = _by_attribute("--ranges", settings.ranges, ":", attributes)
        self.edges = _by_attribute("--edges", settings.edges, ",", attributes)
        if self.ranges and settings.intervals == "equal-frequency":
            raise InputError("--ranges does nothing with --intervals equal-frequency; drop one of them.")
        if self.ranges and self.edges and not settings.resolution:
            raise InputError("--ranges beside --edges needs a number of intervals; add --resolution R.")

    def fixed_grid(self) -> Grid | None:
        """The grid, if the options settle it without a look at the rows."""
        resolution, scale = self._settings.resolution, self._settings.scale
        if not self._settings.single_grid or scale == "asinh" or len(self.ranges | self.edges) < self._count:
            return None
        spans = np.array([(self.ranges | self.edges)[at][[0, -1]] for at in range(self._count)])
        half_widths = spans[:, 1] / 2 - spans[:, 0] / 2
        scaling = Scaling(spans[:, 0] + half_widths, np.where(half_widths > 0, half_widths, 1.0), False)
        edges = {
            at: equal_widths(span[0], span[1], resolution or 1) for at, span in self.ranges.items()
        } | self.edges
        if math.prod(len(values) + 1 for values in edges.values()) > MAX_CELLS:
            raise InputError("These intervals make more than 2^62 cells. Give fewer, or leave out --ranges.")
        return Grid.of(scaling, dict(sorted(edges.items())))


class Partitioner:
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
        alone = Scaling(scaling.centres[[attribute]], scaling.spreads[[attribute]], True)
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
        edges = self._edges(
            attribute, min(max(round(len(sample) ** (1 / 3)), 2), 32), scaling, "equal-frequency"
        )
        bins, classes = (
            Grid.of(scaling, {attribute: edges}).cells_of(sample.values),
            len(self._survey.classes),
        )
        counts = np.bincount(bins * classes + self._class_ids, minlength=(len(edges) + 1) * classes)
        joint = counts.reshape(-1, classes) / len(sample)
        independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
        seen = joint > 0
        bias = len(edges) * (classes - 1) / (2 * len(sample))
        return float((joint[seen] * np.log(joint[seen] / independent[seen])).sum() - bias)


def equal_widths(low: float, high: float, resolution: int) -> Float64s:
    """The edges at which floor(R (x - low) / (high - low)) steps; none for a range of one value."""
    if not low < high:
        return np.empty(0)
    # Halves, because the width itself may overflow.
    return 2 * (low / 2 + (high / 2 - low / 2) / resolution * np.arange(1, resolution))


def _by_attribute(
    flag: str, items: Sequence[str], separator: str, attributes: Sequence[str]
) -> dict[int, Float64s]:
    """An item with no name is for every attribute that no other item names."""
    shared: dict[int, Float64s] = {}
    named: dict[int, Float64s] = {}
    for item in items:
        name, _, text = str(item).rpartition("=")
        try:
            values = np.array([float(number) for number in text.split(separator)])
        except ValueError:
            values = np.array([np.nan])
        counts = range(2, 3) if separator == ":" else range(1, MAX_RESOLUTION)
        if len(values) not in counts or not np.isfinite(values).all() or (values[1:] <= values[:-1]).any():
            form = "LOW:HIGH" if separator == ":" else f"A,B,... (under {MAX_RESOLUTION:,} of them)"
            raise InputError(f"{flag} is {item!r}; give [NAME=]{form}, finite numbers in rising order.")
        if name:
            named[attribute_position(flag, name, attributes)] = values
        elif shared:
            raise InputError(f"{flag} is given twice with no name; write NAME= before each.")
        else:
            shared = dict.fromkeys(range(len(attributes)), values)
    return shared | named


def attribute_position(flag: str, name: str, attributes: Sequence[str]) -> int:
    """By name, in any letter case, or by number from 1 among the attributes."""
    if name in attributes:
        return attributes.index(name)
    folded = [attribute.strip().casefold() for attribute in attributes]
    if name.strip().casefold() in folded:
        return folded.index(name.strip().casefold())
    if name.isdecimal() and 1 <= int(name) <= len(attributes):
        return int(name) - 1
    some = ", ".join(map(repr, attributes[:12])) + (", ..." if len(attributes) > 12 else "")
    raise InputError(
        f"{flag} names {name!r}, which is no attribute. Give one of {some}, or its number from 1."
    )
