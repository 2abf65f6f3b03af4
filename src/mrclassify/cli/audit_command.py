"""``mrclassify audit``."""

import argparse
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrclassify.cli.session import Session, print_json
from mrclassify.outputs.plain_tables import printable
from mrclassify.pipelines.auditing import RARE_BELOW, audit

_FLAWS = {
    "empty": "Empty rows",
    "duplicates": "Duplicates (copies after the first)",
    "conflicts": "Equal rows with conflicting labels",
    "overlap": "Rows that are also training rows",
    "overlap_relabelled": "Rows that training has only under another label",
}
_LISTED = 5


def run(arguments: argparse.Namespace) -> None:
    session = Session(arguments)
    open_test = functools.partial(session.source, inputs=arguments.test) if arguments.test else None
    with session.runner() as runner:
        result = audit(session.source, open_test, runner)
    if arguments.json:
        print_json(result)
    else:
        print(*map(printable, _lines(result)), sep="\n")


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    yield from _flaws(result)
    imbalance = result["imbalance"]
    variants = [" / ".join(map(_label, group)) for group in result["case_variants"]]
    yield f"  Labels that differ only in case: {_some(variants)}"
    yield f"  Imbalance: the largest class has {imbalance['ratio']:,.1f} times the rows of the smallest"
    yield f"  Classes under {RARE_BELOW:.0%} of the largest: {_sizes(imbalance['rare_classes'])}"
    if result["training_error"]:
        yield f"  train would refuse this input: {result['training_error']}"
    if "test" in result:
        yield ""
        yield from _flaws(result["test"])
        yield f"  Labels missing from training: {_sizes(result['test']['missing_labels'])}"


def _flaws(audited: Mapping[str, Any]) -> Iterator[str]:
    yield f"{audited['name']} (rows: {audited['rows']:,}; classes: {len(audited['classes']):,})"
    for flaw in filter(audited.__contains__, _FLAWS):
        rows = audited[flaw]["rows"]
        yield f"  {_FLAWS[flaw]}: " + (f"{rows:,} ({rows / audited['rows']:.1%})" if rows else "none")
        for example in audited[flaw]["examples"]:
            if example["excerpt"]:
                yield f'      "{example["excerpt"]}"'
            yield "        " + _some([_places(label, **each) for label, each in example["labels"].items()])


def _places(label: str, rows: int, ids: list[str]) -> str:
    noun = "row" if rows == 1 else "rows"
    if not ids:
        return f"{_label(label)} in {rows:,} {noun}"
    more = f" and {rows - len(ids):,} more" if rows > len(ids) else ""
    return f"{_label(label)} in {noun} {', '.join(ids)}{more}"


def _sizes(sizes: Mapping[str, int]) -> str:
    return _some([_places(label, rows, []) for label, rows in sizes.items()])


def _some(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _LISTED:,} others"] if len(items) > _LISTED else []
    return "; ".join([*items[:_LISTED], *more]) or "none"


def _label(label: str) -> str:
    return repr(label[:60])
