"""A model's answers to the evaluated rows, with their prices."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions
from misclass.decision import arithmetic
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.ledger import Ledger
from misclass.decision.policy import Policy
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query, choose
from misclass.stats.intervals import Estimate
from misclass.workflows.case import Case


@dataclass
class Answers:
    """What `predict` answers for some rows, under some costs.

    Attributes
    ----------
    case : Case
        The rows and the costs.
    policy : Policy
        What chose the answers.
    chosen : ndarray of shape (n_rows,)
        Each row's answer, as an index into the case's actions.
    expectations : Ledger
        What the model expects each action to cost, by its own probabilities.
    keeps_own : list of str
        What the model was given but cannot decide by without a refit: costs, base rates or both.
    """

    case: Case
    policy: Policy
    chosen: Array
    expectations: Ledger
    keeps_own: list[str]

    @classmethod
    def of(cls, model: CostClassifier, case: Case, query: Query) -> Self:
        """Let the model decide by the case's costs and base rates, as far as it can."""
        table = case.table
        policy, keeps_own = _adapt(model.policy_, case.costs, case.base_rates)
        choices = choose(model, query, policy)

        chosen = np.array(positions(policy.actions, case.actions))[choices.actions]
        if NOT_FOUND in chosen:
            unpriced = policy.actions[np.unique(choices.actions[chosen == NOT_FOUND])]
            raise MisclassError(f"The model answers {listing(unpriced)}, which the costs lack. Add that to the costs.")
        probabilities = choices.probabilities
        if policy.is_uplift:
            probabilities = probabilities[:, :, positions(case.actions, policy.actions)]
        expected_costs = arithmetic.expected(probabilities, table[:, : len(model.classes_)])
        return cls(case, policy, chosen, case.ledger.with_figures(expected_costs), keeps_own)

    def paid(self) -> Estimate:
        """Estimate the cost per row from the rows that have an outcome."""
        return self.case.seen().cost(self.chosen[self.case.is_labelled])

    def expected(self, rows: Array) -> float:
        """Give the cost per row that the model expects of the rows that a mask selects."""
        return self.expectations.take(rows).mean(self.chosen[rows])

    def shares(self) -> dict[str, float]:
        """Give the share of the rows that get each action."""
        return self.case.by_action(self.case.ledger.action_shares(self.chosen))


def _adapt(policy: Policy, costs: CostMatrix, base_rates: dict[str, float] | None) -> tuple[Policy, list[str]]:
    keeps_own = []
    try:
        policy = policy.adapted(costs=costs)
    except MisclassError:
        keeps_own.append("costs")
    try:
        policy = policy.adapted(base_rates=base_rates or None)
    except MisclassError:
        keeps_own.append("base rates")
    return policy, keeps_own
