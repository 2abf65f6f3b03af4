import csv
import math
import re
import subprocess
from pathlib import Path
from urllib.error import URLError

import numpy as np
import pytest
from matplotlib import font_manager, image
from scipy import sparse
from sklearn import datasets, metrics
from sklearn.utils import Bunch

from experiments import baselines, corpora, grid_gaussian, inbcs, lab
from experiments.__main__ import EXPERIMENTS, main
from mrclassify.mappers.tokenizing import token_blocks
from mrclassify.rows import Labels, Rows
from mrclassify.settings.reading import ReadingOptions
from mrclassify.settings.running import RunOptions
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.strings import Strings

ROOT = Path(__file__).parents[1]
LABELS = ("体育", "$财经$", "=1+1")

# A glyph that no font has is drawn as a box, with only this warning.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Three classes that any method can tell apart, as one file of each kind."""
    folder, random = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    texts, numbers = [], ["label,x,y"]
    for row in range(450):
        label = row % 3
        words = [*random.integers(10 * label, 10 * label + 10, 6), *random.integers(30, 400, 6)]
        texts.append(f"{LABELS[label]}\t{' '.join(f'w{word}' for word in words)}")
        numbers.append(f"{LABELS[label]},{random.normal(8 * label):.3f},{random.normal():.3f}")
    for kind, lines in {"text.tsv": texts, "numbers.csv": numbers}.items():
        (folder / kind).write_text("\n".join(lines) + "\n", "utf-8")
    return {"text": str(folder / "text.tsv"), "numbers": str(folder / "numbers.csv")}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(lab, "TIMED_RUNS", 1)
    monkeypatch.setattr(grid_gaussian, "FOLDS", 2)
    monkeypatch.setattr(grid_gaussian, "ENLARGED_ROWS", 600)

    def run(name, *flags, status=0):
        assert main([name, "--results", str(tmp_path), "--shared", str(tmp_path / "no"), *flags]) == status
        if status == 0:
            with open(tmp_path / f"{name}.tsv", encoding="utf-8") as stream:
                return list(csv.DictReader(stream, delimiter="\t"))
        return None

    return run


def labelled(*pairs):
    return Rows(texts=Strings.of(text for _, text in pairs), labels=Labels.of(label for label, _ in pairs))


def test_weights_enter_both_the_estimates_and_the_decision():
    (block,) = token_blocks([labelled(("A", "x x y"), ("B", "y y y"))], inbcs.PLAIN)
    vocabulary = TermStatistics.of(block)
    weights = np.array([{"x": 2.5, "y": 1.0}[term] for term in vocabulary.terms.texts.tolist()])
    scores = baselines.weighted_bayes(vocabulary, weights, inbcs.PLAIN).scores(labelled(("A", "x y")))
    # A's sums are 5 and 1, B's 0 and 3.
    expected = [(6 / 8) ** 2.5 * (2 / 8) / 2, (1 / 5) ** 2.5 * (4 / 5) / 2]
    assert np.exp(scores.values[0]) == pytest.approx(expected, rel=1e-5)


def test_tree_weights_fall_with_depth():
    # The first word parts class 0 from the rest, the second 1 from 2, and the third tells nothing.
    presence = sparse.csr_array([[1, 0, 1], [1, 0, 1], [1, 1, 1], [1, 1, 1], [0, 0, 1], [0, 1, 1]])
    weights = baselines.tree_weights(presence, np.array([0, 0, 0, 0, 1, 2]))
    assert weights == pytest.approx([1 + 5, 1 + 5 / math.sqrt(2), 1])


def test_the_correlation_based_subset_leaves_out_copies_and_noise():
    # Words 0 and 2 each hold one of the class's two bits, a correlation of 2/3; together they merit
    # (4/3) / sqrt(2) = 0.94. Adding word 1, a copy of word 0, gives 2 / sqrt(5) = 0.89.
    classes = np.arange(8) // 2
    presence = np.column_stack([classes // 2, classes // 2, classes % 2, np.arange(8) % 2, np.ones(8)])
    assert baselines.correlations(sparse.csc_array(presence), classes) == pytest.approx([2 / 3] * 3 + [0] * 2)
    assert baselines.cfs_weights(sparse.csr_array(presence), classes).tolist() == [2, 1, 2, 1, 1]


def test_correlations_are_normalised_mutual_information():
    random = np.random.default_rng(0)
    presence, classes = random.random((60, 5)) < 0.3, random.integers(4, size=60)
    expected = [metrics.normalized_mutual_info_score(word, classes) for word in presence.T]
    assert baselines.correlations(sparse.csc_array(presence), classes) == pytest.approx(expected)


def test_speed_up_past_the_measured_workers_is_marked_as_projected():
    rows = [list(row.values()) for row in lab.speed_ups({1: 10.0, 2: 6.0}, [2, 8])]
    assert rows[:2] == [[1, 10, 1, "measured"], [2, 6, 10 / 6, "measured"]]
    assert rows[2:] == [[8, pytest.approx(2 + 8 / 8), pytest.approx(10 / 3), "projected"]]
    assert len(list(lab.speed_ups({1: 10.0}, [2, 8]))) == 1


def test_workers_are_bounded_on_a_cluster_too():
    limits = lab.worker_counts(RunOptions(runner="hadoop", workers=6, jobconf=("a=b",)))
    assert list(limits) == [1, 2, 4, 6]
    assert {"a=b", "mapreduce.job.running.map.limit=4"} < set(limits[4].jobconf)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_writes_a_table_and_a_plot(name, data, run, tmp_path):
    experiment = EXPERIMENTS[name]
    rows = run(name, "--data", data[experiment.kind], "--workers", "2")
    assert len(rows) > 1
    assert all(math.isfinite(float(row[y])) for row in rows for y in experiment.plot.y)
    assert all(float(row.get("accuracy", row.get("f1", 1))) > 0.9 for row in rows)
    assert image.imread(tmp_path / f"{name}.png").std() > 0


def test_jobs_select_the_terms_that_one_process_does(data, run):
    rows = run("knn-features", "--data", data["text"], "--runner", "inline")
    assert all(row["terms"] == row["in_both"] != "0" for row in rows)


def test_one_training_pass_scores_as_the_whole_pipeline_does():
    split = corpora.load(str(ROOT / "examples"), ReadingOptions())
    assert (len(split.train), len(split.test)) == (240, 40)
    swept = [row for row in inbcs.alpha(split, RunOptions()) if row["alpha"] == 0.9]
    compared = {row["method"]: row for row in inbcs.baselines(split, RunOptions())}
    for row, (name, settings) in zip(swept, inbcs.VARIANTS.items(), strict=True):
        expected = pytest.approx(lab.scores(lab.measured(split, settings, RunOptions())))
        assert lab.scores(row) == expected
        assert lab.scores(compared[name]) == expected


def test_iris_is_enlarged_after_the_split(run, monkeypatch):
    seen = []
    enlarged = grid_gaussian.enlarged
    monkeypatch.setattr(grid_gaussian, "enlarged", lambda rows: seen.append(rows) or enlarged(rows))
    assert all(float(row["accuracy"]) > 0.7 for row in run("grid-iris"))
    first, second = ({tuple(row) for row in rows.values} for rows in seen)
    assert sum(map(len, seen)) == 150
    assert not first & second


def test_a_combiner_shrinks_the_shuffle_and_changes_no_component(data, run):
    rows = run("grid-combiner", "--data", data["numbers"])
    assert float(rows[1]["shuffle_mb"]) < float(rows[0]["shuffle_mb"])
    assert len({row["components"] for row in rows}) == 1


def test_a_single_file_is_split_with_identical_rows_on_one_side(tmp_path):
    (tmp_path / "all.tsv").write_text("".join(f"{'AB'[n % 2]}\tword {n % 100}\n" for n in range(300)))
    train, test = (rows.texts.tolist() for rows in corpora.load(str(tmp_path / "all.tsv"), ReadingOptions()))
    assert len(train) + len(test) == 300
    assert len(train) > len(test) > 0
    assert not set(train) & set(test)


def test_labels_stay_text_and_are_numbered_where_no_font_has_them(data, run, monkeypatch, caplog):
    fonts = [font for font in font_manager.fontManager.ttflist if font.name.startswith(("DejaVu", "Last"))]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    rows = run("chi-nb-classes", "--data", data["text"])
    assert {row["class"] for row in rows} == {"体育", "$财经$", "'=1+1", "(mean)"}
    assert "#1 is $财经$, #2 is 体育" in caplog.text


def test_missing_or_unsuitable_data_is_explained(data, run, capsys):
    run("chi-nb-classes", status=2)
    assert re.search(r"lacks sogou \(from github.com.*DATA=20newsgroups", capsys.readouterr().err)
    run("chi-nb-classes", "--data", data["numbers"], status=2)
    assert "takes text" in capsys.readouterr().err


def test_newsgroups_come_from_the_loader_or_fail_clearly(data, run, capsys, monkeypatch, request):
    def offline(subset):
        raise URLError("no route")

    def online(subset):
        rows = getattr(corpora.load(data["text"], ReadingOptions()), subset)
        return Bunch(data=rows.texts.tolist(), target=rows.labels.codes, target_names=rows.labels.names)

    request.addfinalizer(corpora.load.cache_clear)
    monkeypatch.setattr(datasets, "fetch_20newsgroups", offline)
    run("chi-nb-classes", "--data", "20newsgroups", status=2)
    assert re.search("could not download.*no route.*DATA=PATH", capsys.readouterr().err)
    monkeypatch.setattr(datasets, "fetch_20newsgroups", online)
    assert float(run("chi-nb-classes", "--data", "20newsgroups")[-1]["f1"]) > 0.9


def test_every_experiment_is_a_make_target_and_documented():
    command = ["make", "--dry-run", *EXPERIMENTS, "DATA=my data", "RUNNER=local"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert re.findall(r'--data "my data" --runner local +(\S+)', printed) == list(EXPERIMENTS)
    page = (ROOT / "docs/papers.md").read_text("utf-8")
    assert [name for name in EXPERIMENTS if f"`{name}`" not in page] == []
