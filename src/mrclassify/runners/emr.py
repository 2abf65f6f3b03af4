"""Amazon EMR: one cluster for all of a run's jobs, our own or a given one."""

import logging
from typing import Any

from mrjob.conf import ClearedValue
from mrjob.emr import EMRJobRunner
from mrjob.step import StepFailedException

from mrclassify.errors import InputError
from mrclassify.runners.mapreduce import Launch
from mrclassify.runners.s3 import aws_errors
from mrclassify.runners.streaming import StreamingRunner, StreamingSteps

log = logging.getLogger(__name__)


class _Engine(StreamingSteps, EMRJobRunner):
    pass


class EmrRunner(StreamingRunner):
    NAME = "emr"

    def scratch_root(self) -> str:
        root = self.config.get("cloud_tmp_dir") or ""
        if not root.startswith("s3://"):
            raise InputError("-r emr needs `cloud_tmp_dir: s3://BUCKET/FOLDER/` in a --conf-path file.")
        self.storage.list(f"{root.rstrip('/')}/absent")  # refuses a missing bucket, which mrjob would create
        if self.config.get("pool_clusters"):
            raise InputError("pool_clusters is not supported. Drop it, or give a cluster_id.")
        return root

    def reaches(self, path: str) -> bool:
        return path.startswith("s3://")

    def hadoop_on_nodes(self) -> list[str]:
        return ["hadoop"]

    @aws_errors()
    def launch(self, job: Launch) -> None:
        keywords = self.streaming_keywords(job) | {
            "cluster_id": self.config.get("cluster_id"),
            "cloud_tmp_dir": self.scratch,
            "cloud_log_dir": self.config.get("cloud_log_dir") or f"{self.scratch_root().rstrip('/')}/logs/",
            "label": "mrclassify",
        }
        if self.options.bundle:  # the nodes need no packages, and may have no index to get them from
            others = [command for command in self.config["bootstrap"] if "/opt/mrclassify" not in command]
            keywords["bootstrap"] = ClearedValue(others)
        engine = _Engine(**keywords)
        add_tags = engine._add_tags

        def adopt_and_tag(tags: dict[str, str], cluster_id: str) -> None:
            """mrjob's first call after creating the cluster, and before it has noted the id."""
            self.config["cluster_id"] = cluster_id
            self.on_exit.callback(_terminate, engine.make_emr_client(), cluster_id)
            log.info("Started the EMR cluster %s.", cluster_id)
            add_tags(tags, cluster_id)

        engine._add_tags = adopt_and_tag
        try:
            engine.run()
        except StepFailedException as error:
            raise self.failure(job, error.step_num or 0, _reason(engine)) from None
        except BaseException:
            if engine._step_ids and not engine._created_cluster:
                engine.make_emr_client().cancel_steps(
                    ClusterId=engine._cluster_id, StepIds=engine._step_ids[-1:]
                )
            raise
        finally:
            engine._kill_ssh_tunnel()


def _reason(engine: Any) -> str:
    """EMR's own words, for a failure that no task reported, such as that of the bootstrap."""
    cluster = engine._describe_cluster()
    step = engine.make_emr_client().describe_step(ClusterId=cluster["Id"], StepId=engine._step_ids[-1])[
        "Step"
    ]
    details = step["Status"].get("FailureDetails", {})
    cause = details.get("Message") or cluster["Status"].get("StateChangeReason", {}).get("Message")
    logs = details.get("LogFile") or cluster.get("LogUri")
    return " ".join(
        f"{step['Id']} on {cluster['Id']} is {step['Status']['State']}: {cause}; see {logs}".split()
    )


def _terminate(client: Any, cluster_id: str) -> None:
    try:
        with aws_errors():
            client.terminate_job_flows(JobFlowIds=[cluster_id])
        log.info("Terminating the EMR cluster %s.", cluster_id)
    except OSError as error:
        log.warning(
            "The EMR cluster %s is still running, until it has been idle a while: %s", cluster_id, error
        )
