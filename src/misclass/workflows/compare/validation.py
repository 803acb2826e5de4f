"""The out-of-fold answers of a finished comparison, and which method wins on them."""

import warnings
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.data.rows import Split
from misclass.decision.arithmetic import unit_free
from misclass.decision.choosing import Rule
from misclass.decision.costs.describe import dearest
from misclass.decision.ledger import Ledger
from misclass.decision.policy import Policy
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import choose, query_for, rule_of
from misclass.estimators.registry import all_methods
from misclass.runner.results import Result, Store
from misclass.runner.units import Unit, cells
from misclass.runner.worker import fit_task
from misclass.workflows.compare.plan import BASELINES, CONSTANT, CURRENT, ComparisonPlan


class CrossValidation:
    """Every method's answers to rows that it had not seen.

    There are two sets of rows. The *tested* rows rank the methods. The *judged* rows show what the winner will cost:
    each of them is answered by the method that was cheapest without it, so the choice does not flatter that figure.

    Attributes
    ----------
    plan : ComparisonPlan
        What was run.
    case : Case
        The table and its costs.
    results : dict of str to list of Result
        For each method on the board, its result on each outer split.
    skipped : dict of str to str
        The methods that were left out, or failed on an outer split, with the reason.
    """

    def __init__(self, plan: ComparisonPlan, units: list[Unit], store: Store) -> None:
        self.plan = plan
        self.case = plan.case
        self.skipped = dict(plan.skipped)
        self.results: dict[str, list[Result]] = {}
        self._inner_results = _by_method(units, store, "inner")

        outer_results = _by_method(units, store, "scores")
        for name in plan.tasks:  # whose order decides ties, however the work was bundled
            failures = [result.failure for result in outer_results[name] if result.failure]
            if not failures:
                self.results[name] = outer_results[name]
            elif name == CONSTANT or (name in BASELINES and not self.case.requirements):
                raise MisclassError(f"Even the baseline {name} cannot run on this table. {failures[0]}")
            else:
                self.skipped[name] = failures[0]
        if not self.constant_may_win:
            plan.remarks[CONSTANT] = "no single action meets the requirements, so it ignores them and cannot win"
            if not self.candidates:
                failed = [name for name in plan.tasks if name in self.skipped]
                why = f" With {failed[-1]}: {self.skipped[failed[-1]]}" if failed else " Compare a model too."
                raise MisclassError(f"No method meets the requirements.{why}")

    # The tested rows

    @cached_property
    def tested(self) -> Ledger:
        """The test rows of all outer splits, end to end. A repeated cross-validation has each row several times."""
        return self._ledger(self.plan.splits.outer)

    def answers(self, name: str) -> Array:
        """Give the answers of an entry of the board to the `tested` rows."""
        if name in (CONSTANT, CURRENT):
            return self.rival_answers(name, self.tested.rows)
        return np.concatenate([result.arrays["answers"] for result in self.results[name]])

    def probabilities(self, name: str) -> Array:
        """Give a method's probabilities for the `tested` rows."""
        return np.concatenate([result.arrays["probabilities"] for result in self.results[name]])

    @cached_property
    def mean_costs(self) -> pd.Series:
        """The cost per row of each method and of today's rule, cheapest first."""
        names = [*self.results, *([CURRENT] if CURRENT in self.rivals else [])]
        cost = pd.Series({name: self.tested.mean(self.answers(name)) for name in names})
        return cost.iloc[np.argsort(unit_free(cost.to_numpy()), kind="stable")]

    @cached_property
    def winner(self) -> str:
        """The cheapest method. Today's decisions are none, since they cannot be made for new rows."""
        return next(filter(self.may_win, self.mean_costs.index))

    def may_win(self, name: str) -> bool:
        """Tell whether an entry of the board is a method that meets the requirements."""
        return name in self.results and (name != CONSTANT or self.constant_may_win)

    # The rivals

    @property
    def rivals(self) -> list[str]:
        """What would be done without a model: today's rule first if it is known, and the constant answer."""
        return [CONSTANT] if self.case.current is None else [CURRENT, CONSTANT]

    @cached_property
    def _constant(self) -> CostClassifier:
        with warnings.catch_warnings(action="ignore"):  # the winner's own fit gives them
            return fit_task(self.plan.tasks[CONSTANT], self.plan.options.seed, self.case.data)

    @cached_property
    def constant_may_win(self) -> bool:
        """Whether a single action meets the requirements. If none does, the constant is only a yardstick."""
        return not self.case.requirements or self._constant.policy_.meets_requirements()

    @cached_property
    def constant_action(self) -> int:
        """The action that costs least, within the limits, if every row gets it that the hard rules allow."""
        return int(self._ask_constant(slice(1), replace(self._constant.policy_, never=()))[0])

    @cached_property
    def _constant_answers(self) -> Array:
        if self.case.never:
            return self._ask_constant(slice(None), self._constant.policy_)
        return np.full(len(self.case.data), self.constant_action)

    def _ask_constant(self, rows: slice, policy: Policy) -> Array:
        with warnings.catch_warnings(action="ignore"):
            chosen = choose(self._constant, query_for(self._constant, self.case.data.X.iloc[rows]), policy).actions
        return np.array(positions(policy.actions, self.case.actions))[chosen]

    def rival_answers(self, name: str, rows: Array) -> Array:
        """Give a rival's answers to some rows. The constant is one action, although a fold alone may favour another."""
        if name == CURRENT and self.case.current is not None:
            return self.case.current[rows]
        return self._constant_answers[rows]

    # The judged rows

    @cached_property
    def judged(self) -> Ledger:
        """The rows of the folds that have `choices`, each once."""
        if not self.choices:
            raise MisclassError("There are too few rows of the rarer class to test the choice. Bring more of them.")
        return self._ledger([self.plan.splits.outer[fold] for fold in self.choices])

    def judged_answers(self, name: str | None = None) -> Array:
        """Give the answers of an entry of the board to the `judged` rows; by default those of each fold's own choice.

        Where the constant wins, its one action is what will be saved, so that is the default.
        """
        if name is None and self.winner == CONSTANT:
            name = CONSTANT
        if name in (CONSTANT, CURRENT):
            return self.rival_answers(name, self.judged.rows)
        return self.of_choices("answers", name)

    def of_choices(self, array: str, name: str | None = None) -> Array:
        """Give the `answers` or `probabilities` for the `judged` rows: of a method, or else of each fold's choice."""
        results = [self.results[name or chosen][fold] for fold, chosen in self.choices.items()]
        return np.concatenate([result.arrays[array] for result in results])

    @property
    def candidates(self) -> list[str]:
        """The methods among which each fold chooses. With uplift, the constant is what they must then beat."""
        others = (CONSTANT, *self.plan.members) if self.plan.options.uplift else ()
        return [name for name in self.results if name not in others and self.may_win(name)]

    @cached_property
    def choices(self) -> dict[int, str]:
        """For each fold of the first repeat, the method that is cheapest on that fold's training rows alone."""
        folds = self.plan.splits.outer[: self.plan.splits.n_folds]
        contenders = [name for name in self.candidates if name not in self.plan.beaten]
        contenders = contenders or [self.winner]  # if the method that beat them all has failed in a repeat
        candidates = {
            name: self.results[name][: len(folds)] + self._inner_results.get(name, [])
            for name in contenders
            if not any(result.failure for result in self._inner_results.get(name, []))
        }
        if len(candidates) < 2 and (self.plan.options.uplift or self.plan.beaten):
            return dict.fromkeys(range(len(folds)), next(iter(candidates or contenders)))
        splits = folds + self.plan.splits.inner
        paid = []  # for each split, by candidate and test row
        for number, split in enumerate(splits):
            ledger = self.case.ledger.take(split.test)
            answers = [results[number].arrays["answers"] for results in candidates.values()]
            paid.append(np.array([ledger.paid(of_one) for of_one in answers]) * ledger.weight)

        choices = {}
        for number, fold in enumerate(folds):
            is_known = np.zeros(len(self.case.data), bool)
            is_known[fold.train] = True
            if (time := self.case.data.time) is not None:  # the rows in a gap before the fold may choose too
                is_known = time < time[fold.test].min()
            totals = [
                of_split[:, is_known[split.test]].sum(axis=1)
                for split, of_split in zip(splits, paid, strict=True)
                if is_known[split.train].all() and is_known[split.test].any()
            ]
            if totals:
                choices[number] = list(candidates)[unit_free(np.sum(totals, axis=0)).argmin()]
        return choices

    def _ledger(self, splits: list[Split]) -> Ledger:
        ledger = self.case.ledger.take(np.concatenate([split.test for split in splits])).cross_validated()
        return ledger if self.case.data.time is None else ledger.in_time_order()

    # The methods

    @cached_property
    def costly_class(self) -> int:
        """The class on which the dearest mistake is made. With uplift, it is the one that costs most."""
        if self.plan.options.uplift:
            return int(self.case.mean_costs.mean(axis=1).argmax())
        return dearest(self.case.costs, self.case.mean_costs).actual

    def rule(self, name: str) -> Rule:
        """Say when a method's costs enter. A foreign estimator, like today's rule, counts as trained on them."""
        task = self.plan.tasks.get(name)
        if task and task.estimator is None:
            return all_methods()[name].rule
        if task and isinstance(task.estimator, CostClassifier):
            return rule_of(task.estimator)
        return Rule.TRAINED


def _by_method(units: list[Unit], store: Store, purpose: str) -> dict[str, list[Result]]:
    return {cell.method: [store[entry.key] for entry in entries] for cell, entries in cells(units, purpose).items()}
