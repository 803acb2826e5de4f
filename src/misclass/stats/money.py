"""What answers cost and save per row, with intervals that allow for dear mistakes that did not happen to occur."""

import numpy as np

from misclass.arrays import Array
from misclass.costs.arithmetic import of_rows
from misclass.stats.intervals import Estimate, Unit, estimate_mean

# In a cross-validation each row also trains the models that answer the others, so a chance pattern in the table
# flatters all folds at once. No formula gives the effect. This covers it on tables without signal, where it is largest.
_CROSS_VALIDATION_STRETCH = 1.15


class Ledger:
    """Labelled rows with their costs, on which any answers can be priced.

    Parameters
    ----------
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        The rows' costs.
    actual : ndarray of shape (n_rows,)
        Each row's class, as a number.
    weight : ndarray of shape (n_rows,), optional
        How much each row counts.
    blocks : ndarray of shape (n_rows,), optional
        From `blocks_of`. Rows with the same number are resampled together.
    rows : ndarray of shape (n_answers,), optional
        The rows that the answers are for; by default all. A row that is answered several times, as in a repeated
        cross-validation, is still one piece of evidence.
    cross_validated : bool, default=False
        Whether the answers are out-of-fold ones, which widens the intervals.
    """

    def __init__(
        self,
        table: Array,
        actual: Array,
        weight: Array | None = None,
        blocks: Array | None = None,
        rows: Array | None = None,
        cross_validated: bool = False,
    ) -> None:
        self._stretch = _CROSS_VALIDATION_STRETCH if cross_validated else 1.0
        weight = np.ones(len(actual)) if weight is None else weight
        rows = np.arange(len(actual)) if rows is None else rows
        self._table = of_rows(table, rows)
        self._actual = actual[rows]
        self._weight = weight[rows]
        self._units = np.unique(rows if blocks is None else blocks[rows], return_inverse=True)[1]
        self._answers_per_row = len(rows) / len(np.unique(rows))

    def cost(self, answers: Array) -> Estimate:
        """Estimate what answers like these, given as the actions' numbers, cost per row."""
        return self._estimate(self._cost_by_class(answers))

    def saving(self, answers: Array, rival_answers: Array) -> Estimate:
        """Estimate how much less they cost than a rival's. With `low` above 0, they are significantly cheaper."""
        return self._estimate(self._cost_by_class(rival_answers) - self._cost_by_class(answers))

    def _cost_by_class(self, answers: Array) -> Array:
        """Give what each answer would cost if its row were of each class."""
        table_rows = np.zeros_like(answers) if len(self._table) == 1 else np.arange(len(answers))
        return self._table[table_rows, :, answers]

    def _estimate(self, by_class: Array) -> Estimate:
        values = by_class[np.arange(len(by_class)), self._actual]
        totals = np.bincount(self._units, values * self._weight)
        weights = np.bincount(self._units, self._weight)
        counts = weights > 0
        estimate = estimate_mean(totals[counts], weights[counts], self._surprises(by_class))
        value, low, high = estimate.widened(self._stretch)
        least, most = by_class.min(), by_class.max()
        return Estimate(value, float(min(value, max(low, least))), float(max(value, min(high, most))))

    def _surprises(self, by_class: Array) -> list[Unit]:
        """Imagine one more heavy row of each class, with the best and the worst outcome to expect among that many.

        Any row might have been of that class, so all the rows show what it could cost. That is how a dear mistake
        counts although none was seen. Outcomes of 0 are no surprise, and however many they are, they hide no other.
        """
        surprises = []
        for label, outcomes in enumerate(by_class.T):
            is_member = self._actual == label
            n_members = is_member.sum() / self._answers_per_row
            heaviest = self._weight[is_member].max() if n_members else self._weight.mean()
            weight = heaviest * self._answers_per_row
            tail = 1 / (n_members + 2)
            extremes = np.quantile(outcomes[outcomes != 0], [tail, 1 - tail]) if outcomes.any() else [0.0]
            surprises += [Unit(outcome * weight, weight) for outcome in extremes]
        return surprises
