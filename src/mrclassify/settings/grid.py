"""Options of the grid-Gaussian method."""

import math
from dataclasses import dataclass

from mrclassify.settings.option import option

MAX_ATTRIBUTES = 256
MAX_RESOLUTION = 4096


@dataclass(frozen=True)
class GridSettings:
    resolution: int | None = option(
        None,
        "intervals an attribute, in one grid; default: a blend of grids chosen from the training rows",
        between=(1, MAX_RESOLUTION),
        metavar="R",
    )
    intervals: str | None = option(
        None,
        "default: equal-width with --resolution, else chosen",
        choices=("equal-width", "equal-frequency"),
    )
    ranges: tuple[str, ...] = option(
        (), "what equal widths divide, for one attribute or all; repeatable", metavar="[NAME=]LOW:HIGH"
    )
    edges: tuple[str, ...] = option(
        (), "your own intervals: the values between them; repeatable", metavar="[NAME=]A,B,..."
    )
    scale: str | None = option(
        None, "asinh tames long tails; default: raw in one grid, else chosen", choices=("raw", "asinh")
    )
    row_cells: bool = option(
        True, "let the blend use cells of one row, which stores training rows in the model (default)"
    )
    components: int = option(1, "most k-means clusters in a cell and class", between=(1, 16), metavar="K")
    separability: float = option(
        1.0, "merge two clusters whose radii exceed this times their distance", between=(0, math.inf)
    )
    radius_percentile: float = option(90.0, "of a cluster's distances: its radius", between=(0, 100))
    shrinkage: float | None = option(
        None,
        "rows' worth of pooled covariance in each component; default: attributes + 2, or chosen",
        between=(0, 1e9),
        metavar="ROWS",
    )
    reach: int = option(1, "cells this far from a row's own take part", between=(0, MAX_RESOLUTION))
    distance_power: float = option(
        0.0, "divide a cell's support by (distance + 1) to this power", between=(0, 100), metavar="W"
    )
    component_weights: str = option(
        "counts", "a component's rows (default), or their share of its cell", choices=("counts", "cell-share")
    )

    @property
    def single_grid(self) -> bool:
        """Whether the options describe one grid, so that there is nothing to choose."""
        return self.resolution is not None or bool(self.edges)
