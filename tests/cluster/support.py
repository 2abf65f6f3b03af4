"""The test cluster as its clients see it."""

import json
import os
import re
import secrets
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLUSTER = Path(os.environ.get("HADOOP_TEST_DIR") or ROOT / "build/hadoop").resolve()


class Hadoop:
    def __init__(self, local):
        assert (CLUSTER / "pid").exists(), "run `make hadoop-up` first"
        self.home, self._local = f"hdfs:///tests/{secrets.token_hex(4)}", local
        self._earlier = set(self._applications())
        self.fs("-mkdir", "-p", self.home)

    def flags(self, runner="hadoop", **options):
        """For a command to use this cluster, with these mrjob options."""
        options |= {f"{runner}_tmp_dir": f"{self.home}/tmp"}
        path = self._local / f"{runner}.conf"
        path.write_text(json.dumps({"include": str(CLUSTER / "mrjob.conf"), "runners": {runner: options}}))
        return ["-r", runner, "--conf-path", str(path)]

    def spark_flags(self):
        """Spark on YARN, started inside the cluster's network."""
        import pyspark

        home = Path(pyspark.__file__).parent
        submit = [str(CLUSTER / "bin/inside"), "env", f"HADOOP_CONF_DIR={CLUSTER}/conf", f"SPARK_HOME={home}"]
        properties = {
            "spark.yarn.jars": f"local:{home}/jars/*",
            "spark.executor.instances": 1,
            "spark.executor.cores": 2,
            "spark.ui.enabled": False,
        }
        submit.append(str(home / "bin/spark-submit"))
        return self.flags("spark", spark_master="yarn", spark_submit_bin=submit, jobconf=properties)

    def client(self, program, *arguments):
        return subprocess.check_output([CLUSTER / "bin" / program, *map(str, arguments)]).decode()

    def fs(self, *arguments):
        return self.client("hadoop", "fs", *arguments)

    def put(self, path):
        self.fs("-put", path, self.home)
        return f"{self.home}/{path}"

    def names(self):
        return sorted(re.findall(rf"^-.* {self.home}/(.*)", self.fs("-ls", "-R", self.home), re.MULTILINE))

    def lines(self, folder):
        return sorted(self.fs("-cat", f"{self.home}/{folder}/part-*").split("\n")[:-1])

    def applications(self):
        """Those started since this test began."""
        return sorted(set(self._applications()) - self._earlier)

    def logs(self, name, application=None):
        folders = [
            CLUSTER / "logs/userlogs" / each
            for each in ([application] if application else self.applications())
        ]
        return "".join(
            path.read_text(errors="replace") for folder in folders for path in folder.glob(f"*/{name}")
        )

    def tasks(self, application):
        """How many maps and reducers it had."""
        tasks = set(re.findall(r"task_\d+_\d+_([mr]_\d+)", self.logs("syslog", application)))
        return tuple(sum(task.startswith(kind) for task in tasks) for kind in "mr")

    def _applications(self):
        return os.listdir(CLUSTER / "logs/userlogs")


def python_that(script):
    """A python_bin that first runs some shell, in which `python` is this interpreter."""
    path = Path("python").absolute()
    path.write_text(
        f'#!/bin/sh\npython() {{ {sys.executable} "$@"; }}\n{script}\nexec {sys.executable} "$@"\n'
    )
    path.chmod(0o755)
    return [str(path)]
