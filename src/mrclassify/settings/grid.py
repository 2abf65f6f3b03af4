"""Options of the grid-Gaussian method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GridSettings:
    pass
