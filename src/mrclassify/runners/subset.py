"""Running jobs on a part of their input."""

from collections.abc import Mapping
from typing import Any

from mrclassify.inputs.source import Source
from mrclassify.jobs.base import BlockJob
from mrclassify.runners.base import Dataset, Runner
from mrclassify.settings.training import Settings
from mrclassify.stats.subsets import Subset


class SubsetRunner(Runner):
    """Tasks cut their input to the subset as they read it, so no copy of the part is ever stored.

    It never prefers fewer jobs: text is cut only once the tokenize job has read it.
    """

    def __init__(self, runner: Runner, subset: Subset) -> None:
        self._runner, self._subset, self.workers = runner, subset, runner.workers

    def run(
        self,
        job_class: type[BlockJob],
        data: Source | Dataset,
        settings: Settings,
        context: Mapping[str, Any] | None = None,
        **side_inputs: Any,
    ) -> Dataset:
        return self._runner.run(
            job_class, data, settings, {**(context or {}), "subset": self._subset}, **side_inputs
        )
