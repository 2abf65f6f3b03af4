"""An experiment's rows as a table and a plot."""

import csv
import itertools
import logging
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.lab import Plot
from mrclassify.outputs.plain_tables import printable
from mrclassify.spreadsheets import as_text

log = logging.getLogger(__name__)

Row = dict[str, Any]


def write_table(path: Path, rows: list[Row]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(rows[0])
        writer.writerows(map(_cell, row.values()) for row in rows)


def write_plot(path: Path, rows: list[Row], plot: Plot) -> None:
    families, names = _lettering(rows)
    rows = [{column: names.get(value, value) for column, value in row.items()} for row in rows]
    panels = list(itertools.product(_distinct(rows, "corpus"), plot.y))
    columns = len(plot.y) if len(plot.y) > 1 else min(len(panels), 2)
    lines = -(-len(panels) // columns)
    height = min(max(3.2, 0.3 * len(_distinct(rows, plot.x))), 30)
    with matplotlib.rc_context({"font.family": families, "text.parse_math": False}):
        figure = Figure(figsize=(1.5 + 4.5 * columns, 0.8 + height * lines), layout="constrained")
        for number, (corpus, y) in enumerate(panels, 1):
            axes = figure.add_subplot(lines, columns, number, title=corpus)
            _draw(axes, [row for row in rows if row["corpus"] == corpus], plot, y)
        if plot.series:
            figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2 * columns)
        figure.suptitle(path.stem)
        figure.savefig(path, dpi=110)


def _draw(axes: Axes, rows: list[Row], plot: Plot, y: str) -> None:
    named = isinstance(rows[0][plot.x], str)
    for series, marker in zip(_distinct(rows, plot.series), itertools.cycle("os^Dv")):
        xs, ys = ([row[column] for row in rows if row.get(plot.series) == series] for column in (plot.x, y))
        line = "" if named else ":" if series == "projected" else "-"
        points = (ys, xs) if named else (xs, ys)
        axes.plot(*points, marker=marker, linestyle=line, fillstyle="none", label=str(series))
    labels = [column.replace("_", " ") for column in (plot.x, y)]
    if named:
        axes.set(xlabel=labels[1], xscale="log" if plot.log else "linear")
        axes.invert_yaxis()
    else:
        axes.set(xlabel=labels[0], ylabel=labels[1])
        if plot.log:
            axes.loglog()
        elif isinstance(rows[0][plot.x], int):
            axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":  # its usual labels are formulas, which are off for the classes' sake
            axis.set(major_locator=ticker.LogLocator(subs=(1, 2, 5)), major_formatter="{x:,.10g}")
            axis.set_minor_locator(ticker.NullLocator())
    axes.grid(alpha=0.3)


def _lettering(rows: list[Row]) -> tuple[list[str], dict[str, str]]:
    """Installed fonts that cover the rows' text, and what to draw for each text: a number where none does."""
    texts = dict.fromkeys(value for row in rows for value in row.values() if isinstance(value, str))
    missing = set(printable("".join(texts)))
    families = []
    # Last Resort claims every character, and draws it as a box.
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    files = {font.name: font.fname for font in fonts if (font.weight, font.style) == (400, "normal")}
    for family in sorted(files, key=lambda name: (name != "DejaVu Sans", "Sans" not in name, name)):
        if not missing:
            break
        if covered := missing & set(map(chr, font_manager.get_font(files[family]).get_charmap())):
            families.append(family)
            missing -= covered
    numbers = {text: f"#{n}" for n, text in enumerate(filter(missing.intersection, texts), 1)}
    if numbers:
        key = ", ".join(f"{number} is {printable(text)}" for text, number in numbers.items())
        log.warning("No installed font has these names (Noto Sans CJK has Chinese). In the plot, %s.", key)
    return families, {text: numbers.get(text, printable(text)) for text in texts}


def _distinct(rows: list[Row], column: str | None) -> list[Any]:
    return list(dict.fromkeys(row.get(column) for row in rows))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return f"{value:.6g}" if isinstance(value, float) else value
