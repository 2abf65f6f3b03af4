"""The requests that -r emr makes, on moto. moto runs nothing, so a shell pipe runs each step here."""

import itertools
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import corpus, write_tsv

from mrclassify.runners.bundle import TASK_PACKAGES
from mrclassify.runners.storage import Storage

TRAIN = ["train", "s3://data/train.tsv", "--method", "nb", "--model", "s3://data/m"]
ON_EMR = ["-r", "emr", "--conf-path", "emr.conf"]


class Emr:
    """Records the requests, and gives each step the outcome of ``self.execute``."""

    def __init__(self, bucket, monkeypatch):
        from botocore.client import BaseClient

        self.bucket, self.calls, self.execute = bucket, [], self.run_step
        call = BaseClient._make_api_call

        def recorded(client, operation, request):
            if client.meta.service_model.service_name != "s3":
                self.calls.append((operation, request))
            if operation == "CancelSteps":  # which moto lacks
                return {}
            response = call(client, operation, request)
            if operation == "DescribeStep":
                response["Step"]["Status"]["State"] = self.execute(response["Step"]["Config"]["Args"])
            return response

        monkeypatch.setattr(BaseClient, "_make_api_call", recorded)

    def requests(self, operation):
        return [request for name, request in self.calls if name == operation]

    def run_step(self, arguments):
        def values(flag):
            return [
                arguments[at + 1].removeprefix("s3://data/")
                for at, each in enumerate(arguments)
                if each == flag
            ]

        files = self.bucket.files()
        with tempfile.TemporaryDirectory() as folder:
            for shipped in values("-files")[0].split(","):
                key, name = shipped.removeprefix("s3://data/").split("#")
                Path(folder, name).write_bytes(files[key])
            Path(folder, "hadoop").write_text('#!/bin/sh\n[ $2 = -mkdir ] || { echo "$4"; cat; } >report\n')
            Path(folder, "hadoop").chmod(0o755)
            prefixes = tuple(f"{name}/" for name in values("-input"))
            lines = b"".join(
                files[key] for key in files if f"{key}/".startswith(prefixes) and "/_" not in key
            )
            pipe = " | LC_ALL=C sort | ".join(values("-mapper") + values("-reducer"))
            pipe = pipe.replace("/opt/mrclassify/bin/python", shlex.quote(sys.executable))
            environment = os.environ | {"PATH": f"{folder}:{os.defpath}"}
            done = subprocess.run(
                pipe, shell=True, cwd=folder, input=lines, capture_output=True, env=environment
            )
            if Path(folder, "report").exists():
                uri, _, report = Path(folder, "report").read_text("utf-8").partition("\n")
                self.bucket.put(uri.removeprefix("s3://data/"), report)
                return "FAILED"
        self.bucket.put(f"{values('-output')[0].rstrip('/')}/part-00000", done.stdout)
        return "COMPLETED"


@pytest.fixture
def emr(cli, bucket, monkeypatch):
    bucket.put("train.tsv", write_tsv(Path("train.tsv"), corpus(200)).read_bytes())
    configure()
    return Emr(bucket, monkeypatch)


def configure(more=""):
    options = f"region: us-east-1, cloud_tmp_dir: 's3://data/tmp/', check_cluster_every: 0, {more}"
    Path("emr.conf").write_text(f"runners: {{emr: {{{options}}}}}")


def interrupt(arguments):
    raise KeyboardInterrupt


def test_a_pipeline_runs_on_one_cluster_of_its_own(cli, emr, bucket):
    cli("train", "train.tsv", "--method", "nb", "--features", 20, "--model", "m")
    cli(*TRAIN, "--features", 20, *ON_EMR, "-D", "mapreduce.job.queuename=night shift")
    assert bucket.files() == {"train.tsv": Path("train.tsv").read_bytes(), "m": Path("m").read_bytes()}

    (cluster,) = emr.requests("RunJobFlow")
    assert tuple(map(int, cluster["ReleaseLabel"].removeprefix("emr-").split("."))) >= (7, 1)
    assert (cluster["ServiceRole"], cluster["JobFlowRole"]) == ("EMR_DefaultRole_V2", "EMR_EC2_DefaultRole")
    assert cluster["Tags"] == [{"Key": "for-use-with-amazon-emr-managed-policies", "Value": "true"}]
    assert (
        cluster["Instances"]["KeepJobFlowAliveWhenNoSteps"]
        and cluster["AutoTerminationPolicy"]["IdleTimeout"]
    )
    assert cluster["LogUri"] == "s3://data/tmp/logs/"
    assert not [name for name, _ in emr.calls if "Role" in name or "Profile" in name]

    added = emr.requests("AddJobFlowSteps")
    assert len(added) == 4
    assert emr.calls[-1] == ("TerminateJobFlows", {"JobFlowIds": list({each["JobFlowId"] for each in added})})
    first = added[0]["Steps"][0]["HadoopJarStep"]
    assert (first["Jar"], first["Args"][0]) == ("command-runner.jar", "hadoop-streaming")
    assert first["Args"][first["Args"].index("-input") + 1] == "s3://data/train.tsv"
    assert "mapreduce.job.queuename=night shift" in first["Args"]
    assert [each for each in first["Args"] if "job.reduces" in each] == ["mapreduce.job.reduces=0"]


def test_predictions_stay_on_s3_and_bad_input_is_one_message(cli, emr, bucket):
    cli("train", "train.tsv", "--model", "m")
    expected = cli("predict", "train.tsv", "--model", "m", "--id-column", 1).splitlines()[1:]
    bucket.put("new/part-0", Path("train.tsv").read_bytes())
    predict = [
        "predict",
        "s3://data/new",
        "--model",
        "m",
        "--id-column",
        1,
        "--output",
        "s3://data/out",
        *ON_EMR,
    ]
    cli(*predict)
    before = bucket.files("out")
    assert bucket.lines("out") == sorted(expected) and "out/_SUCCESS" in before
    bucket.put("new/part-1", b"id\tbroken \xff\n")
    assert "not valid UTF-8" in cli.refuses(*predict, "--overwrite")
    assert bucket.files("out") == before and not bucket.files("tmp") and not bucket.files("_")


def table(header, pairs, order=1):
    return "".join("\t".join(row[::order]) + "\n" for row in [*([header] if header else []), *pairs])


@pytest.mark.parametrize(
    ("later", "in_place"),
    [
        (table(("label", "text"), corpus(150, seed=1)), True),
        (table(None, corpus(150, seed=1)), True),
        (table(("label", "text"), []), True),
        (table(("label", "text"), corpus(150, seed=1), order=-1), False),
        (table(("category", "content"), corpus(150, seed=1)), False),
        (table(("category", "content"), []), False),
        (table(("label", "text"), corpus(150, seed=1)).replace("\t", ","), False),
    ],
    ids=["same", "no header", "no rows", "swapped", "renamed", "renamed with no rows", "commas"],
)
def test_files_are_read_in_place_only_if_they_are_laid_out_alike(cli, emr, bucket, later, in_place):
    for part, content in enumerate(
        [table(("label", "text"), []), table(("label", "text"), corpus(150)), later]
    ):
        bucket.put(f"table/part-{part}", content)
    cli("train", "train.tsv", "--method", "nb", "--model", "m")
    evaluate = ["evaluate", "s3://data/table", "--model", "m"]
    assert cli.json(*evaluate) == cli.json(*evaluate, *ON_EMR)
    assert ("part-2 is not laid out like s3://data/table/part-1" in cli.err) != in_place
    arguments = emr.requests("AddJobFlowSteps")[0]["Steps"][0]["HadoopJarStep"]["Args"]
    assert ("s3://data/table/part-2" in arguments) == in_place


def test_of_many_numbered_parts_one_in_each_folder_is_checked(cli, emr, bucket, monkeypatch):
    for day, part in itertools.product((1, 2), range(20)):
        content = table(("label", "text"), corpus(30, seed=part), order=1 if day == 1 else -1)
        bucket.put(f"table/day={day}/part-{part:05}", content)
    cli("train", "train.tsv", "--method", "nb", "--model", "m")
    opened, open_file = set(), Storage.open
    monkeypatch.setattr(Storage, "open", lambda self, uri: opened.add(uri) or open_file(self, uri))
    cli("evaluate", "s3://data/table/day=1", "--model", "m", *ON_EMR)
    assert {uri[-2:] for uri in opened if "/table/" in uri} == {"00", "19"}
    cli("evaluate", "s3://data/table", "--model", "m", *ON_EMR)
    assert "day=2/part-00019 is not laid out like" in cli.err


def test_packed_folders_whose_columns_differ_in_order_are_not_read_in_place(cli, emr):
    rows = [(f"c{row % 2}", str(row % 2 * 9 + row % 3), str(row % 5)) for row in range(60)]
    for name, order in (("a", 1), ("b", -1)):
        Path(f"{name}.tsv").write_text(table(("label", "x", "y"), rows, order))
        cli("pack", f"{name}.tsv", "--output", f"s3://data/packed/{name}")
    cli("train", "a.tsv", "--model", "m")
    assert cli.json("evaluate", "s3://data/packed", "--model", "m", *ON_EMR)["accuracy"] == 1


@pytest.mark.parametrize(("execute", "status"), [(interrupt, 130), (lambda arguments: "CANCELLED", 1)])
def test_our_cluster_ends_with_the_run(cli, emr, bucket, execute, status):
    emr.execute = execute
    cli(*TRAIN, *ON_EMR, status=status)
    assert len(emr.requests("TerminateJobFlows")) == 1
    assert list(bucket.files()) == ["train.tsv"]
    assert status != 1 or "Tokenizing, step 1 failed: s-" in cli.err


def test_a_given_cluster_is_left_running_with_our_step_cancelled(cli, emr, bucket):
    import boto3

    given = boto3.client("emr", "us-east-1").run_job_flow(
        Name="theirs",
        ReleaseLabel="emr-7.1.0",
        Applications=[{"Name": "Hadoop"}],
        Instances={"MasterInstanceType": "m5.xlarge", "SlaveInstanceType": "m5.xlarge", "InstanceCount": 2},
    )["JobFlowId"]
    configure(f"cluster_id: {given}")
    emr.calls, emr.execute = [], interrupt
    cli(*TRAIN, *ON_EMR, status=130)
    assert [request["ClusterId"] for request in emr.requests("CancelSteps")] == [given]
    assert not emr.requests("RunJobFlow") and not emr.requests("TerminateJobFlows")
    assert list(bucket.files()) == ["train.tsv"]


@pytest.mark.parametrize("bundled", [False, True])
def test_nodes_get_the_dependencies_from_the_bootstrap_or_a_bundle(cli, emr, bucket, bundled):
    seen = {}

    def look(arguments):
        seen.update(arguments=" ".join(arguments), files=bucket.files("tmp"))
        return "CANCELLED"

    emr.execute = look
    Path("deps.tar.gz").write_bytes(b"archive")
    cli(*TRAIN, *ON_EMR, *["--bundle", "deps.tar.gz"] * bundled, status=1)
    actions = emr.requests("RunJobFlow")[0]["BootstrapActions"]
    if bundled:
        assert not actions and b"archive" in seen["files"].values()
        assert "bundle.tar.gz#bundle" in seen["arguments"] and "-mapper bundle/python " in seen["arguments"]
        return
    script = seen["files"][actions[0]["ScriptBootstrapAction"]["Path"].removeprefix("s3://data/")].decode()
    assert "python3.11 -m venv /opt/mrclassify" in script
    assert [name for name in TASK_PACKAGES if f" {name}" not in script] == [
        "standard-distutils",
        "standard-pipes",
    ]


def test_a_missing_scratch_bucket_is_refused_and_not_created(cli, emr):
    Path("emr.conf").write_text(Path("emr.conf").read_text().replace("s3://data", "s3://typo"))
    assert "NoSuchBucket" in cli.refuses(*TRAIN, *ON_EMR)
    assert not emr.calls
