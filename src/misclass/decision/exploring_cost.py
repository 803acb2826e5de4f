"""What exploring is expected to cost on the rows that were decided."""

from dataclasses import dataclass

import numpy as np

from misclass.decision.costs.describe import amount, percent
from misclass.decision.exploring import Decisions
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.decision.todays_rule import OPEN
from misclass.errors import listing, row_count


@dataclass
class ExploringCost:
    """Adds up, over any number of batches, what a policy's exploring costs against its usual actions."""

    policy: Policy

    def __post_init__(self) -> None:
        self._n_rows = self._n_changed = self._n_kept = 0
        self._cost = self._cost_of_kept = self._worst_of_kept = 0.0
        self._was_open = np.zeros(len(self.policy.actions), bool)

    def add(self, assessment: Assessment, decisions: Decisions) -> None:
        """Count some more rows."""
        if decisions.chances is None:
            return
        one_hot = np.eye(len(self.policy.actions))
        changes = decisions.chances - one_hot[decisions.usual]
        costs = np.vecdot(changes, assessment.expected_costs)
        self._n_rows += len(costs)
        self._n_changed += int((decisions.actions != decisions.choices).sum())
        self._cost += costs.sum()
        self._was_open |= (decisions.chances > (1 - (self.policy.explore or 0)) * one_hot[decisions.choices]).any(0)

        if (is_kept := assessment.stakes.kept != OPEN).any():
            by_class = np.vecdot(changes[is_kept, None], self.policy.table(assessment.frame[is_kept]))
            self._n_kept += int(is_kept.sum())
            self._cost_of_kept += costs[is_kept].sum()
            self._worst_of_kept += by_class.max(axis=1).sum()

    def notes(self) -> list[str]:
        """Say what was explored, and what that is expected to cost."""
        if not self._n_rows or not self.policy.explore:
            return []
        verb, total = "save" if self._cost < 0 else "cost", abs(self._cost)
        notes = [
            f"Exploring {percent(self.policy.explore)} gave {row_count(self._n_changed)} another action than the "
            f"model's. It is expected to {verb} {amount(total)} in all, or {amount(total / self._n_rows)} per row."
        ]
        if self._n_kept:
            notes.append(
                f"Of that, {amount(self._cost_of_kept)} is a guess for {row_count(self._n_kept)} that would keep "
                f"today's action, of which the model knows nothing. With the worst outcomes it is "
                f"{amount(self._worst_of_kept)}."
            )
        if not self._was_open.all():
            cause = "rules and limits" if self.policy.never else "limits"
            notes.append(f"The {cause} leave no room to explore {listing(self.policy.actions[~self._was_open])}.")
        return notes
