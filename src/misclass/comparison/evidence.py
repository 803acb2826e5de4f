"""What a comparison's out-of-fold answers show."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.plan import BASELINES, ComparisonPlan
from misclass.costs import arithmetic
from misclass.costs.describe import dearest
from misclass.errors import MisclassError
from misclass.features.rows import Split
from misclass.methods.base import Rule
from misclass.methods.registry import METHODS
from misclass.methods.training_data import numbered
from misclass.metrics.curves import calibration_curve
from misclass.runner.results import Result, Store
from misclass.runner.units import Unit, cells
from misclass.stats.significance import LEVEL, holm, margin, paired_p

FACTORS = 2.0 ** np.arange(-4, 4.5, 0.5)


class Evidence:
    """A finished comparison. A method that failed on a ranking split is moved to `skipped`."""

    def __init__(self, plan: ComparisonPlan, units: list[Unit], store: Store) -> None:
        self.plan, self.skipped = plan, dict(plan.skipped)
        self.actual, self.classes = numbered(plan.data.y)
        self.table = plan.costs.to_array(self.classes, plan.data.X)
        self.means = arithmetic.class_means(self.table, self.actual)
        self.outer: dict[str, list[Result]] = {}
        for (_, name, _), entries in cells(units).items():
            results = [store[entry.key] for entry in entries]
            if not (failure := next((result.failure for result in results if result.failure), None)):
                self.outer[name] = results
            elif name in BASELINES:
                raise MisclassError(f"Even the baseline {name} cannot run on this table. {failure}")
            else:
                self.skipped[name] = failure
        self._inner = {name: [store[e.key] for e in own] for (_, name, _), own in cells(units, "inner").items()}
        self._sizes = np.array([len(split.test) for split in plan.outer])

    def paid(self, split: Split, result: Result) -> Array:
        """What each test row's answer cost."""
        table = arithmetic.of_rows(self.table, split.test)
        return arithmetic.realised(table, self.actual[split.test], result.arrays["answers"])

    def totals(self, name: str) -> Array:
        """A method's total cost on each ranking split."""
        return np.array([result.scores[0]["cost"] for result in self.outer[name]])

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """Mean cost per row with its interval, savings, and the adjusted p-value against the leader."""
        overlap = self._sizes.sum() / sum(len(split.train) for split in self.plan.outer)
        cost = pd.Series({name: self.totals(name).sum() / self._sizes.sum() for name in self.outer})
        cost = cost.iloc[np.argsort(arithmetic.unit_free(cost.to_numpy()), kind="stable")]
        per_row = [self.totals(name) / self._sizes for name in cost.index]
        margins = np.array([margin(own, overlap) for own in per_row])
        p_values = holm(np.array([paired_p(own, per_row[0], overlap) for own in per_row[1:]]))
        columns = {
            "cost": cost,
            "ci_low": cost - margins,
            "ci_high": cost + margins,
            "savings": cost["constant"] - cost,
            "savings_vs_blind": cost["cost-blind"] - cost,
            "p_value": np.append(1.0, p_values),
        }
        return pd.DataFrame(columns).rename_axis("method").reset_index()

    @property
    def winner(self) -> str:
        """The cheapest method."""
        return self.leaderboard.method[0]

    @property
    def tied(self) -> list[str]:
        """The methods that are not significantly dearer than the winner."""
        others = self.leaderboard.iloc[1:]
        return list(others.method[others.p_value >= LEVEL])

    @cached_property
    def winner_cost(self) -> float:
        """The cost per row of choosing a winner without a fold's rows and then using it on them."""
        paid = [self.paid(self.plan.outer[fold], self.outer[name][fold]) for fold, name in self._choices()]
        if not paid:
            raise MisclassError("There are too few rows of the rarer class to test the choice. Bring more of them.")
        return float(np.concatenate(paid).mean())

    def _choices(self) -> Iterator[tuple[int, str]]:
        first = self.plan.outer[: self.plan.folds]
        results = {name: [*own[: len(first)], *self._inner.get(name, [])] for name, own in self.outer.items()}
        names = [name for name, own in results.items() if not any(result.failure for result in own)]
        for fold, (train, _) in enumerate(first):
            known, totals, judged = np.zeros(len(self.actual), bool), np.zeros(len(names)), False
            known[train] = True
            for place, split in enumerate([*first, *self.plan.inner]):
                if known[split.train].all() and (usable := known[split.test]).any():
                    totals += [self.paid(split, results[name][place])[usable].sum() for name in names]
                    judged = True
            if judged:
                yield fold, names[arithmetic.unit_free(totals).argmin()]

    def winners(self, name: str) -> Array:
        """The winner's `answers` or `probabilities`, or the `actual` classes, over all the ranking splits."""
        return np.concatenate([result.arrays[name] for result in self.outer[self.winner]])

    def winner_paid(self) -> tuple[Array, Array]:
        """The rows of the ranking splits, and what the winner's answer to each cost."""
        paid = [self.paid(*pair) for pair in zip(self.plan.outer, self.outer[self.winner], strict=True)]
        return np.concatenate([split.test for split in self.plan.outer]), np.concatenate(paid)

    def confusion(self) -> tuple[Array, Array]:
        """The winner's rows and money by actual and predicted class, for one pass over the tested rows."""
        count, repeats = len(self.classes), len(self.plan.outer) / self.plan.folds
        cell = self.winners("actual").astype(int) * count + self.winners("answers")
        rows, money = (np.bincount(cell, w, count**2).reshape(count, count) for w in (None, self.winner_paid()[1]))
        return rows / repeats, money / repeats

    @property
    def costly(self) -> int:
        """The class on which the dearest mistake is made."""
        return dearest(self.means)[0]

    def calibration(self) -> pd.DataFrame:
        """The winner's probabilities of the costly class against what happened."""
        return calibration_curve(self.winners("probabilities")[:, self.costly], self.winners("actual") == self.costly)

    def rule(self, name: str) -> Rule:
        """When a method's costs enter; a user's own estimator counts as needing a refit."""
        return METHODS[name].rule if self.plan.tasks[name].estimator is None else Rule.TRAINED

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """Each method's cost per row when mistakes on the costly class cost `FACTORS` times as much.

        Methods that take new costs decide afresh; the others keep their answers.
        """
        totals, k = pd.DataFrame(0.0, FACTORS, list(self.leaderboard.method)), self.costly
        for place, (train, test) in enumerate(self.plan.outer):
            means = arithmetic.class_means(arithmetic.of_rows(self.table, train), self.actual[train])
            priors = np.bincount(self.actual[train], minlength=len(means))
            for factor in FACTORS:
                table, matrix = arithmetic.of_rows(self.table, test).copy(), means.copy()
                for costs in (table, matrix[None]):
                    costs[:, k] += (factor - 1) * (costs[:, k] - costs[:, k, [k]])
                for name in totals:
                    arrays, rule = self.outer[name][place].arrays, self.rule(name)
                    answers = arrays["answers"]
                    if factor != 1 and rule not in (Rule.TRAINED, Rule.BLIND):
                        answers = rule.answers(arrays["probabilities"], table, matrix, priors)
                    totals.loc[factor, name] += arithmetic.realised(table, self.actual[test], answers).sum()
        return totals / self._sizes.sum()

    def steady_range(self, slack: float = 0.0) -> tuple[float, float]:
        """The factors around 1 between which the winner is the cheapest, or within a share `slack` of it."""
        least = self.sweep.min(axis=1)
        holds = (self.sweep[self.winner] <= least + (slack + 1e-9) * least.abs()).to_numpy()
        low = high = len(FACTORS) // 2
        while low > 0 and holds[low - 1]:
            low -= 1
        while high < len(FACTORS) - 1 and holds[high + 1]:
            high += 1
        return float(FACTORS[low]), float(FACTORS[high])
