"""What a comparison's out-of-fold answers show."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.plan import BASELINES, ComparisonPlan
from misclass.comparison.sensitivity import FACTORS, cost_sweep
from misclass.costs import arithmetic
from misclass.costs.describe import dearest
from misclass.costs.policy import Rule
from misclass.errors import MisclassError
from misclass.features.rows import Split
from misclass.methods.registry import METHODS
from misclass.metrics.curves import calibration_curve
from misclass.runner.results import Result, Store
from misclass.runner.units import Unit, cells
from misclass.stats.significance import LEVEL, holm, margin, paired_p


class Confusion(NamedTuple):
    """Rows and money by actual class and action."""

    rows: Array
    money: Array


class Evidence:
    """A finished comparison.

    Attributes
    ----------
    plan : ComparisonPlan
        What was run.
    intake : Intake
        The table and its costs.
    results : dict of str to list of Result
        For each method on the board, its result on each outer split.
    skipped : dict of str to str
        The methods that were left out, or failed on an outer split, with the reason.
    """

    def __init__(self, plan: ComparisonPlan, units: list[Unit], store: Store) -> None:
        self.plan = plan
        self.intake = plan.intake
        self.skipped = dict(plan.skipped)
        self.results: dict[str, list[Result]] = {}
        self._inner_results = _by_method(units, store, "inner")

        for name, results in _by_method(units, store, "scores").items():
            failures = [result.failure for result in results if result.failure]
            if not failures:
                self.results[name] = results
            elif name in BASELINES:
                raise MisclassError(f"Even the baseline {name} cannot run on this table. {failures[0]}")
            else:
                self.skipped[name] = failures[0]

    def paid(self, split: Split, answers: Array) -> Array:
        """Give what the answer to each of a split's test rows cost."""
        table = arithmetic.of_rows(self.intake.table, split.test)
        return arithmetic.realised(table, self.intake.actual[split.test], answers)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """Mean cost per row with its interval, savings, and the adjusted p-value against the leader."""
        splits = self.plan.splits.outer
        test_sizes = np.array([len(split.test) for split in splits])
        overlap = test_sizes.sum() / sum(len(split.train) for split in splits)
        totals = {name: self._fold_totals(name) for name in self.results}

        cost = pd.Series({name: total.sum() / test_sizes.sum() for name, total in totals.items()})
        cheapest_first = np.argsort(arithmetic.unit_free(cost.to_numpy()), kind="stable")
        cost = cost.iloc[cheapest_first]
        leader, *others = [totals[name] / test_sizes for name in cost.index]
        margins = np.array([margin(fold_costs, overlap) for fold_costs in [leader, *others]])
        p_values = holm(np.array([paired_p(fold_costs, leader, overlap) for fold_costs in others]))
        columns = {
            "cost": cost,
            "ci_low": cost - margins,
            "ci_high": cost + margins,
            "savings": cost["constant"] - cost,
            "savings_vs_blind": cost["cost-blind"] - cost,
            "p_value": np.append(1.0, p_values),
        }
        return pd.DataFrame(columns).rename_axis("method").reset_index()

    def _fold_totals(self, name: str) -> Array:
        pairs = zip(self.plan.splits.outer, self.results[name], strict=True)
        return np.array([self.paid(split, result.arrays["answers"]).sum() for split, result in pairs])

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
        paid = []
        for fold, name in self._choices():
            paid.append(self.paid(self.plan.splits.outer[fold], self.results[name][fold].arrays["answers"]))
        if not paid:
            raise MisclassError("There are too few rows of the rarer class to test the choice. Bring more of them.")
        return float(np.concatenate(paid).mean())

    def _choices(self) -> Iterator[tuple[int, str]]:
        """Yield each fold of the first repeat with the method that is cheapest on that fold's training rows alone."""
        folds = self.plan.splits.outer[: self.plan.splits.n_folds]
        judging_splits = folds + self.plan.splits.inner
        judged_results = {}
        for name, results in self.results.items():
            inner = self._inner_results.get(name, [])
            if not any(result.failure for result in inner):
                judged_results[name] = results[: len(folds)] + inner

        for fold_number, fold in enumerate(folds):
            is_known = np.zeros(len(self.intake.actual), bool)
            is_known[fold.train] = True
            totals = []
            for number, split in enumerate(judging_splits):
                usable = is_known[split.test]
                if is_known[split.train].all() and usable.any():
                    answers = [results[number].arrays["answers"] for results in judged_results.values()]
                    totals.append([self.paid(split, of_method)[usable].sum() for of_method in answers])
            if totals:
                cheapest = arithmetic.unit_free(np.sum(totals, axis=0)).argmin()
                yield fold_number, list(judged_results)[cheapest]

    @cached_property
    def tested(self) -> Array:
        """The test rows of all outer splits, end to end. A repeated cross-validation has each row several times."""
        return np.concatenate([split.test for split in self.plan.splits.outer])

    def answers(self, name: str) -> Array:
        """Give a method's answers to the `tested` rows."""
        return np.concatenate([result.arrays["answers"] for result in self.results[name]])

    def probabilities(self, name: str) -> Array:
        """Give a method's probabilities for the `tested` rows."""
        return np.concatenate([result.arrays["probabilities"] for result in self.results[name]])

    def costs_paid(self, name: str) -> Array:
        """Give what a method's answers to the `tested` rows cost."""
        table = arithmetic.of_rows(self.intake.table, self.tested)
        return arithmetic.realised(table, self.intake.actual[self.tested], self.answers(name))

    def confusion(self) -> Confusion:
        """Sum up the winner's answers, for one pass over the tested rows."""
        n_repeats = len(self.plan.splits.outer) / self.plan.splits.n_folds
        outcomes = (self.intake.actual[self.tested], self.answers(self.winner))
        rows = np.zeros(self.intake.table.shape[1:])
        money = np.zeros_like(rows)
        np.add.at(rows, outcomes, 1)
        np.add.at(money, outcomes, self.costs_paid(self.winner))
        return Confusion(rows / n_repeats, money / n_repeats)

    @cached_property
    def costly_class(self) -> int:
        """The class on which the dearest mistake is made."""
        return dearest(self.intake.mean_costs).actual

    def calibration(self) -> pd.DataFrame:
        """Set the winner's probabilities of the costly class against what happened."""
        stated = self.probabilities(self.winner)[:, self.costly_class]
        return calibration_curve(stated, self.intake.actual[self.tested] == self.costly_class)

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """Each method's cost per row when mistakes on the costly class cost `FACTORS` times as much."""
        splits = self.plan.splits.outer
        costs = {}
        for name in self.leaderboard.method:
            costs[name] = cost_sweep(self.intake, splits, self.results[name], self.rule(name), self.costly_class)
        return pd.DataFrame(costs, FACTORS)

    def rule(self, name: str) -> Rule:
        """Say when a method's costs enter. A user's own estimator counts as trained on them."""
        return METHODS[name].rule if self.plan.tasks[name].estimator is None else Rule.TRAINED


def _by_method(units: list[Unit], store: Store, purpose: str) -> dict[str, list[Result]]:
    return {cell.method: [store[entry.key] for entry in entries] for cell, entries in cells(units, purpose).items()}
