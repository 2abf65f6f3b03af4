"""The speed-ups over the peers, as a bar chart."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def draw_speed_ups(rows: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(11, 1 + 0.28 * len(rows)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="times as fast as the peer, raw files to test accuracy")
    names = [f"{row['data']}: {row['method']} against {row['peer']}" for row in rows]
    bars = axes.barh(names, [row["speed-up"] for row in rows], color="#7fb0d8")
    axes.bar_label(bars, fmt="{:g}x", padding=4)
    axes.plot([row["target"] for row in rows], names, "k|", markersize=12, label="target")
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
    axes.set(xlim=(1, 1.6 * max(row["speed-up"] for row in rows)), ylim=(len(rows) - 0.4, -0.6))
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)
