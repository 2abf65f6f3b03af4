"""What a pipeline needs of the place where its jobs run."""

import abc
import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol, Self

from mrclassify.inputs.source import Source
from mrclassify.jobs.base import BlockJob
from mrclassify.settings.training import Settings

# Given a job's title and its input's size in bytes, gives a function to call with the bytes done.
Progress = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], object]]]


def no_progress(title: str, size: int) -> contextlib.AbstractContextManager[Callable[[int], object]]:
    return contextlib.nullcontext(lambda done: None)


class Dataset(Protocol):
    """A job's output, left where the job wrote it."""

    size: int

    def pairs(self) -> Iterator[tuple[str, Any]]:
        """Bring the records to the driver, in no particular order."""
        ...


class Runner(abc.ABC):
    """Use as a context manager: leaving it stops what still runs and removes scratch data."""

    workers = 1  # threads for work in the driver

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:  # noqa: B027
        pass

    @abc.abstractmethod
    def run(
        self,
        job_class: type[BlockJob],
        data: Source | Dataset,
        settings: Settings,
        context: Mapping[str, Any] | None = None,
        **side_inputs: Any,
    ) -> Dataset:
        """Run a job. ``context`` adds to the job's; a side input is a model, a list of records, or None."""

    def collect(self, job_class: type[BlockJob], *arguments: Any, **keywords: Any) -> list[Any]:
        """Run a job whose output is small, and return its records."""
        return [value for _, value in self.run(job_class, *arguments, **keywords).pairs()]

    def prefers_fewer_jobs(self, source: Source) -> bool:
        """Whether each job should tokenize this input itself, since that costs less than starting another."""
        return False

    def writing_to(self, folder: str) -> "Runner | None":
        """This runner, leaving a job's parts and ``_SUCCESS`` in a new folder; None if out of its reach."""
        return None
