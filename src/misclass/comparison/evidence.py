"""What a comparison's out-of-fold answers show."""

import warnings
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array, whole_numbers
from misclass.comparison.plan import BASELINES, CURRENT, ComparisonPlan
from misclass.comparison.sensitivity import FACTORS, Sweep
from misclass.costs import arithmetic
from misclass.costs.describe import amount, dearest
from misclass.costs.limits import Limit, as_limits
from misclass.costs.policy import Rule
from misclass.errors import MisclassError
from misclass.features.rows import Split
from misclass.methods.asking import rule_of
from misclass.methods.base import CostClassifier
from misclass.methods.registry import METHODS
from misclass.metrics.curves import calibration_curve
from misclass.names import positions, text_of
from misclass.runner.results import Result, Store
from misclass.runner.units import Unit, cells
from misclass.runner.worker import build, fit_alone
from misclass.stats.intervals import Estimate, blocks_of
from misclass.stats.money import Ledger
from misclass.stats.significance import LEVEL, holm, paired_p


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
        For each method on the board, its result on each outer split; and likewise for today's decisions.
    skipped : dict of str to str
        The methods that were left out, or failed on an outer split, with the reason.
    """

    def __init__(self, plan: ComparisonPlan, units: list[Unit], store: Store) -> None:
        self.plan = plan
        self.intake = plan.intake
        self.skipped = dict(plan.skipped)
        self.results: dict[str, list[Result]] = {}
        self._inner_results = _by_method(units, store, "inner")

        outer_results = _by_method(units, store, "scores")
        for name in plan.tasks:  # whose order decides ties, however the work was bundled
            results = outer_results[name]
            failures = [result.failure for result in results if result.failure]
            if not failures:
                self.results[name] = results
            elif name in BASELINES:
                raise MisclassError(f"Even the baseline {name} cannot run on this table. {failures[0]}")
            else:
                self.skipped[name] = failures[0]
        if self.intake.current is not None:
            answers = [self.intake.current[split.test] for split in plan.splits.outer]
            self.results[CURRENT] = [Result(arrays={"answers": of_split}) for of_split in answers]

    def _weighted_costs(self, split: Split, result: Result) -> Array:
        """Give what the answer to each of a split's test rows cost, times the row's weight."""
        table = arithmetic.of_rows(self.intake.table, split.test)
        paid = arithmetic.realised(table, self.intake.actual[split.test], result.arrays["answers"])
        return paid * self.intake.weight[split.test]

    @cached_property
    def _fold_weights(self) -> Array:
        return np.array([self.intake.weight[split.test].sum() for split in self.plan.splits.outer])

    def fold_costs(self, name: str) -> Array:
        """Give a method's cost per row on each outer split."""
        pairs = zip(self.plan.splits.outer, self.results[name], strict=True)
        return np.array([self._weighted_costs(split, result).sum() for split, result in pairs]) / self._fold_weights

    @cached_property
    def overlap(self) -> float:
        """Test rows over training rows, by which the t-test allows for folds that share their training rows."""
        return len(self.tested) / sum(len(split.train) for split in self.plan.splits.outer)

    @cached_property
    def _mean_costs(self) -> pd.Series:
        """The cost per row of each entry of the board, cheapest first."""
        cost = pd.Series({name: np.average(self.fold_costs(name), weights=self._fold_weights) for name in self.results})
        return cost.iloc[np.argsort(arithmetic.unit_free(cost.to_numpy()), kind="stable")]

    @cached_property
    def winner(self) -> str:
        """The cheapest method. Today's decisions are none, since they cannot be made for new rows."""
        return self._mean_costs.drop(CURRENT if self.intake.current is not None else []).index[0]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """Mean cost per row with its interval, savings, and the adjusted p-value against the winner."""
        cost = self._mean_costs
        fold_costs = {name: self.fold_costs(name) for name in cost.index}
        ledger = self.ledger(self.tested)
        estimates = [ledger.cost(self.answers(name)) for name in cost.index]
        others = cost.index.drop(self.winner)
        p_values = holm(
            np.array([paired_p(fold_costs[name], fold_costs[self.winner], self.overlap) for name in others])
        )
        columns = {
            "cost": cost,
            "ci_low": np.minimum(cost, [estimate.low for estimate in estimates]),
            "ci_high": np.maximum(cost, [estimate.high for estimate in estimates]),
            "savings": cost["constant"] - cost,
            "savings_vs_blind": cost["cost-blind"] - cost,
            "p_value": pd.Series(p_values, others).reindex(cost.index, fill_value=1.0),
        }
        if self.intake.current is not None:
            columns["savings_vs_current"] = cost[CURRENT] - cost
        return pd.DataFrame(columns).rename_axis("method").reset_index()

    @property
    def tied(self) -> list[str]:
        """The methods that are not significantly dearer than the winner."""
        close = self.leaderboard.method[self.leaderboard.p_value >= LEVEL]
        return [name for name in close if name != self.winner and name in self.plan.tasks]

    def ledger(self, rows: Array) -> Ledger:
        """Give the ledger on which answers to some rows are priced."""
        blocks = blocks_of(self.intake.data.groups, self.intake.data.time)
        return Ledger(self.intake.table, self.intake.actual, self.intake.weight, blocks, rows, cross_validated=True)

    @cached_property
    def winner_cost(self) -> Estimate:
        """The cost per row of choosing a winner without a fold's rows and then using it on them."""
        return self.ledger(self.judged).cost(self.judged_answers())

    @cached_property
    def judged(self) -> Array:
        """The rows of the folds that have `choices`, each once."""
        if not self.choices:
            raise MisclassError("There are too few rows of the rarer class to test the choice. Bring more of them.")
        return np.concatenate([self.plan.splits.outer[fold].test for fold in self.choices])

    def judged_answers(self, name: str | None = None) -> Array:
        """Give a method's answers to the `judged` rows; by default those of each fold's own choice."""
        results = [self.results[name or chosen][fold] for fold, chosen in self.choices.items()]
        return np.concatenate([result.arrays["answers"] for result in results])

    @cached_property
    def choices(self) -> dict[int, str]:
        """For each fold of the first repeat, the method that is cheapest on that fold's training rows alone."""
        folds = self.plan.splits.outer[: self.plan.splits.n_folds]
        judging_splits = folds + self.plan.splits.inner
        judged = {}
        for name, results in self.results.items():
            inner = self._inner_results.get(name, [])
            if name in self.plan.tasks and not any(result.failure for result in inner):
                judged[name] = results[: len(folds)] + inner

        choices = {}
        for fold_number, fold in enumerate(folds):
            is_known = np.zeros(len(self.intake.actual), bool)
            is_known[fold.train] = True
            totals = []
            for number, split in enumerate(judging_splits):
                usable = is_known[split.test]
                if is_known[split.train].all() and usable.any():
                    paid = [self._weighted_costs(split, results[number]) for results in judged.values()]
                    totals.append(np.array(paid)[:, usable].sum(axis=1))
            if totals:
                choices[fold_number] = list(judged)[arithmetic.unit_free(np.sum(totals, axis=0)).argmin()]
        return choices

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

    def action_shares(self, name: str) -> dict[str, float]:
        """Give the share of the rows that a method gives each action."""
        actions = list(map(text_of, self.intake.actions))
        if name == "constant":  # whose answer may differ from fold to fold
            return {action: float(action == self.constant_answer) for action in actions}
        weight = self.intake.weight[self.tested]
        shares = np.bincount(self.answers(name), weight, len(actions)) / weight.sum()
        return dict(zip(actions, shares.tolist(), strict=True))

    def limit_use(self, name: str, limit: Limit) -> float:
        """Give how much of a limit a method uses, per row."""
        [action] = positions([limit.action], self.intake.actions)
        use = limit.use(self.intake.data.X)[self.tested] * (self.answers(name) == action)
        return float(np.average(use, weights=self.intake.weight[self.tested]))

    def confusion(self) -> Confusion:
        """Sum up the answers to the `judged` rows, so that the money is that of `winner_cost`."""
        actual, answers = self.intake.actual[self.judged], self.judged_answers()
        weight = self.intake.weight[self.judged] / self.intake.weight[self.judged].mean()
        paid = arithmetic.realised(arithmetic.of_rows(self.intake.table, self.judged), actual, answers)
        rows = np.zeros(self.intake.table.shape[1:])
        money = np.zeros_like(rows)
        np.add.at(rows, (actual, answers), weight)
        np.add.at(money, (actual, answers), paid * weight)
        return Confusion(whole_numbers(rows), money)

    @cached_property
    def constant_answer(self) -> str:
        """The action that costs least, within the limits, if every row gets it."""
        model = build(self.plan.tasks["constant"], self.plan.seed, self.intake.drop)
        with warnings.catch_warnings(action="ignore"):  # the winner's own fit gives them
            [answer] = fit_alone(model, self.intake.data, slice(None)).predict(self.intake.data.X.iloc[:1])
        return text_of(answer)

    def money(self, value: float) -> str:
        """Write an amount with its currency, if that is known."""
        return f"{amount(value)} {self.plan.settings.currency or ''}".rstrip()

    @cached_property
    def costly_class(self) -> int:
        """The class on which the dearest mistake is made."""
        return dearest(self.intake.costs, self.intake.mean_costs).actual

    def calibration(self) -> pd.DataFrame:
        """Set the winner's probabilities of the costly class against what happened."""
        stated = self.probabilities(self.winner)[:, self.costly_class]
        happened = self.intake.actual[self.tested] == self.costly_class
        return calibration_curve(stated, happened, weight=self.intake.weight[self.tested])

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """Each method's cost per row when mistakes on the costly class cost `FACTORS` times as much."""
        sweep = Sweep(self.intake, self.tested, self.costly_class)
        costs = {}
        for name in self.leaderboard.method:
            rule = self.rule(name)
            if rule in (Rule.TRAINED, Rule.BLIND):
                costs[name] = sweep.keeping(self.answers(name))
            else:
                limits = as_limits(self.plan.tasks[name].params.get("limits"))
                costs[name] = sweep.deciding_afresh(self.answers(name), self.probabilities(name), rule, limits)
        return pd.DataFrame(costs, FACTORS)

    @property
    def method_sweep(self) -> pd.DataFrame:
        """The `sweep` of those that could be the winner."""
        return self.sweep[[name for name in self.sweep.columns if name in self.plan.tasks]]

    def rule(self, name: str) -> Rule:
        """Say when a method's costs enter. A foreign estimator, like today's rule, counts as trained on them."""
        task = self.plan.tasks.get(name)
        if task and task.estimator is None:
            return METHODS[name].rule
        if task and isinstance(task.estimator, CostClassifier):
            return rule_of(task.estimator)
        return Rule.TRAINED


def _by_method(units: list[Unit], store: Store, purpose: str) -> dict[str, list[Result]]:
    return {cell.method: [store[entry.key] for entry in entries] for cell, entries in cells(units, purpose).items()}
