import json
import os
import socket
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def no_personal_configuration(monkeypatch):
    monkeypatch.setenv("MRJOB_CONF", os.devnull)


@pytest.fixture
def hdfs(cli, tmp_path, monkeypatch):
    """The URI of the folder `hdfs`, behind a stand-in for `hadoop fs`. tests/cluster has the real one."""
    client = [sys.executable, "-S", str(Path(__file__).with_name("hadoop_fs.py"))]
    Path("hadoop.conf").write_text(json.dumps({"runners": {"hadoop": {"hadoop_bin": client}}}))
    monkeypatch.setenv("MRJOB_CONF", str(tmp_path / "hadoop.conf"))
    monkeypatch.setenv("FS_CALLS", str(tmp_path / "calls"))
    Path("hdfs").mkdir()
    return f"hdfs://{tmp_path}/hdfs"


@pytest.fixture
def bucket(monkeypatch):
    """s3://data on moto, in this process, with no way out to a real account."""
    import boto3
    from moto import mock_aws

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    with mock_aws():
        yield _Bucket(boto3.resource("s3", "us-east-1").create_bucket(Bucket="data"))


class _Bucket:
    def __init__(self, bucket):
        self._bucket = bucket

    def put(self, key, content):
        self._bucket.put_object(Key=key, Body=content)
        return f"s3://data/{key}"

    def files(self, prefix=""):
        return {item.key: item.get()["Body"].read() for item in self._bucket.objects.filter(Prefix=prefix)}

    def lines(self, prefix):
        return sorted(b"".join(self.files(f"{prefix}/part-").values()).decode().split("\n")[:-1])
