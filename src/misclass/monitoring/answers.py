"""A model's answers to the evaluated rows, with their prices."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.matrix import CostMatrix, action_labels
from misclass.costs.policy import Policy
from misclass.errors import MisclassError, listing
from misclass.methods.asking import choose
from misclass.methods.base import CostClassifier
from misclass.monitoring.intake import Intake
from misclass.names import NOT_FOUND, positions, text_of
from misclass.stats.intervals import Estimate
from misclass.stats.money import Ledger


@dataclass
class Answers:
    """What `predict` answers for some rows, under some costs.

    Attributes
    ----------
    intake : Intake
        The rows.
    policy : Policy
        What chose the answers.
    actions : ndarray of shape (n_actions,)
        The labels of the costs' answers.
    chosen : ndarray of shape (n_rows,)
        Each row's answer, as an index into `actions`.
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        The rows' costs.
    expected_costs : ndarray of shape (n_rows, n_actions)
        By the model's probabilities.
    keeps_own : list of str
        What the model was given but cannot decide by without a refit: costs, base rates or both.
    """

    intake: Intake
    policy: Policy
    actions: Array
    chosen: Array
    table: Array
    expected_costs: Array
    keeps_own: list[str]

    @classmethod
    def of(cls, model: CostClassifier, intake: Intake, costs: CostMatrix) -> Self:
        """Let the model decide by these costs and the rows' base rates, as far as it can, and price its answers."""
        table = costs.to_array(intake.classes, intake.query.frame)
        policy, keeps_own = _adapted(model.policy_, costs, intake.base_rates)
        choices = choose(model, intake.query, policy)

        actions = action_labels(costs, intake.classes)
        chosen = np.array(positions(policy.actions, actions))[choices.actions]
        if NOT_FOUND in chosen:
            unpriced = policy.actions[np.unique(choices.actions[chosen == NOT_FOUND])]
            raise MisclassError(f"The model answers {listing(unpriced)}, which the costs lack. Add that to the costs.")
        expected_costs = arithmetic.expected(choices.probabilities, table[:, : len(model.classes_)])
        return cls(intake, policy, actions, chosen, table, expected_costs, keeps_own)

    def ledger(self, rows: Array, blocks: Array | None) -> Ledger:
        """Give the ledger of the rows that a mask selects, which must have labels."""
        return Ledger(self.table, self.intake.actual, self.intake.weight, blocks, np.flatnonzero(rows))

    def paid(self, rows: Array, blocks: Array | None) -> Estimate:
        """Estimate the cost per row from the labelled rows that a mask selects."""
        return self.ledger(rows, blocks).cost(self.chosen[rows])

    def expected(self, rows: Array) -> float:
        """Give the cost per row that the model expects of the rows that a mask selects."""
        of_chosen = np.take_along_axis(self.expected_costs, self.chosen[:, None], axis=1)[:, 0]
        return float(np.average(of_chosen[rows], weights=self.intake.weight[rows]))

    def mean(self, by_action: Array, blocks: Array | None) -> Estimate:
        """Estimate the mean of a figure that is known for each row and action, whatever the row's class."""
        one_class = np.zeros(len(self.chosen), int)
        return Ledger(by_action[:, None], one_class, self.intake.weight, blocks).cost(self.chosen)

    def shares(self) -> dict[str, float]:
        """Give the share of the rows that get each action."""
        shares = np.bincount(self.chosen, self.intake.weight, len(self.actions)) / self.intake.weight.sum()
        return dict(zip(map(text_of, self.actions), shares.tolist(), strict=True))


def _adapted(policy: Policy, costs: CostMatrix, base_rates: dict[str, float]) -> tuple[Policy, list[str]]:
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
