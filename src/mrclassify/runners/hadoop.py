"""Hadoop Streaming on YARN."""

import collections
import logging
import re
import subprocess
from pathlib import Path
from typing import Any

from mrjob.hadoop import HadoopJobRunner, fully_qualify_hdfs_path

from mrclassify.errors import InputError
from mrclassify.runners.configuration import hadoop_command
from mrclassify.runners.mapreduce import Launch
from mrclassify.runners.processes import running, stop
from mrclassify.runners.store import is_uri
from mrclassify.runners.streaming import StreamingRunner

log = logging.getLogger(__name__)

_JOB = re.compile(r"\bjob_\w+_\d+")
_STAGING = re.compile(r"(?<= )/\S+/\.staging/job_\w+")
_PROGRESS = re.compile(r" map (\d+)% reduce (\d+)%")
_ENDED = re.compile(r"Job job_\w+ (completed successfully|failed with state)")
_BAD_INPUT = "subprocess failed with code 2\n"


class _Engine(HadoopJobRunner):
    """Builds the commands, and spares the JVM that mrjob would start for each file and question."""

    def get_hadoop_version(self) -> str:
        return "3.0.0"  # decides only the spelling of properties, which is the same from 2.0 on

    def _dest_in_wd_mirror(self, path: str, name: str) -> str:
        return path if is_uri(path) else Path(path).absolute().as_uri()  # `hadoop jar` uploads it

    def commands(self) -> list[list[str]]:
        if not self.get_hadoop_streaming_jar():
            raise InputError(
                "Hadoop's streaming jar was not found. Set HADOOP_HOME, or hadoop_streaming_jar."
            )
        self._create_dir_archives()
        self._create_setup_wrapper_scripts()
        return [self._args_for_step(step) for step in range(self._num_steps())]


class HadoopRunner(StreamingRunner):
    NAME = "hadoop"

    def scratch_root(self) -> str:
        return fully_qualify_hdfs_path(self.config["hadoop_tmp_dir"])

    def launch(self, job: Launch) -> None:
        for step, command in enumerate(_Engine(**self.streaming_keywords(job)).commands()):
            self._run_step(job, step, command)

    def _run_step(self, job: Launch, step: int, command: list[str]) -> None:
        client = _Client(job, step)
        streams: dict[str, Any] = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "errors": "replace",
        }
        with running(command, **streams) as process:
            assert process.stdout is not None
            try:
                # Another attempt would read the same bad input.
                if not any(client.read(line).endswith(_BAD_INPUT) for line in process.stdout):
                    process.wait()
            finally:
                stop(process)
                for line in process.stdout:  # it may have submitted the job in its last moments
                    client.read(line)
                if client.job_id and not client.ended:
                    self._kill(client)
        if process.returncode or not client.ended:
            raise self.failure(job, step, "".join(client.lines))

    def _kill(self, client: "_Client") -> None:
        log.info("Stopping %s.", client.job_id)
        command = [*hadoop_command(self.options), "job", "-kill", client.job_id]
        with running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            if process.wait() and client.submitted:
                log.warning(
                    "%s may still be running. Stop it with: mapred job -kill %s", *[client.job_id] * 2
                )
        if client.staging:
            self.storage.discard(f"hdfs://{client.staging}")


class _Client:
    """What ``hadoop jar`` has said so far."""

    def __init__(self, job: Launch, step: int) -> None:
        self._job, self._step = job, step
        self.lines: collections.deque[str] = collections.deque(maxlen=500)
        self.job_id = self.staging = ""
        self.submitted = self.ended = False

    def read(self, line: str) -> str:
        log.debug("%s", line.rstrip())
        self.lines.append(line)
        if not self.job_id and (found := _JOB.search(line)):
            self.job_id = found[0]
        if not self.staging and (found := _STAGING.search(line)):
            self.staging = found[0]
        if "Submitted application" in line:
            self.submitted = True
            log.info("%s: %s", self._job.title, line.split()[-1])
        if found := _PROGRESS.search(line):
            done = self._step + (int(found[1]) + int(found[2])) / 200
            self._job.report(done / len(self._job.keywords["steps"]))
        self.ended |= bool(_ENDED.search(line))
        return line
