"""Signs that what was read as labels is something else."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from mrclassify.column_names import plain_name
from mrclassify.errors import InputError
from mrclassify.inputs.convert import shown
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.limits import MAX_CLASSES
from mrclassify.rows import Labels

# Called with each class's size as soon as the input has been counted; raises to stop the training.
LabelCheck = Callable[[dict[str, int]], None]


def check_batch(name: str, layout: Layout, labels: Labels, classes_so_far: int) -> None:
    """Refuse without reading further, once there are too many classes."""
    if classes_so_far > MAX_CLASSES:
        sizes = np.bincount(labels.codes, minlength=len(labels.names)).tolist()
        check_sizes(name, layout, dict(zip(labels.names, sizes, strict=True)), classes_so_far)


def check_sizes(name: str, layout: Layout, sizes: dict[str, int], classes: int) -> None:
    once, rows = [label for label, size in sizes.items() if size == 1], sum(sizes.values())
    for label in once if layout.kind == "numbers" else ():
        if plain_name(label).rstrip(":") in ("total", "grandtotal", "sum", "合计", "总计"):
            raise InputError(f"{name}: the one row labelled {label!r} looks like a row of totals. Remove it.")
    advice = _label_advice(layout)
    if rows >= 30 and len(once) > len(sizes) / 2 and len(once) > rows / 10:
        raise InputError(
            f"{name}: {len(once):,} of {len(sizes):,} labels occur only once, "
            f"such as {shown(min(once), 40)}, so they are unlikely to be classes. {advice}"
        )
    if classes > MAX_CLASSES:
        raise InputError(f"{name}: there are more classes than the limit of {MAX_CLASSES:,}. {advice}")


def case_variants(labels: Iterable[str]) -> list[list[str]]:
    """Full-width forms are variants too."""
    groups = defaultdict(list)
    for label in sorted(labels):
        groups[unicodedata.normalize("NFKC", label).casefold()].append(label)
    return [group for group in groups.values() if len(group) > 1]


def _label_advice(layout: Layout) -> str:
    if layout.label is None or layout.format in ("folders", "fasttext", "libsvm"):
        return "Merge rare classes, or choose some with --classes."
    other = str(layout.features[0] + 1) if layout.width == 2 else "COLUMN"
    return (
        f"They were read from {layout.name_of(layout.label)}. If that is wrong, add --label-column {other}; "
        "if it is right, merge rare classes or choose some with --classes."
    )
