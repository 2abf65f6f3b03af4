"""Finding the rows that an audit chose as examples, of which it knows only the hashes."""

from collections.abc import Iterator

import numpy as np
from mrjob.step import MRStep

from mrclassify.jobs.base import BlockJob, Pair
from mrclassify.mappers.auditing import find_rows
from mrclassify.reducers.merging import merge_by_key
from mrclassify.rows import Rows
from mrclassify.stats.audit import Finding


class AuditExamplesJob(BlockJob):
    """Reads rows; writes ``hash -> Sighting`` and ``batches -> BatchSizes``."""

    TITLE = "Finding examples"
    SIDE_INPUTS = {"findings": "the output of audit_job"}

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.find_rows, reducer=merge_by_key)]

    def find_rows(self, batches: Iterator[Rows]) -> Iterator[Pair]:
        examples = [finding.examples for finding in self.side_records("findings", Finding)]
        return find_rows(batches, np.unique(np.concatenate(examples)))


if __name__ == "__main__":
    AuditExamplesJob.run()
