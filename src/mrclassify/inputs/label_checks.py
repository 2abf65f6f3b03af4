"""Signs that what was read as labels is something else."""

import numpy as np

from mrclassify.errors import InputError
from mrclassify.inputs.convert import shown
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.limits import MAX_CLASSES
from mrclassify.inputs.names import plain_name
from mrclassify.rows import Labels


def check_batch(name: str, layout: Layout, labels: Labels, classes_so_far: int) -> None:
    """Refuse from one batch, but only on signs that the rest of the input cannot undo."""
    sentences = sum(len(label.encode()) > 100 for label in labels.names)
    if sentences > max(30, 0.8 * len(labels.codes)) or classes_so_far > MAX_CLASSES:
        sizes = np.bincount(labels.codes, minlength=len(labels.names)).tolist()
        check_repeats(name, layout, dict(zip(labels.names, sizes, strict=True)))
        check_count(name, layout, classes_so_far)


def check_totals(name: str, layout: Layout, sizes: dict[str, int]) -> None:
    for label, size in sizes.items() if layout.kind == "numbers" else ():
        if size == 1 and plain_name(label).rstrip(":") in ("total", "grandtotal", "sum", "合计", "总计"):
            raise InputError(f"{name}: the one row labelled {label!r} looks like a row of totals. Remove it.")


def check_repeats(name: str, layout: Layout, sizes: dict[str, int]) -> None:
    once, rows = [label for label, size in sizes.items() if size == 1], sum(sizes.values())
    if rows >= 30 and len(once) > len(sizes) / 2 and len(once) > rows / 10:
        raise InputError(
            f"{name}: {len(once):,} of {len(sizes):,} labels occur only once, "
            f"such as {shown(min(once), 40)}, so they are unlikely to be classes. "
            f"{_label_advice(layout)}"
        )


def check_count(name: str, layout: Layout, classes: int) -> None:
    if classes > MAX_CLASSES:
        advice = _label_advice(layout)
        raise InputError(f"{name}: there are more classes than the limit of {MAX_CLASSES:,}. {advice}")


def _label_advice(layout: Layout) -> str:
    if layout.label is None or layout.format in ("folders", "fasttext", "libsvm"):
        return "Merge rare classes, or choose some with --classes."
    other = str(layout.features[0] + 1) if layout.width == 2 else "COLUMN"
    return (
        f"They were read from {layout.name_of(layout.label)}. If that is wrong, add --label-column {other}; "
        "if it is right, merge rare classes or choose some with --classes."
    )
