"""INBCS: the experiments of the paper behind ``--preset inbcs``, and tests of its other claims."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from experiments.baselines import cfs_weights, tree_weights, weighted_bayes
from experiments.corpora import Split, resized
from experiments.lab import Experiment, Plot, Table, fitted, scores, seconds, settings_of, worker_counts
from mrclassify.formulas.forecast import FORECASTS
from mrclassify.formulas.metrics import summarize
from mrclassify.formulas.naive_bayes import ClassTable
from mrclassify.formulas.selection import rank_terms
from mrclassify.formulas.selectors import SELECTORS
from mrclassify.formulas.weighting import Vectorizer
from mrclassify.inputs.source import MemorySource
from mrclassify.jobs.nb_training_job import NbTrainingJob
from mrclassify.mappers.counting import aggregates
from mrclassify.mappers.tokenizing import token_blocks
from mrclassify.models.bayes import ALPHAS, bayes_model
from mrclassify.pipelines.scoring import count_outcomes
from mrclassify.pipelines.training import fit, label_check, prepare
from mrclassify.pipelines.vocabulary import build_vocabulary
from mrclassify.records import size_of
from mrclassify.runners.base import Dataset, Runner
from mrclassify.runners.choose import open_runner
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings
from mrclassify.stats.class_sums import ClassSums
from mrclassify.stats.term_statistics import TermStatistics
from mrclassify.stats.vectors import Vectors

CORPORA = ("r8", "20newsgroups", "sogou", "fudan")
PRESET = settings_of("inbcs")
METHOD = settings_of(method="inbcs")
PLAIN = settings_of(method="nb")
VARIANTS = {"--preset inbcs": PRESET, "--method inbcs": METHOD}

# Each stage of preprocessing, and the option that METHOD leaves off and PRESET turns on.
STAGES = {"function words": "stop_words", "TextRank": "textrank", "DFRF": "dfrf_keep", "IG": "select"}
SAMPLE_ROWS, BEST_TERMS = 12_000, 2_000
COPIES = (0.25, 1, 3)
SPILL_BLOCKS, SPILL_BUDGETS = 600, (1 / 8, 1 / 4)


def alpha(split: Split, options: RunOptions) -> Table:
    """Test accuracy at each alpha, and the one that ``--sweep-alpha`` picks from the training rows alone."""
    source = MemorySource(split.train)
    for name, settings in VARIANTS.items():
        with open_runner(options) as runner:
            table, train, test = _class_table(split, settings, runner)
            swept = fit(train, source, replace(settings, sweep_alpha=True), runner, label_check(source)).model
            for value in ALPHAS:
                model = bayes_model(table, replace(settings, alpha=value))
                figures = scores(summarize(count_outcomes(model, test, runner)))
                picked = "yes" if value == swept.settings.alpha else ""
                yield {"variant": name, "alpha": value, **figures, "picked": picked}


def stages(split: Split, options: RunOptions) -> Table:
    """Under both classifiers, to tell a stage's own worth from how it hides the printed smoothing."""
    left_out = {"all": [], **{f"all but {stage}": [stage] for stage in STAGES}, "none": list(STAGES)}
    for name, off in left_out.items():
        settings = replace(PRESET, **{STAGES[stage]: getattr(METHOD, STAGES[stage]) for stage in off})
        with open_runner(options) as runner:
            table, _, test = _class_table(split, settings, runner)
            for variant, classifier in {"as printed": PRESET, "--method inbcs": METHOD}.items():
                figures = scores(summarize(count_outcomes(bayes_model(table, classifier), test, runner)))
                yield {"stages": name, "classifier": variant, "terms": len(table.vocabulary), **figures}


def baselines(split: Split, options: RunOptions) -> Table:
    source = MemorySource(split.train)
    with open_runner(options) as runner:
        vocabulary, _ = build_vocabulary(source, PLAIN, runner, label_check(source))
    truth = split.test.labels.codes_in(vocabulary.classes)
    ours = {**VARIANTS, "TF NB": PLAIN, "TF-IDF NB": replace(PLAIN, weighting="log-tfidf")}
    for name, settings in ours.items():
        yield _judged(name, fitted(split.train, settings, options).scores(split.test).values, truth)

    train_block, test_block = token_blocks(split, PLAIN)
    vectorizer = Vectorizer.of(vocabulary, "log-tfidf")
    sample = vectorizer.vectorize(train_block.take(np.argsort(train_block.fingerprints)[:SAMPLE_ROWS]))
    train, test = _matrix(sample, vocabulary), _matrix(vectorizer.vectorize(test_block), vocabulary)
    best = rank_terms(vocabulary, SELECTORS["ig"], BEST_TERMS).term_ids
    for name, weigh in {"dtfwnb": tree_weights, "cfsfwnb": cfs_weights}.items():
        weights = np.ones(len(vocabulary))
        weights[best] = weigh(train[:, best] > 0, sample.class_ids)
        yield _judged(name, weighted_bayes(vocabulary, weights, PLAIN).scores(test_block).values, truth)

    values = np.full((len(truth), len(vocabulary.classes)), -1e9)  # for a class that the sample missed
    svm = LinearSVC(random_state=0).fit(train, sample.class_ids)
    decisions = svm.decision_function(test)
    values[:, svm.classes_] = decisions if decisions.ndim == 2 else np.column_stack([-decisions, decisions])
    yield _judged("SVM", values, truth)
    tree = DecisionTreeClassifier(random_state=0).fit(train[:, best], sample.class_ids)
    values[:, tree.classes_] = tree.predict_proba(test[:, best])
    yield _judged("decision tree", values, truth)


def scaling(split: Split, options: RunOptions) -> Table:
    for copies in COPIES:
        rows = resized(split.train, round(len(split.train) * copies))
        times = {n: seconds(limited, fitted, rows, PRESET) for n, limited in worker_counts(options).items()}
        for count, taken in times.items():
            yield {
                "megabytes": rows.texts.data.nbytes / 1e6,
                "workers": f"{count} worker{'s' * (count > 1)}",
                "seconds": taken,
                "speed_up": times[1] / taken,
            }


def spills(split: Split, options: RunOptions) -> Table:
    """One mapper's flushes, in this process whatever the runner. Budgets are shares of its unflushed size."""
    pieces = np.array_split(np.arange(len(split.train)), min(SPILL_BLOCKS, len(split.train)))
    parts = [TermStatistics.of(block) for block in token_blocks(map(split.train.take, pieces), PRESET)]
    for budget in size_of(TermStatistics.merge(parts)) * np.array(SPILL_BUDGETS):
        for forecast in FORECASTS:
            filled = np.array([size_of(flushed) for flushed in aggregates(parts, budget, forecast)]) / budget
            yield {
                "budget_mb": budget / 2**20,
                "forecast": forecast,
                "flushes": len(filled),
                "overshoots": int((filled > 1).sum()),
                "worst_overshoot": max(filled.max() - 1, 0.0),
            }


def _class_table(split: Split, settings: Settings, runner: Runner) -> tuple[ClassTable, Dataset, Dataset]:
    """The training pass that serves any alpha or smoothing, and the training and test rows as tokens."""
    train, test = (prepare(MemorySource(rows), settings, runner) for rows in split)
    vocabulary, _ = build_vocabulary(train, settings, runner, label_check(MemorySource(split.train)))
    sums = runner.collect(NbTrainingJob, train, settings, vocabulary=[vocabulary])
    return ClassTable.of(vocabulary, ClassSums.assemble(sums, vocabulary), settings.weighting), train, test


def _matrix(vectors: Vectors, vocabulary: TermStatistics) -> sparse.csr_array:
    entries = (vectors.weights, vectors.term_ids, vectors.offsets.astype(np.int32))
    return sparse.csr_array(entries, shape=(len(vectors), len(vocabulary))).sorted_indices()


def _judged(method: str, values: np.ndarray, truth: np.ndarray) -> dict[str, Any]:
    """The AUC ranks rows by a class's lead over its best rival, which every method here can give."""
    second, first = np.sort(values, axis=1)[:, -2:].T[:, :, None]
    leads, predicted = values - np.where(values == first, second, first), values.argmax(axis=1)
    aucs = [roc_auc_score(truth == known, leads[:, known]) for known in np.unique(truth[truth >= 0])]
    return {
        "method": method,
        "accuracy": np.mean(predicted == truth),
        "macro_f1": f1_score(truth, predicted, average="macro"),
        "macro_auc": np.mean(aucs),
    }


EXPERIMENTS = {
    "inbcs-alpha": Experiment(alpha, "text", CORPORA, Plot("alpha", ["accuracy"], "variant")),
    "inbcs-baselines": Experiment(
        baselines, "text", CORPORA, Plot("method", ["accuracy", "macro_f1", "macro_auc"])
    ),
    "inbcs-stages": Experiment(stages, "text", CORPORA, Plot("stages", ["accuracy"], "classifier")),
    "inbcs-scaling": Experiment(scaling, "text", ["sogou"], Plot("megabytes", ["seconds"], "workers")),
    "inbcs-spills": Experiment(
        spills, "text", CORPORA, Plot("budget_mb", ["flushes", "overshoots", "worst_overshoot"], "forecast")
    ),
}
