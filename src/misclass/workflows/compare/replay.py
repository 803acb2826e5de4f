"""Deciding tested rows again under other costs or limits, from the probabilities that they already have."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.decision.arithmetic import class_means, of_rows
from misclass.decision.choosing import Rule
from misclass.decision.ledger import Ledger
from misclass.decision.limits import Limit
from misclass.decision.policy import Policy
from misclass.decision.pricing_rows import PricingRows
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.limit_prices import MOST_PRICING_ROWS
from misclass.estimators.query import rule_of
from misclass.workflows.case import Case
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.validation import CrossValidation


@dataclass(frozen=True, eq=False)
class Scenario:
    """The rows of a case under other costs or limits.

    Attributes
    ----------
    case : Case
        The rows, with the costs and the limits that were stated.
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        The costs in their place.
    limits : tuple of Limit
        The limits in their place.
    """

    case: Case
    table: Array
    limits: tuple[Limit, ...]

    def reprice(self, ledger: Ledger) -> Ledger:
        """Give a ledger of some of the rows under these costs."""
        return ledger if self.table is self.case.table else ledger.with_table(of_rows(self.table, ledger.rows))

    @cached_property
    def mean_costs(self) -> Array:
        """The costs' class means."""
        return class_means(self.table, self.case.actual, self.case.weight)


@dataclass(frozen=True, eq=False)
class Replay:
    """What methods that decide alike said about some rows.

    Attributes
    ----------
    policy : Policy
        The refitted winner's, for all that binds every method.
    rule : Rule
        How these methods decide.
    ledger : Ledger
        Of the rows.
    frame : DataFrame
        Their columns.
    probabilities : ndarray
        Their probabilities, at the base rates already.
    answers : ndarray of shape (n_rows,)
        Their answers under the stated costs and limits.
    needs_refit : bool
        Whether the costs entered the training. Other costs then leave the answers as they are.
    """

    policy: Policy
    rule: Rule
    ledger: Ledger
    frame: pd.DataFrame
    probabilities: Array
    answers: Array
    needs_refit: bool

    @classmethod
    def of(
        cls,
        validation: CrossValidation,
        policy: Policy,
        name: str,
        ledger: Ledger,
        probabilities: Array,
        answers: Array,
    ) -> Self:
        """Prepare to decide a ledger's rows as the named method does."""
        if name == CONSTANT:
            probabilities = np.tile(validation.case.class_shares, (len(answers), 1))
        frame, needs_refit = validation.case.data.X.iloc[ledger.rows], validation.rule(name) is Rule.TRAINED
        return cls(policy, deciding_rule(validation, name), ledger, frame, probabilities, answers, needs_refit)

    def decide(self, scenario: Scenario) -> Array | None:
        """Give the rows' answers; None if what binds them cannot all hold."""
        if self.needs_refit and scenario.limits == scenario.case.limits:
            return self.answers
        return self.decide_at_new_prices(scenario)

    def decide_at_new_prices(self, scenario: Scenario) -> Array | None:
        """Price the limits and the requirements on these rows, and decide by that; None if they cannot all hold."""
        policy, ledger = self._policy_for(scenario), self.ledger
        table = of_rows(scenario.table, ledger.rows)
        sample = np.arange(0, len(ledger.rows), 1 + len(ledger.rows) // MOST_PRICING_ROWS)
        frame = self.frame if len(sample) == len(ledger.rows) else self.frame.iloc[sample]
        try:
            policy = policy.with_limits([]).with_limits(list(scenario.limits))
            per_row = self.probabilities[sample], ledger.actual[sample], ledger.weight[sample]
            rows = PricingRows.of(*per_row, frame, policy.columns)
            policy = policy.priced(list(scenario.limits), rows, of_rows(table, sample))
            return policy.settle(policy.stakes(self.probabilities, self.frame, table))
        except MisclassError:
            return None

    def _policy_for(self, scenario: Scenario) -> Policy:
        case, mean_costs = scenario.case, scenario.mean_costs
        if self.rule is Rule.MEAN_RISK:  # the ledger knows what each action costs on average, with uplift too
            by_action = np.average(scenario.reprice(case.ledger).costs, axis=0, weights=case.weight)
            mean_costs = np.tile(by_action, (len(case.classes), 1))
        return replace(
            self.policy,
            rule=self.rule,
            costs=case.costs,
            classes=case.classes,
            mean_costs=mean_costs,
            priors=case.class_shares,
            base_rates=None,
            todays_rule=case.data.todays_rule,
            tried=case.actions if self.probabilities.ndim == 3 else None,
        )


def deciding_rule(validation: CrossValidation, name: str) -> Rule:
    """Say how a method gets from probabilities to actions. In a user's pipeline, our estimator does that."""
    if name == CONSTANT:
        return Rule.MEAN_RISK
    estimator = validation.plan.tasks[name].estimator
    if estimator is None or isinstance(estimator, CostClassifier):
        return validation.rule(name)
    ours = [part for part in estimator.get_params().values() if isinstance(part, CostClassifier)]
    return rule_of(ours[-1]) if ours else Rule.TRAINED
