"""The default runner: one task a core, as threads of this process.

Tasks spend their time in kernels that release the GIL. As threads they share the loaded kernels,
the dictionary and the side inputs, pass records without encoding them, and cannot outlive the run.
"""

import functools
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from mrclassify.allocator import release_free_memory
from mrclassify.errors import InputError, JobError
from mrclassify.jobs.base import BlockJob, Pair
from mrclassify.parallel import available_cores
from mrclassify.records import size_of
from mrclassify.runners.base import Progress, Runner, no_progress
from mrclassify.settings.training import Settings
from mrclassify.spool import MEMORY_BYTES, Spool


class ThreadRunner(Runner):
    def __init__(self, workers: int | None = None, progress: Progress = no_progress) -> None:
        self.workers = workers or available_cores()
        self._progress = progress

    def run(
        self,
        job_class: type[BlockJob],
        data: Any,
        settings: Settings,
        context: Mapping[str, Any] | None = None,
        **side_inputs: Any,
    ) -> Spool:
        side = {**side_inputs, "context": [{"settings": settings, **(context or {})}]}
        job = job_class.in_process(side, self.workers)
        with self._progress(job.TITLE, data.size) as advance:
            # Combiners are left out: they are optional, and there is no network to spare.
            for number, step in enumerate(job.steps()):
                name = f"{job.TITLE}, step {number + 1}"
                if step.has_explicit_mapper:
                    task = functools.partial(_map, job, number, advance if number == 0 else lambda done: None)
                    data = _Phase(data.batches()).run(task, self.workers, f"{name} (map)")
                if step.has_explicit_reducer:
                    if data.size > MEMORY_BYTES // 2:
                        release_free_memory()
                    task = functools.partial(_reduce, job, number, data)
                    data = _Phase(iter(data.keys())).run(task, self.workers, f"{name} (reduce)")
        return data


def _map(
    job: BlockJob, step: int, advance: Callable[[int], object], loaders: Iterator[Any]
) -> Iterator[Pair]:
    def pairs() -> Iterator[Pair]:
        for load in loaders:
            value = load()
            yield "", value
            advance(size_of(value))

    return job.map_pairs(pairs(), step)


def _reduce(job: BlockJob, step: int, shuffled: Spool, keys: Iterator[str]) -> Iterator[Pair]:
    return job.reduce_pairs(((key, value) for key in keys for value in shuffled.values(key)), step)


class _StoppedError(Exception):
    pass


class _Phase:
    """Tasks that each take the next item of one shared input, until it ends or one of them fails."""

    def __init__(self, items: Iterator[Any]) -> None:
        self._items = items
        self._taken = 0
        self._lock = threading.Lock()
        self._stopped = False
        self._failures: dict[int, Exception] = {}
        self._output = Spool()

    def run(self, task: Callable[[Iterator[Any]], Iterator[Pair]], workers: int, name: str) -> Spool:
        # Daemons, so that Ctrl-C need not wait for a kernel to return.
        threads = [threading.Thread(target=self._work, args=(task,), daemon=True) for _ in range(workers)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            self._stopped = True
        if not self._failures:
            return self._output
        error = self._failures[min(self._failures)]  # the earliest in the input, whichever thread was faster
        if isinstance(error, InputError):
            raise error
        raise JobError(f"{name} failed: {type(error).__name__}: {error}") from error

    def _work(self, task: Callable[[Iterator[Any]], Iterator[Pair]]) -> None:
        position = -1

        def items() -> Iterator[Any]:
            nonlocal position
            while True:
                with self._lock:
                    if self._stopped:
                        raise _StoppedError
                    position, self._taken = self._taken, self._taken + 1
                    item = next(self._items, None)
                if item is None:
                    return
                yield item

        try:
            for key, value in task(items()):
                self._output.add(key, value)
        except _StoppedError:
            pass
        except Exception as error:
            self._failures[position] = error
            self._stopped = True
