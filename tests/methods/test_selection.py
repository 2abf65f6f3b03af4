import math

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score
from support import corpus, count_matrix, fitted, statistics_of

from mrclassify.errors import InputError
from mrclassify.formulas import selection, selectors
from mrclassify.formulas.dfrf_thresholds import KEPT_PER_CLASS, DfrfScores
from mrclassify.formulas.selectors import SELECTORS, TermTable
from mrclassify.reducers import selection as reducers
from mrclassify.stats import term_statistics

PAIRS = corpus(150, classes=4)
# x: in both of A's documents (three times in one) and in one of B's. C never has it.
WORKED = [("A", "x x x u"), ("A", "x"), ("B", "x y"), ("B", "y"), ("C", "z"), ("C", "z")]


def scores_by_term(score, pairs):
    statistics = statistics_of(pairs)
    table = TermTable.of(statistics, np.arange(len(statistics)))
    return dict(zip(statistics.terms.texts.tolist(), score(table), strict=True))


def terms_of(model):
    return set(model.terms.texts.tolist())


def test_chi_square_and_information_gain_agree_with_scipy_and_scikit_learn():
    labels = np.array([label for label, _ in PAIRS])
    gains = scores_by_term(selectors.information_gain, PAIRS)
    for term, scores in list(scores_by_term(selectors.chi, PAIRS).items())[:40]:
        present = count_matrix(PAIRS, [term])[:, 0] > 0
        assert gains[term] == pytest.approx(mutual_info_score(labels, present) / math.log(2))
        for label, score in zip(sorted(set(labels)), scores, strict=True):
            table = [[np.sum((present == a) & ((labels == label) == b)) for a in (1, 0)] for b in (1, 0)]
            assert score == pytest.approx(chi2_contingency(table, correction=False).statistic)


def test_the_textbook_example():
    pairs = [("A", "x w"), ("A", "x"), ("B", "y"), ("B", "y")]
    chi, gain = scores_by_term(selectors.chi, pairs), scores_by_term(selectors.information_gain, pairs)
    assert (chi["x"][0], chi["w"][0]) == pytest.approx((4, 4 / 3))
    assert (gain["x"][0], gain["w"][0]) == pytest.approx((1, 0.3113), abs=1e-4)


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        # For class A: 6 * (2*3 - 1*0)^2 / (3*3*2*4) = 3. B's rate equals the overall rate. C mirrors A.
        (selectors.chi, [3, 0, 3]),
        (selectors.improved_chi, [3 * 3 * (2 - 1) ** 3, 0, 0]),
        # Rates 1, 1/2 and 0 have the deviation sqrt(1/6).
        (selectors.improved_chi_scaled, [3 * math.log(4) * (0.5 / math.sqrt(1 / 6)) ** 3, 0, 0]),
        (selectors.chi_f, [3 * 4 / 2, 0, 0]),
        (selectors.dfrf, [math.log2(4 / 5 * 2 / 4 * 2 / 1), math.log2(1 / 3 * 2 / 4 * 1 / 2), -math.inf]),
    ],
)
def test_worked_scores(score, expected):
    assert scores_by_term(score, WORKED)["x"] == pytest.approx(expected)


def test_dfrf_divides_by_one_for_a_term_in_no_other_class():
    assert scores_by_term(selectors.dfrf, WORKED)["z"][2] == pytest.approx(math.log2(2 / 2 * 2 / 4 * 2 / 1))


@pytest.mark.parametrize("name", SELECTORS)
def test_a_term_in_every_document_scores_zero(name):
    assert not scores_by_term(SELECTORS[name].score, [("A", "z x"), ("B", "z y")])["z"].any()


def test_chi_square_survives_counts_that_overflow_integers():
    counts = (np.array([value], float) for value in (4e9, 4e9, 4e9))
    assert selectors.chi_square(*counts, 8e9) == pytest.approx(8e9)


@pytest.mark.parametrize("name", SELECTORS)
@pytest.mark.parametrize("shards", [1, 5, 64])
def test_the_jobs_keep_each_class_s_best_terms(name, shards, monkeypatch):
    monkeypatch.setattr(term_statistics, "_SLAB_CELLS", 40)
    monkeypatch.setattr(reducers, "_RANKED_AT_ONCE", 30)
    selector, scores = SELECTORS[name], scores_by_term(SELECTORS[name].score, PAIRS)
    expected = set()
    for column in range(4 if selector.per_class else 1):
        ranked = sorted(scores, key=lambda term: -scores[term][column])  # stable: ties stay in order of key
        expected.update(ranked[: 6 if selector.per_class else 24])
    assert (
        terms_of(fitted(PAIRS, workers=2, method="nb", select=name, features=6, term_shards=shards))
        == expected
    )


def test_an_overall_size_is_exact_and_serves_every_class():
    chosen = terms_of(fitted(PAIRS, method="nb", total_features=10))
    assert len(chosen) == 10
    assert terms_of(fitted(PAIRS, method="nb", features=2)) <= chosen


def test_a_threshold_selects_every_term_above_it():
    gains = scores_by_term(selectors.information_gain, PAIRS)
    expected = {term for term, gain in gains.items() if gain > 0.03}
    assert 0 < len(expected) < len(gains)
    assert terms_of(fitted(PAIRS, method="nb", select="ig", min_score=0.03)) == expected


def test_frequency_limits():
    assert terms_of(fitted(WORKED, method="nb", min_df=2)) == {"x", "y", "z"}
    assert terms_of(fitted(WORKED, method="nb", max_df=0.4)) == {"u", "y", "z"}
    with pytest.raises(InputError, match="--min-df 5"):
        fitted(WORKED, method="nb", min_df=5)


def test_the_dfrf_filter_keeps_the_stated_share_and_something_of_every_class():
    scores = scores_by_term(selectors.dfrf, PAIRS)
    kept = terms_of(fitted(PAIRS, method="inbcs", dfrf_keep=0.5))
    theta = DfrfScores.of(statistics_of(PAIRS)).theta_keeping(0.5)
    assert 0.5 <= np.mean([row.max() > theta for row in scores.values()]) < 0.6
    assert {term for term, row in scores.items() if row.max() > theta} <= kept
    assert len(kept) < 0.65 * len(scores)

    strict = terms_of(fitted(PAIRS, method="inbcs", dfrf_theta=99.0))
    for column in range(4):
        assert set(sorted(scores, key=lambda term: scores[term][column])[-KEPT_PER_CLASS:]) <= strict
    assert len(strict) < len(kept)


def test_the_cap_keeps_telling_terms(monkeypatch):
    monkeypatch.setattr(selection, "MAX_CELLS", 2 * 40)
    pairs = [("AB"[row % 2], f"{'ab'[row % 2]} noise{row}") for row in range(400)]
    kept = terms_of(fitted(pairs, method="nb", term_shards=4))
    assert len(kept) == 40 and {"a", "b"} <= kept
