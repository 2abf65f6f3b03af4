"""The intervals that the options give, with no look at the rows."""

import math
from collections.abc import Sequence

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.column_names import columns_named, first_names
from mrclassify.errors import InputError
from mrclassify.settings.grid import MAX_RESOLUTION, GridSettings
from mrclassify.stats.cells import MAX_CELLS, Grid, Scaling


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
    """By name, as columns are matched, or by number from 1 among the attributes."""
    if len(found := columns_named(name, attributes)) == 1:
        return found[0]
    if name.isdecimal() and 1 <= int(name) <= len(attributes):
        return int(name) - 1
    raise InputError(
        f"{flag} names {name!r}, which is {'more than one' if found else 'no'} attribute. "
        f"Give one of {first_names(attributes)}, or its number from 1."
    )
