"""Auditing labelled rows: one pass to count the flaws, and one to fetch examples of them."""

import logging
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from mrclassify.errors import InputError
from mrclassify.inputs.label_checks import case_variants
from mrclassify.inputs.source import Expectation, Source, check_labels
from mrclassify.jobs.audit_examples_job import AuditExamplesJob
from mrclassify.jobs.audit_job import AuditJob
from mrclassify.runners.base import Runner
from mrclassify.settings.training import Settings
from mrclassify.spool import Spool
from mrclassify.stats.audit import Finding, overlaps

log = logging.getLogger(__name__)

RARE_BELOW = 0.1  # of the largest class
_SHARD_BYTES = 16 << 20  # of input
_MAX_SHARDS = 4096

OpenSource = Callable[[Expectation], Source]


def audit(open_input: OpenSource, open_test: OpenSource | None, runner: Runner) -> dict[str, Any]:
    """The findings as JSON values. The test input's own are under ``test``."""
    # With no classes at all, the input would be read for training, which refuses odd labels.
    source = open_input(Expectation(classes=()))
    training = _Audited(source, runner, keep_shards=open_test is not None)
    test = None
    if open_test is not None:
        expectation = Expectation(True, training.settings.kind, source.attributes or None, [*training.sizes])
        test = _Audited(open_test(expectation), runner, keep_shards=True, fewest_shards=training.shards)
        test.compare_with(training)
    result = {
        **training.describe(),
        "imbalance": _imbalance(training.sizes),
        "case_variants": case_variants({*training.sizes, *(test.sizes if test else ())}),
        "training_error": _training_error(source, training.sizes),
    }
    if test:
        missing = {label: rows for label, rows in test.sizes.items() if label not in training.sizes}
        result["test"] = {**test.describe(), "missing_labels": missing}
    return result


class _Audited:
    def __init__(self, source: Source, runner: Runner, keep_shards: bool, fewest_shards: int = 8) -> None:
        self._source, self._runner = source, runner
        self.settings = Settings(method="nbsvm" if source.kind == "text" else "grid-gaussian")
        # Powers of two, so that each shard of a larger input lies within one shard of a smaller.
        self.shards = min(max(1 << (source.size // _SHARD_BYTES).bit_length(), fewest_shards), _MAX_SHARDS)
        context = {"shards": self.shards, "keep_shards": keep_shards}
        output = runner.run(AuditJob, source, self.settings, context)
        self._output = output if isinstance(output, Spool) else Spool(output.pairs())
        source.finish()
        self.sizes = dict(
            sorted(size for each in self._output.values("labels") for size in each.rows.items())
        )
        log.info("%s", source.summary(sum(self.sizes.values()), len(self.sizes)))
        self._findings = {
            flaw: Finding.merge(list(self._output.values(flaw)))
            for flaw in ("empty", "duplicates", "conflicts")
        }

    def compare_with(self, training: "_Audited") -> None:
        """Holds one shard of each input at a time."""
        found = [
            overlaps(test_rows, training_rows)
            for shard in range(self.shards)
            for test_rows in self._output.values(str(shard))
            for training_rows in training._output.values(str(shard * training.shards // self.shards))
        ]
        for flaw in ("overlap", "overlap_relabelled"):
            self._findings[flaw] = Finding.merge([each[flaw] for each in found])

    def describe(self) -> dict[str, Any]:
        examples = self._examples() if any(finding.rows for finding in self._findings.values()) else {}
        described = {"name": self._source.name, "rows": sum(self.sizes.values()), "classes": self.sizes}
        for flaw, finding in self._findings.items():
            shown = [examples[str(content)] for content in finding.examples]
            described[flaw] = {"rows": finding.rows, "distinct": finding.distinct, "examples": shown}
        return described

    def _examples(self) -> dict[str, Any]:
        """Rows are named as ``predict`` names them: by id, else by number, which remote rows lack."""
        findings = list(self._findings.values())
        found = dict(
            self._runner.run(AuditExamplesJob, self._source, self.settings, findings=findings).pairs()
        )
        sequences, sizes = zip(*found.pop("batches").sizes, strict=True)
        first_rows = dict(zip(sequences, accumulate(sizes, initial=1), strict=False))
        numbered = not self._source.uris and len(first_rows) == len(sequences)

        def ids(places: list[tuple[int, int, str | None]]) -> list[str]:
            return [
                str(first_rows[batch] + row) if row_id is None else row_id
                for batch, row, row_id in places
                if numbered or row_id is not None
            ]

        return {
            content: {
                "excerpt": sighting.excerpt,
                "labels": {
                    label: {"rows": rows, "ids": ids(sighting.places[label])}
                    for label, rows in sorted(sighting.rows.items())
                },
            }
            for content, sighting in found.items()
        }


def _imbalance(sizes: dict[str, int]) -> dict[str, Any]:
    largest, smallest = max(sizes.values(), default=1), min(sizes.values(), default=1)
    rare = sorted((rows, label) for label, rows in sizes.items() if rows < RARE_BELOW * largest)
    return {"ratio": largest / smallest, "rare_classes": {label: rows for rows, label in rare}}


def _training_error(source: Source, sizes: dict[str, int]) -> str | None:
    try:
        check_labels(source, sizes)
    except InputError as error:
        return str(error)
    return None
