"""These tests need the cluster that `make hadoop-up` starts, and pyspark."""

import pytest
from cluster.support import Hadoop
from runners.conftest import hdfs, no_personal_configuration  # noqa: F401


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests on YARN take turns, since they count its applications. The others run beside them."""
    for item in items:
        on_yarn = "hadoop" in item.fixturenames or item.name.endswith("[hadoop]")
        item.add_marker(pytest.mark.xdist_group("yarn" if on_yarn else "alone"))


@pytest.fixture
def hadoop(cli, tmp_path):
    """A folder of this test's own on HDFS, which also holds its scratch data."""
    return Hadoop(tmp_path)
