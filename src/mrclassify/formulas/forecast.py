"""Forecasts of a mapper's next aggregate size, from its sizes so far."""

from collections.abc import Callable, Sequence

SMOOTHING = 0.5


def latest(sizes: Sequence[float]) -> float:
    return sizes[-1]


def linear(sizes: Sequence[float]) -> float:
    """The line through the last two samples. An aggregate starts empty."""
    return 2 * sizes[-1] - (sizes[-2] if len(sizes) > 1 else 0)


def triple_exponential(sizes: Sequence[float], alpha: float = SMOOTHING, steps: int = 1) -> float:
    """Brown's forecast A + B*T + C*T^2 (the INBCS paper's eq. 15 and 16), smoothed from the first sample."""
    single = double = triple = sizes[0]
    for size in sizes[1:]:
        single = alpha * size + (1 - alpha) * single
        double = alpha * single + (1 - alpha) * double
        triple = alpha * double + (1 - alpha) * triple
    scale = alpha / (2 * (1 - alpha) ** 2)
    level = 3 * single - 3 * double + triple
    slope = scale * ((6 - 5 * alpha) * single - 2 * (5 - 4 * alpha) * double + (4 - 3 * alpha) * triple)
    curvature = scale * alpha * (single - 2 * double + triple)
    return level + slope * steps + curvature * steps**2


FORECASTS: dict[str, Callable[[Sequence[float]], float]] = {
    "none": latest,
    "linear": linear,
    "triple-exponential": triple_exponential,
}
