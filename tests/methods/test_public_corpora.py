"""Floors on accuracy with no flags. They need the public corpora, and skip without them."""

import pytest
from support import SHARED, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize(
    ("name", "nbsvm", "inbcs", "calibration_error"),
    [
        ("r8", 0.974, 0.932, 0.04),
        ("20newsgroups", 0.871, 0.826, 0.04),
        ("sogou", 0.927, 0.869, 0.02),
        ("fudan", 0.937, 0.830, 0.04),
        ("thucnews-titles", 0.870, 0.805, 0.04),
    ],
)
def test_accuracy(cli, name, nbsvm, inbcs, calibration_error):
    command = (
        "train",
        SHARED / name / "train.tsv.gz",
        "--test",
        SHARED / name / "test.tsv.gz",
        "--model",
        "m",
    )
    default = cli.json(*command)
    assert default["accuracy"] >= nbsvm
    assert default["calibration_error"] <= calibration_error
    assert cli.json(*command, "--method", "inbcs")["accuracy"] >= inbcs
    if name in ("20newsgroups", "sogou"):
        assert cli.json(*command, "--svm-shards", 4)["accuracy"] >= default["accuracy"] - 0.005
