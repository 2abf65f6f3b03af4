"""Judging voters on training rows, each scored as if it had been left out, and blending the best."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from mrclassify.arrays import Float64s
from mrclassify.formulas.voters import RowVoter, Voter, mixture_key, mixture_of, posteriors
from mrclassify.settings.grid import GridSettings
from mrclassify.stats.grid_counts import GridCounts, GridPlan
from mrclassify.stats.survey import Survey

MOST_VOTERS = 4
# A choice made on few rows is partly luck, so there the leading voters get half of the weight evenly.
_FEW_ROWS = 1000
_LEADERS = 6
_SHARPNESSES = (1.0, 0.6, 0.35, 0.2, 0.1)
_DEPTH = 50.0  # a term this far below the best changes no verdict, however blunt the voter
_LEAST_GAIN = 0.01  # of the loss, for a voter to be worth its time


class Verdict(NamedTuple):
    voter: Voter
    posteriors: Float64s  # judges by classes
    loss: float


def jury_size(attributes: int, classes: int) -> int:
    """How many rows judge the voters: fewer where each costs more."""
    return min(max((1 << 16) // max(attributes, 4), 4000), max((1 << 18) // classes, 50))


class Jury:
    def __init__(self, survey: Survey, size: int, settings: GridSettings, workers: int) -> None:
        self.judges, self._classes = survey.sample.first(size), survey.classes
        self._settings, self._workers, self._rows = settings, workers, len(survey.sample)
        self._most_searches = 2 if survey.sampled_share == 1 else 1
        self.class_ids = self.judges.class_ids(self._classes)
        # New rows repeat old ones only where repeats come by chance. Elsewhere a copy would be a leak.
        by_chance = _repeats_by_chance(survey)
        self._removed = np.ones_like(self.judges.copies) if by_chance else self.judges.copies
        self.weights = self.judges.copies if by_chance else np.ones_like(self.judges.copies)
        self._roots = np.sqrt(self.weights / self.weights.sum())[:, None]
        self._truth = self.class_ids[:, None] == np.arange(len(self._classes))

    def hear(self, voters: Sequence[Voter], plan: GridPlan, counts: GridCounts) -> list[Verdict]:
        """Each voter at its best sharpness, unless the options describe the one voter."""
        groups: dict[Any, list[Any]] = {}
        for voter in voters:
            groups.setdefault(mixture_key(voter), []).append(voter)

        depth = np.inf if self._settings.single_grid else _DEPTH

        def hear_group(group: list[Any]) -> list[Verdict]:
            mixture = mixture_of(group[0], plan, counts, self._classes, self._settings)
            if not isinstance(group[0], RowVoter):
                return [
                    self._sharpened(group[0], mixture.supports_without(self.judges, self._removed, depth))
                ]
            supports = mixture.supports_without(self.judges, self._removed, [v.neighbours for v in group])
            return list(map(self._sharpened, group, supports))

        with ThreadPoolExecutor(self._workers) as pool:
            return [verdict for verdicts in pool.map(hear_group, groups.values()) for verdict in verdicts]

    def blend(self, verdicts: Sequence[Verdict]) -> list[tuple[Verdict, float]]:
        """Forward selection on the Brier score, refitting the weights at each step. The weightiest first."""
        ranked = sorted(verdicts, key=lambda verdict: verdict.loss)
        errors = np.array([((v.posteriors - self._truth) * self._roots).ravel() for v in ranked], np.float32)
        products = (errors @ errors.T).astype(np.float64)
        chosen, weights, loss = [0], np.ones(1), ranked[0].loss
        while len(chosen) < MOST_VOTERS and (trials := self._extensions(chosen, ranked)):
            trial_weights, losses = _best_weights(np.array([products[np.ix_(t, t)] for t in trials]))
            best = int(np.argmin(losses.round(7)))
            if losses[best] > loss * (1 - _LEAST_GAIN) - 1e-6:
                break
            chosen, weights, loss = trials[best], trial_weights[best], losses[best]
        shares = np.zeros(len(ranked))
        shares[chosen] = weights
        if self._rows < _FEW_ROWS:
            mixtures = [mixture_key(verdict.voter) for verdict in ranked]
            leaders = [mixtures.index(mixture) for mixture in dict.fromkeys(mixtures)][:_LEADERS]
            shares[leaders] += 1 / len(leaders)
        shares = shares.round(2)
        order = [place for place in np.argsort(-shares, kind="stable") if shares[place]]
        return [(ranked[place], float(shares[place] / shares.sum())) for place in order]

    def _extensions(self, chosen: list[int], verdicts: Sequence[Verdict]) -> list[list[int]]:
        """The blend with one more voter. Each search among stored rows is dear, so they are rationed."""
        voters = [verdicts[number].voter for number in chosen]
        taken = set(map(mixture_key, voters))
        may_search = sum(isinstance(voter, RowVoter) for voter in voters) < self._most_searches
        return [
            [*chosen, number]
            for number, (voter, _, _) in enumerate(verdicts)
            if mixture_key(voter) not in taken and (may_search or not isinstance(voter, RowVoter))
        ]

    def _sharpened(self, voter: Voter, supports: Float64s) -> Verdict:
        fixed = self._settings.single_grid or isinstance(voter, RowVoter)
        best = None
        for sharpness in (1.0,) if fixed else _SHARPNESSES:
            shares = posteriors(supports, sharpness)
            loss = round(float((((shares - self._truth) * self._roots) ** 2).sum()), 7)
            if best is not None and loss >= best.loss:
                break
            best = Verdict(dataclasses.replace(voter, sharpness=sharpness), shares, loss)
        assert best is not None
        return best


def _best_weights(products: Float64s) -> tuple[Float64s, Float64s]:
    """For each matrix G, the w on the simplex with the least w G w: move weight between pairs in turn."""
    count, size, _ = products.shape
    weights = np.full((count, size), 1 / size)
    for _ in range(10):
        for first in range(size):
            for second in range(first):
                difference = products[:, first] - products[:, second]
                curvature = np.maximum(difference[:, first] - difference[:, second], 1e-12)
                moved = np.clip(
                    -(difference * weights).sum(1) / curvature, -weights[:, first], weights[:, second]
                )
                weights[:, first] += moved
                weights[:, second] -= moved
    return weights, np.einsum("ti,tij,tj->t", weights, products, weights)


def _repeats_by_chance(survey: Survey) -> bool:
    """Whether equal rows come from having few possible values, as codes do, rather than from copying.

    Oversampling spares the class with the most distinct rows, so that class decides. Its rows must repeat
    more than in a bootstrap, or often have twins even if their attributes were independent.
    """
    codes = survey.sample.labels.codes
    rows = survey.sample.take(np.flatnonzero(codes == np.bincount(codes).argmax())[:4096])
    twins, count = float(survey.rows), int(rows.copies.sum())
    for column in rows.values.T:
        sizes = np.bincount(np.unique(column, return_inverse=True)[1], rows.copies)
        twins *= float(sizes @ (sizes - 1)) / max(count * (count - 1), 1)
    tables = np.gcd.reduce(survey.sample.copies)  # the whole table may be there several times
    return bool(twins > 0.05 or np.mean(rows.copies > tables) > 0.5)
