"""Tokenizing: labelled text to blocks of term counts."""

from collections.abc import Iterator
from typing import Any

from mrjob.step import MRStep

from mrclassify.jobs.base import Pair
from mrclassify.jobs.text import TextJob


class TokenizeJob(TextJob):
    """Reads rows; writes ``block -> TokenBlock``."""

    TITLE = "Tokenizing"

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.tokenize)]

    def tokenize(self, values: Iterator[Any]) -> Iterator[Pair]:
        return (("block", block) for block in self.blocks(values))


if __name__ == "__main__":
    TokenizeJob.run()
