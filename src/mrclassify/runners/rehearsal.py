"""Running each job first in the driver, on a few rows, so that its kernels are compiled before they ship."""

import itertools
import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from mrclassify.errors import InputError, JobError
from mrclassify.inputs.source import Source
from mrclassify.jobs.base import BlockJob
from mrclassify.runners.base import Dataset
from mrclassify.runners.folder import Folder
from mrclassify.runners.threads import ThreadRunner
from mrclassify.spool import Spool

log = logging.getLogger(__name__)

_ROWS = 100


class Rehearsal:
    def __init__(self) -> None:
        self._samples: dict[Any, Spool] = {}

    def run(
        self,
        job_class: type[BlockJob],
        data: Source | Dataset,
        context: Mapping[str, Any],
        side_inputs: Mapping[str, Any],
        output: str,
    ) -> None:
        key = data.path if isinstance(data, Folder) else data
        if key not in self._samples:
            self._samples[key] = _sample(data)
        try:
            # Two tasks' worth, so that there is something to merge.
            result = ThreadRunner(2).run(
                job_class, self._samples[key], context["settings"], context, **side_inputs
            )
            self._samples[output] = Spool(itertools.islice(result.pairs(), 2))
        except (InputError, JobError) as error:  # the sample may be too small; the real run decides
            log.debug("The rehearsal of %s failed: %s", job_class.TITLE, error)


def _sample(data: Source | Dataset) -> Spool:
    if not isinstance(data, Source):
        return Spool(itertools.islice(data.pairs(), 2))
    first = [load() for load in itertools.islice(data.batches(), 1)]
    data.batches()  # starts a new pass, so that what the sample skipped is not reported as the whole input's
    return Spool(
        ("rows", rows.take(np.arange(half, len(rows), 2)[:_ROWS])) for rows in first for half in (0, 1)
    )
