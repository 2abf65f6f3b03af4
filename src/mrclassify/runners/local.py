"""mrjob's two runners that imitate Hadoop on this machine."""

import functools
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mrjob.inline import InlineMRJobRunner

from mrclassify.parallel import available_cores
from mrclassify.runners.mapreduce import Launch, MrjobRunner
from mrclassify.runners.processes import failure, running, stop
from mrclassify.runners.store import SUCCESS


class InlineRunner(MrjobRunner):
    """Tasks run one after another in this process."""

    NAME = "inline"

    def launch(self, job: Launch) -> None:
        # Unlike Hadoop, these runners would read a folder's _SUCCESS and _packed.json too.
        parts = [
            str(part)
            for folder in job.keywords["input_paths"]
            for part in sorted(Path(folder).glob("part-*"))
        ]
        self.engine(job.title, job.keywords | {"input_paths": parts}).run()
        Path(job.keywords["output_dir"], SUCCESS).touch()

    def engine(self, title: str, keywords: dict[str, Any]) -> Any:
        return InlineMRJobRunner(**keywords | {"num_cores": self.workers})


class LocalRunner(InlineRunner):
    """Each task is a process that runs the shipped code, as on a cluster."""

    NAME = "local"

    def engine(self, title: str, keywords: dict[str, Any]) -> Any:
        from mrjob.local import LocalMRJobRunner  # which imports pyspark, if that is installed

        workers = self.options.workers or self.config.get("num_cores") or available_cores()
        keywords |= {"num_cores": workers, "cmdenv": {"MRCLASSIFY_NODE_CACHE": str(self.local)}}
        if bundle := self.options.bundle:
            keywords |= {"upload_archives": [f"{bundle}#bundle"], "task_python_bin": ["bundle/python"]}
        engine = LocalMRJobRunner(**keywords)
        # mrjob's own pool forks, and leaves its tasks running when it is stopped.
        tasks = _Tasks(workers)
        engine._run_multiple = tasks.run_all
        engine._invoke_task_func = lambda role, step, number: functools.partial(
            tasks.run_one, f"{title}, step {step + 1}", engine._substep_args(step, role)
        )
        return engine


class _Tasks:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._processes: list[subprocess.Popen[bytes]] = []
        self._stopped = False

    def run_all(self, tasks: Iterable[Callable[[], None]]) -> None:
        with ThreadPoolExecutor(self._workers) as pool:
            try:
                list(pool.map(lambda task: self._stopped or task(), tasks))
            except BaseException:
                self._stopped = True
                for process in self._processes:
                    stop(process)
                raise

    def run_one(
        self,
        step: str,
        command: list[str],
        stdin: Any,
        stdout: Any,
        stderr: Any,
        cwd: str,
        env: dict[str, str],
    ) -> None:
        with running(command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=cwd, env=env) as process:
            self._processes.append(process)
            if not self._stopped and process.wait():
                output = Path(stderr.name).read_text("utf-8", "replace")
                raise failure(step, f"a task ended with status {process.returncode}\n{output}")
