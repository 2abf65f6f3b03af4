"""The same jobs on Spark, through mrjob's harness."""

import collections
import logging
import os
from pathlib import Path
from typing import Any

import mrjob.spark
from mrjob.hadoop import fully_qualify_hdfs_path
from mrjob.spark.runner import SparkMRJobRunner

from mrclassify.errors import InputError
from mrclassify.runners.mapreduce import Launch, MrjobRunner
from mrclassify.runners.paths import as_uri, is_uri, literal
from mrclassify.runners.processes import ONE_TEXT, failure, running

log = logging.getLogger(__name__)

_LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}


class _Engine(SparkMRJobRunner):
    """Builds one command for all of a job's steps. ``spark-submit`` uploads the files itself."""

    # Not imported: a cluster's own pyspark is seen only by ``spark-submit``.
    harness = Path(mrjob.spark.__file__).with_name("harness.py")

    def _dest_in_wd_mirror(self, path: str, name: str) -> str:
        return as_uri(path)

    def _spark_harness_path(self) -> str:
        return str(self.harness)

    def command(self) -> tuple[list[str], dict[str, str]]:
        self._create_dir_archives()
        self._create_setup_wrapper_scripts()
        command = self._args_for_spark_step(0, self._num_steps() - 1)
        counters = command.index("--counter-output-dir")  # nothing reads them, and they cost a Spark job
        return command[:counters] + command[counters + 2 :], self._spark_cmdenv(0)


class SparkRunner(MrjobRunner):
    NAME = "spark"

    @property
    def _master(self) -> str:
        cores = f"local[{self.options.workers or '*'}]"
        return self.properties.get("spark.master") or self.config.get("spark_master") or cores

    def scratch_root(self) -> str | None:
        if self.config.get("spark_deploy_mode") == "cluster":
            raise InputError(
                "spark_deploy_mode must be client, so that the run sees its errors and can stop it."
            )
        if root := self.config.get("spark_tmp_dir"):
            return root if is_uri(root) else os.path.abspath(root)
        return None if self._master.startswith("local") else fully_qualify_hdfs_path("tmp/mrjob")

    def launch(self, job: Launch) -> None:
        engine = _Engine(**self._keywords(job))
        if job.reads_users_files:
            engine.harness = Path(__file__).with_name("spark_harness.py")
        command, environment = engine.command()
        environment = os.environ | environment | {"PYTHONIOENCODING": "utf-8"}
        if self._master.startswith("local"):
            environment["SPARK_LOCAL_IP"] = "127.0.0.1"
        output: collections.deque[str] = collections.deque(maxlen=2000)
        # Stopping a client ends its application, on YARN too.
        with running(command, env=environment, **ONE_TEXT) as process:
            assert process.stdout is not None
            for line in process.stdout:
                log.debug("%s", line.rstrip())
                output.append(line)
            if process.wait():
                raise failure(job.title, "".join(output))

    def _keywords(self, job: Launch) -> dict[str, Any]:
        keywords = dict(job.keywords, spark_master=self._master)
        keywords["python_bin"] = self.config.get("python_bin") or keywords["python_bin"]
        defaults = {"spark.app.name": f"mrclassify: {job.title}", "mapreduce.job.reduces": job.reducers}
        if self._master.startswith("local"):
            defaults |= _LOOPBACK | {"spark.local.dir": self.local}
            keywords["cmdenv"] = {"MRCLASSIFY_NODE_CACHE": str(self.local)}
        if not self._master.startswith("local[") and (bundle := self.shared_bundle()):
            defaults["spark.archives"] = f"{bundle}#bundle"
            keywords["task_python_bin"] = ["./bundle/python"]
        keywords["jobconf"] = defaults | self.config["jobconf"] | self.properties
        # mrjob would percent-encode a local path, which Hadoop does not decode.
        keywords["input_paths"] = [
            path if is_uri(path) else f"file://{literal(path)}" for path in keywords["input_paths"]
        ]
        if not is_uri(keywords["output_dir"]):
            keywords["output_dir"] = f"file://{keywords['output_dir']}"
        return keywords
