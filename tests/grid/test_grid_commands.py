import subprocess
import sys

import numpy as np
import pytest
from grid.tables import blobs, fitted, predicted, write_csv
from support import corpus, write_tsv

from mrclassify import wire
from mrclassify.models.file import load_model
from mrclassify.outputs.grid_plot import draw_rows
from mrclassify.stats.grid_counts import GridCounts


@pytest.fixture
def table(tmp_path):
    values, labels = blobs(400)
    write_csv(tmp_path / "train.csv", values, labels)
    return values, labels


def test_columns_are_matched_by_name(cli, table, tmp_path):
    values, labels = table
    cli("train", "train.csv", "--model", "m")
    write_csv(tmp_path / "turned.csv", values[:, ::-1], labels, ["a3", "a2", "a1"])
    found = [row["label"] for row in cli.table("predict", "turned.csv", "--model", "m")]
    assert found == predicted(fitted(values, labels), values).tolist()


@pytest.mark.parametrize("word", ["inf", "-Infinity", "oops"])
def test_a_stray_word_is_named_by_line_and_column(cli, table, tmp_path, word):
    with open(tmp_path / "train.csv", "a") as stream:
        stream.write(f"c0,1,{word},3\n")
    message = cli.refuses("train", "train.csv", "--model", "m")
    assert "402" in message and "a2" in message


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--ranges", "3:1"], "rising order"),
        (["--ranges", "0:inf"], "finite"),
        (["--edges", "a9=1,2"], "'a9', which is no attribute"),
        (["--edges", "1", "--edges", "2"], "twice"),
        (["--edges", "a1=1", "--ranges", "0:1"], "add --resolution"),
        (["--ranges", "0:1", "--intervals", "equal-frequency"], "does nothing"),
    ],
)
def test_wrong_intervals_are_refused(cli, table, flags, words):
    assert words in cli.refuses("train", "train.csv", "--model", "m", *flags)


def test_inspect_explain_and_update(cli, table):
    cli("train", "train.csv", "--model", "m", "--resolution", "2", "--ranges=-6:6")
    assert "intervals: a1 2, a2 2, a3 2" in cli("inspect", "m")
    assert "Gaussian at a1=" in cli("explain", "train.csv", "--model", "m")
    cli("update", "train.csv", "--model", "m")
    assert cli.json("inspect", "m")["training_rows"] == 800


def test_the_picture_is_drawn_from_the_classes_own_spread(table):
    values, labels = table
    model = fitted(values, labels, resolution=3)
    points, class_ids = draw_rows(model, model.plan.grids[0], model.counts.moments[0], [2, 0])
    for class_id, label in enumerate(model.classes):
        own = values[labels == label][:, [2, 0]]
        np.testing.assert_allclose(points[class_ids == class_id].mean(axis=0), own.mean(axis=0), atol=0.03)
        np.testing.assert_allclose(np.cov(points[class_ids == class_id].T), np.cov(own.T, ddof=0), atol=0.06)


def test_plot(cli, table, tmp_path):
    pytest.importorskip("matplotlib")
    write_csv(tmp_path / "odd.csv", table[0], np.char.add("_$\\x{$", table[1]), ["$\\a{$", "b", "c"])
    cli("train", "odd.csv", "--model", "m")
    cli("plot", "--model", "m", "--x", "1", "--y", "c", "--output", "p.png")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert "no attribute" in cli.refuses("plot", "--model", "m", "--x", "q", "--y", "c", "--output", "p.png")
    cli("train", write_tsv(tmp_path / "text.tsv", corpus(30)), "--model", "t", "--method", "nb")
    assert "classifies text" in cli.refuses(
        "plot", "--model", "t", "--x", "1", "--y", "2", "--output", "p.png"
    )


def test_the_jobs_run_alone(cli, table, tmp_path):
    def job(name, *flags):
        command = [sys.executable, "-m", f"mrclassify.jobs.grid_{name}_job", "train.csv", "--no-conf", *flags]
        (tmp_path / name).write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return wire.read_file(tmp_path / name)

    flags = ["--preset", "grid-gaussian", "--resolution", "1"]
    cli("train", "train.csv", "--model", "m", *flags)
    model = load_model("m")
    job("ranges")
    assert job("components", "--survey", "ranges", *flags)
    counts = GridCounts.assemble(
        job("statistics", "--survey", "ranges", "--centres", "components", *flags), model.plan
    )
    np.testing.assert_allclose(counts.moments[0].table, model.counts.moments[0].table, atol=1e-9)
    assert job("testing", "--model", "m", "--emit", "evaluation")[0].rows == 400
