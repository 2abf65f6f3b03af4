"""Models saved in each released format must open and predict as they did. Add files here; never remake them.

Each was trained on model-written or generated rows, and NAME.tsv holds what it predicted when it was saved.
"""

from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("model", sorted(HERE.glob("format-*/*.mrc")), ids=lambda path: path.stem)
def test_a_saved_model_predicts_as_it_did(cli, model):
    rows = HERE / ("numbers.csv" if model.stem.startswith("grid") else "texts.txt")
    predicted = cli.table("predict", rows, "--model", model)
    saved = [line.split("\t") for line in model.with_suffix(".tsv").read_text("utf-8").splitlines()[1:]]
    assert [row["label"] for row in predicted] == [label for _, label, _ in saved]
    assert [float(row["probability"]) for row in predicted] == pytest.approx(
        [float(p) for *_, p in saved], rel=1e-4
    )
    assert cli("explain", rows, "--model", model) and cli("inspect", model)


def test_a_saved_count_model_can_still_be_updated(cli):
    Path("more.tsv").write_text("weather\tsnow and rain\n")
    cli("update", "more.tsv", "--model", HERE / "format-1" / "nb.mrc", "--output", "m")
    assert cli.json("inspect", "m")["classes"] == {"finance": 2, "sports": 2, "weather": 1}
