"""A picture of a grid model's classes over two attributes, the others integrated out."""

from typing import BinaryIO

import numpy as np

from mrclassify.arrays import Float64s, Int32s
from mrclassify.errors import InputError
from mrclassify.models.grid import GridModel
from mrclassify.outputs.plain_tables import printable
from mrclassify.stats.cells import Grid
from mrclassify.stats.moments import CellMoments, triangle_places

_DRAWS = 1_000_000
_PIXELS = 300
_NAMED_CLASSES = 20  # the largest; the others share grey
_MOST_LINES = 40
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei", "SimHei")


def write_plot(model: GridModel, x: int, y: int, stream: BinaryIO, format: str) -> None:
    """Hue mixes the classes by their shares of a place, and strength shows how many rows lie there."""
    try:
        import matplotlib
        from matplotlib import figure, font_manager, patches
    except ImportError as error:
        raise InputError("plot needs matplotlib: pip install 'mrclassify[plot]'.") from error

    grid, moments = max(
        zip(model.plan.grids, model.counts.moments, strict=True), key=lambda pair: len(pair[1])
    )
    points, class_ids = draw_rows(model, grid, moments, [x, y])
    named = np.sort(np.argsort(-model.class_sizes, kind="stable")[:_NAMED_CLASSES])
    palette = matplotlib.colormaps["tab20"](np.r_[0:20:2, 1:20:2])[:, :3]
    colours = np.full((len(model.classes), 3), 0.3)
    colours[named] = palette[: len(named)]
    image, bounds = _paint(points, colours[class_ids], int(model.class_sizes.sum()))

    installed = {font.name for font in font_manager.fontManager.ttflist}
    # Users' names are text, never formulas.
    style = {"font.family": [font for font in _FONTS if font in installed], "text.parse_math": False}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        picture = figure.Figure((8, 6), dpi=130, layout="constrained")
        axes = picture.subplots()
        (left, right), (bottom, top) = bounds
        axes.imshow(image, origin="lower", extent=(left, right, bottom, top), aspect="auto")
        for attribute, (low, high), draw in zip((x, y), bounds, (axes.axvline, axes.axhline), strict=True):
            edges = grid.edges[grid.attributes == attribute].ravel()
            edges = edges[(edges > low) & (edges < high)]
            for edge in edges if len(edges) <= _MOST_LINES else ():
                draw(edge, color="black", alpha=0.15, linewidth=0.5)
        axes.set(xlabel=printable(model.names[x]), ylabel=printable(model.names[y]))
        axes.set_title(f"Classes of {int(model.class_sizes.sum()):,} training rows, as the model holds them")
        keys = {
            f" {printable(model.classes[at])[:30]} ({model.class_sizes[at]:,})": colours[at] for at in named
        }
        if len(named) < len(model.classes):
            keys[f" {len(model.classes) - len(named):,} other classes"] = np.full(3, 0.3)
        handles = [patches.Patch(color=tuple(colour)) for colour in keys.values()]
        picture.legend(handles, list(keys), loc="outside right upper", frameon=False)
        picture.savefig(stream, format=format)


def draw_rows(model: GridModel, grid: Grid, moments: CellMoments, pair: list[int]) -> tuple[Float64s, Int32s]:
    """Seeded draws of two attributes and the class, from the stored rows if any, else from the Gaussians."""
    random, rows = np.random.default_rng(0), model.counts.rows
    weights = moments.counts if rows is None else rows.copies
    drawn = np.repeat(np.arange(len(weights)), random.multinomial(_DRAWS, weights / weights.sum()))
    if rows is not None:
        values = np.where(np.isnan(rows.values[:, pair]), grid.scaling.centres[pair], rows.values[:, pair])
        return values[drawn], rows.class_ids(model.classes)[drawn]
    covariances = moments.comoments[:, triangle_places(moments.attributes)[np.ix_(pair, pair)]]
    variances, directions = np.linalg.eigh(covariances / moments.counts[:, None, None])
    roots = directions * np.sqrt(np.maximum(variances, 0))[:, None, :]
    scaled = moments.means[:, pair][drawn] + np.einsum(
        "nij,nj->ni", roots[drawn], random.normal(size=(_DRAWS, 2))
    )
    return grid.scaling.take(pair).invert(scaled), moments.labels.codes_in(model.classes)[drawn]


def _paint(points: Float64s, colours: Float64s, rows: int) -> tuple[Float64s, Float64s]:
    """An RGB image, and the range of each axis, which leaves out the farthest thousandth at each end."""
    from scipy.ndimage import gaussian_filter

    low, high = np.quantile(points, [0.001, 0.999], axis=0)
    margins = np.where(high > low, 0.05 * (high - low), np.maximum(np.abs(low) * 1e-3, 0.5))
    bounds = np.column_stack([low - margins, high + margins])
    pixels = np.floor((points - bounds[:, 0]) / (bounds[:, 1] - bounds[:, 0]) * _PIXELS)
    inside = ((pixels >= 0) & (pixels < _PIXELS)).all(axis=1)
    places, blur = (pixels[inside] @ [1, _PIXELS]).astype(np.int64), max(1.0, 12 / rows**0.2)
    density, *channels = (
        gaussian_filter(np.bincount(places, weights, _PIXELS**2).reshape(_PIXELS, _PIXELS), blur)
        for weights in (np.ones(len(places)), *colours[inside].T)
    )
    hues = np.dstack(channels) / np.maximum(density, 1e-12)[..., None]
    strength = np.minimum(density / np.quantile(density[density > 0], 0.9), 1)[..., None] ** 0.5
    return (1 - strength * (1 - hues)).clip(0, 1), bounds
