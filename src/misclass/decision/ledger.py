"""What each row costs under each action. Every cost, saving and interval that is stated is read from here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from misclass._utils.arrays import Array, whole_numbers
from misclass.decision.arithmetic import given_class, of_rows
from misclass.stats.intervals import Estimate, Observation, estimate_mean

# In a cross-validation each row also trains the models that answer the others, so a chance pattern in the table
# flatters all folds at once. No formula gives the effect. This covers it on tables without signal, where it is largest.
_CROSS_VALIDATION_STRETCH = 1.15
# Periods are resampled as if they were independent, but a good or bad spell can last over several.
_TIME_ORDER_STRETCH = 1.3


class Confusion(NamedTuple):
    """Rows and money by actual class and action."""

    rows: Array
    money: Array


@dataclass(frozen=True, eq=False)
class Ledger:
    """An estimate of each row's cost under each action, on which any answers can be priced.

    Answers are the actions' numbers, one for each row.

    Attributes
    ----------
    costs : ndarray of shape (n_rows, n_actions)
        The estimates. Where a row's outcome is known and no action changes it, they are exact.
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        What each row would cost if it were of each class. The intervals allow for dear mistakes that did not occur.
    actual : ndarray of shape (n_rows,)
        Each row's class, as a number.
    weight : ndarray of shape (n_rows,)
        How much each row counts.
    rows : ndarray of shape (n_rows,)
        Each row's number in its table. A repeated cross-validation has a row several times, as one piece of evidence.
    blocks : ndarray of shape (n_rows,)
        Rows with the same number are resampled together.
    stretch : float
        A factor on the width of the intervals.
    is_explored : ndarray of bool of shape (n_rows,), optional
        The rows whose outcome is known only by a small chance. Each stands for many, and could have been of any class.
    """

    costs: Array
    table: Array
    actual: Array
    weight: Array
    rows: Array
    blocks: Array
    stretch: float = 1.0
    is_explored: Array | None = None

    @classmethod
    def of_outcomes(cls, table: Array, actual: Array, weight: Array | None = None, blocks: Array | None = None) -> Self:
        """Price rows by their known classes. Without `blocks`, each row is resampled alone."""
        rows = np.arange(len(actual))
        weight = np.ones(len(actual)) if weight is None else weight
        return cls(given_class(table, actual), table, actual, weight, rows, rows if blocks is None else blocks)

    def take(self, index: Array) -> Self:
        """Select rows by a mask or by their numbers, repeats included."""
        per_row = {name: getattr(self, name)[index] for name in ("costs", "actual", "weight", "rows", "blocks")}
        is_explored = None if self.is_explored is None else self.is_explored[index]
        return replace(self, table=of_rows(self.table, index), is_explored=is_explored, **per_row)

    def cross_validated(self) -> Self:
        """Give the ledger for out-of-fold answers, whose intervals are wider."""
        return replace(self, stretch=self.stretch * _CROSS_VALIDATION_STRETCH)

    def in_time_order(self) -> Self:
        """Give the ledger for blocks that are periods, whose intervals are wider."""
        return replace(self, stretch=self.stretch * _TIME_ORDER_STRETCH)

    def with_table(self, table: Array) -> Self:
        """Give the ledger of the same outcomes under other costs."""
        return replace(self, costs=given_class(table, self.actual), table=table)

    def with_figures(self, by_action: Array) -> "Ledger":
        """Give the ledger of a figure that does not depend on the class, such as an expected cost or a limit's use."""
        per_row = np.zeros_like(self.actual), self.weight, self.rows, self.blocks
        return Ledger(by_action, by_action[:, None], *per_row, self.stretch, self.is_explored)

    def actions_of(self, answers: Array) -> Array:
        """Give the action that each answer stands for. Only a log has answers that are not actions."""
        return answers

    def is_untried(self, answers: Array) -> Array:
        """Mark the rows on which nothing shows what their answer costs. Only a log has any."""
        return np.zeros(len(answers), bool)

    def untried_share(self, answers: Array) -> float:
        """Give the share of such rows."""
        return float(np.average(self.is_untried(answers), weights=self.weight))

    def paid(self, answers: Array) -> Array:
        """Give what each row's answer costs."""
        return self.costs[np.arange(len(answers)), answers]

    def mean(self, answers: Array) -> float:
        """Give what answers cost per row, without an interval."""
        return float(np.average(self.paid(answers), weights=self.weight))

    def cost(self, answers: Array) -> Estimate:
        """Estimate what answers like these cost per row."""
        return self._estimate(self.paid(answers), self._by_class(answers))

    def saving(self, answers: Array, rival_answers: Array) -> Estimate:
        """Estimate how much less they cost than a rival's. With `low` above 0, they are significantly cheaper."""
        by_class = self._by_class(rival_answers) - self._by_class(answers)
        return self._estimate(self.paid(rival_answers) - self.paid(answers), by_class)

    def action_shares(self, answers: Array) -> Array:
        """Give the share of the rows that get each action."""
        return np.bincount(self.actions_of(answers), self.weight, self.costs.shape[1]) / self.weight.sum()

    def confusion(self, answers: Array) -> Confusion:
        """Sum up the rows and the money by class and action, with weights that are 1 on average."""
        weight = self.weight / self.weight.mean()
        rows, money = np.zeros((2, *self.table.shape[1:]))
        np.add.at(rows, (self.actual, answers), weight)
        np.add.at(money, (self.actual, answers), self.paid(answers) * weight)
        return Confusion(whole_numbers(rows), money)

    def _by_class(self, answers: Array) -> Array:
        """Give what each answer would cost if its row were of each class."""
        table_rows = np.zeros_like(answers) if len(self.table) == 1 else np.arange(len(answers))
        return self.table[table_rows, :, answers]

    @cached_property
    def _block_numbers(self) -> Array:
        return np.unique(self.blocks, return_inverse=True)[1]

    @cached_property
    def _answers_per_row(self) -> float:
        return len(self.rows) / len(np.unique(self.rows))

    def _estimate(self, values: Array, by_class: Array) -> Estimate:
        totals = np.bincount(self._block_numbers, values * self.weight)
        weights = np.bincount(self._block_numbers, self.weight)
        counts = weights > 0
        estimate = estimate_mean(totals[counts], weights[counts], self._pseudo_observations(by_class))
        value, low, high = estimate.widen(self.stretch)
        least, most = by_class.min(), by_class.max()
        return Estimate(value, float(min(value, max(low, least))), float(max(value, min(high, most))))

    def _pseudo_observations(self, by_class: Array) -> list[Observation]:
        """For each class, make up one more of its heaviest rows, once with a low and once with a high value.

        Any row might have been of that class, so all rows show what it could cost. That is how a dear mistake counts
        although none was seen. The two values are the extremes to expect among as many rows as the class has. Values
        of 0 are left out, so that many of them do not hide the others. Explored rows get their own.
        """
        if self.is_explored is not None:
            parts = [(self.take(rows), by_class[rows]) for rows in (self.is_explored, ~self.is_explored) if rows.any()]
            return [row for part, of_part in parts for row in part._extreme_rows(of_part)]  # noqa: SLF001
        return self._extreme_rows(by_class)

    def _extreme_rows(self, by_class: Array) -> list[Observation]:
        observations = []
        for label, values in enumerate(by_class.T):
            is_member = self.actual == label
            n_members = is_member.sum() / self._answers_per_row
            heaviest = self.weight[is_member].max() if n_members else self.weight.mean()
            weight = heaviest * self._answers_per_row
            tail = 1 / (n_members + 2)
            extremes = np.quantile(values[values != 0], [tail, 1 - tail]) if values.any() else [0.0]
            observations += [Observation(value * weight, weight) for value in extremes]
        return observations
