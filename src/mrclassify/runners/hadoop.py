"""Hadoop Streaming on YARN."""

import collections
import logging
import re

from mrjob.hadoop import HadoopJobRunner, fully_qualify_hdfs_path

from mrclassify.errors import InputError
from mrclassify.inputs.source import Source
from mrclassify.runners.configuration import hadoop_command
from mrclassify.runners.mapreduce import Launch
from mrclassify.runners.paths import as_uri
from mrclassify.runners.processes import ONE_TEXT, running, stop
from mrclassify.runners.streaming import REDUCE_MB, StreamingRunner, StreamingSteps, container_mb

log = logging.getLogger(__name__)

_JOB = re.compile(r"\bjob_\w+_\d+")
_STAGING = re.compile(r"(?<= )/\S+/\.staging/job_\w+")
_PROGRESS = re.compile(r" map (\d+)% reduce (\d+)%")
_SMALL_BYTES = 128 << 20


class _Engine(StreamingSteps, HadoopJobRunner):
    """Builds the commands, and spares the JVM that mrjob would start for each file and question."""

    def _dest_in_wd_mirror(self, path: str, name: str) -> str:
        return as_uri(path)  # `hadoop jar` uploads it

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

    def prefers_fewer_jobs(self, source: Source) -> bool:
        return source.size <= _SMALL_BYTES and len(source.uris) <= 1

    def launch(self, job: Launch) -> None:
        keywords = self.streaming_keywords(job)
        engine = _Engine(**keywords)
        plain = quick = engine.commands()
        if job.input_bytes <= _SMALL_BYTES:
            # Hadoop can run a job of one map and one reducer inside its application master: two JVMs fewer.
            in_master = {
                "mapreduce.job.ubertask.enable": "true",
                "mapreduce.job.ubertask.maxmaps": 1,
                "yarn.app.mapreduce.am.resource.mb": container_mb(job, REDUCE_MB + 512),
            }
            quick = _Engine(**keywords | {"jobconf": in_master | keywords["jobconf"]}).commands()
        for step in range(len(plain)):
            client = self._submit(job, step, quick[step])
            if client.task_failed_in_master():  # where Hadoop makes no second attempt
                self.store.remove(engine._step_output_uri(step))
                client = self._submit(job, step, plain[step])
            if not client.succeeded:
                raise self.failure(job, step, "".join(client.lines))

    def _submit(self, job: Launch, step: int, command: list[str]) -> "_Client":
        client = _Client(job, step)
        with running(command, **ONE_TEXT) as process:
            assert process.stdout is not None
            try:
                for line in process.stdout:
                    client.read(line)
                    if client.bad_input:  # which further attempts would only read again
                        break
                else:
                    client.succeeded = process.wait() == 0
            finally:
                stop(process)
                for line in process.stdout:  # it may have submitted the job in its last moments
                    client.read(line)
                if client.job_id and not (client.succeeded or client.failed):
                    self._kill(client)
        return client

    def _kill(self, client: "_Client") -> None:
        log.info("Stopping %s.", client.job_id)
        command = [*hadoop_command(self.options), "job", "-kill", client.job_id]
        with running(command, **ONE_TEXT) as process:
            said, _ = process.communicate()
            if process.returncode and client.submitted and "has already" not in said:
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
        self.submitted = self.in_master = self.bad_input = self.failed = self.succeeded = False

    def task_failed_in_master(self) -> bool:
        killed = any("with state KILLED" in line for line in self.lines)  # by someone who meant it
        return self.in_master and not (self.succeeded or self.bad_input or killed)

    def read(self, line: str) -> None:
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
        self.failed |= "failed with state" in line
        self.in_master |= "running in uber mode : true" in line
        self.bad_input |= line.endswith("subprocess failed with code 2\n")
