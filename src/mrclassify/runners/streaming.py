"""What Hadoop Streaming needs, whether we submit the job or EMR does."""

import contextlib
import shlex
from typing import Any

from mrclassify.runners.mapreduce import Launch, MrjobRunner
from mrclassify.runners.processes import failure

# A container's memory beside the side inputs: the JVM, Python with numba, and a mapper's aggregate
# or a reducer's shard.
MAP_MB, REDUCE_MB = 1536, 2560
_SIDE_INPUT_COPIES = 4  # the file, its records, and the tables built from them


def container_mb(job: Launch, base_mb: int) -> int:
    return base_mb + (_SIDE_INPUT_COPIES * job.side_bytes >> 20)


class StreamingSteps:
    """Mixed into mrjob's runners."""

    def get_hadoop_version(self) -> str:
        return "3.0.0"  # decides only the spelling of properties, which is the same from 2.0 on

    def _jobconf_for_step(self: Any, step: int) -> dict[str, Any]:
        """A number of reducers would otherwise give a map-only step some, too."""
        jobconf = super()._jobconf_for_step(step)  # type: ignore[misc]
        if "reducer" not in self._get_step(step):
            jobconf.pop("mapreduce.job.reduces", None)
        return jobconf


class StreamingRunner(MrjobRunner):
    def task_context(self, name: str) -> dict[str, Any]:
        # Few clusters let a client read task logs at once, so a failing task leaves its error in a file.
        fs, folder = shlex.join([*self.hadoop_on_nodes(), "fs"]), shlex.quote(self._errors(name))
        report = f"{fs} -mkdir -p {folder} && {fs} -put - {folder}/part-$mapreduce_task_attempt_id"
        return super().task_context(name) | {"report_command": ["/bin/sh", "-c", report]}

    def streaming_keywords(self, job: Launch) -> dict[str, Any]:
        sized = {
            "mapreduce.job.name": f"mrclassify: {job.title}",
            "mapreduce.job.reduces": job.reducers,
            "mapreduce.map.memory.mb": container_mb(job, MAP_MB),
            "mapreduce.reduce.memory.mb": container_mb(job, REDUCE_MB),
        }
        keywords = job.keywords | {"jobconf": sized | self.config["jobconf"] | self.properties}
        if bundle := self.shared_bundle():
            keywords["upload_archives"] = [f"{bundle}#bundle"]
            keywords["python_bin"] = keywords["task_python_bin"] = ["bundle/python"]
        return keywords

    def failure(self, job: Launch, step: int, output: str) -> Exception:
        reports = b""
        with contextlib.suppress(OSError):
            reports = b"".join(self.store.lines(self._errors(job.name)))
        return failure(f"{job.title}, step {step + 1}", reports.decode(errors="replace") or output)

    def _errors(self, name: str) -> str:
        return f"{self.scratch}/{name}-errors"
