"""Finding empty, duplicate and conflicting rows."""

from collections.abc import Iterator

from mrjob.step import MRStep

from mrclassify.jobs.base import BlockJob, Groups, Pair
from mrclassify.mappers.auditing import count_rows
from mrclassify.reducers.auditing import find_flaws
from mrclassify.rows import Rows


class AuditJob(BlockJob):
    """Reads rows. Writes ``labels -> LabelCounts`` and each shard's ``flaw -> Finding``.

    With the context's ``keep_shards`` it also writes ``shard -> RowCounts``, to compare two inputs.
    """

    TITLE = "Auditing"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.count_rows, reducer=self.find_flaws)]

    def count_rows(self, batches: Iterator[Rows]) -> Iterator[Pair]:
        return count_rows(batches, self.context.get("shards", 256))

    def find_flaws(self, groups: Groups) -> Iterator[Pair]:
        return find_flaws(groups, self.context.get("keep_shards", False))


if __name__ == "__main__":
    AuditJob.run()
