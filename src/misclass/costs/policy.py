"""The one step from probabilities to actions."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

import numpy as np
import pandas as pd

from misclass.arrays import Array, normalised
from misclass.costs import arithmetic
from misclass.costs.matrix import CostMatrix, CostsLike, as_costs
from misclass.errors import MisclassError

_TIE = 1e-10  # relative; rounding must not decide between actions, or the currency would


class Rule(Enum):
    """When the costs enter a method."""

    MINIMUM_RISK = "at the decision, row by row"
    MEAN_RISK = "at the decision, as class means"
    MOVED = "at the decision, as a factor for each class"
    BLIND = "never"
    TRAINED = "in training"


@dataclass(frozen=True, eq=False)
class Policy:
    """Turns a model's probabilities into actions. Nothing else does.

    Attributes
    ----------
    rule : Rule
        How the costs enter.
    costs : CostMatrix
        The costs by name.
    classes : ndarray of shape (n_classes,)
        The labels, in the order of the probabilities.
    mean_costs : ndarray of shape (n_classes, n_actions)
        The costs' class means over the training rows.
    priors : ndarray of shape (n_classes,)
        The classes' shares of the training rows.
    given_class_costs : ndarray of shape (n_classes,), optional
        Decide ties in place of the class costs that follow from `mean_costs`.
    """

    rule: Rule
    costs: CostMatrix
    classes: Array
    mean_costs: Array
    priors: Array
    given_class_costs: Array | None = None

    @property
    def actions(self) -> Array:
        """The labels of the actions, which `choose` numbers."""
        return self.classes

    def table(self, frame: pd.DataFrame) -> Array:
        """Give these rows' costs as `[row, class, action]`."""
        return self.costs.to_array(self.classes, frame)

    def choose(self, scores: Array, frame: pd.DataFrame | None = None) -> Array:
        """Choose each row's action.

        Parameters
        ----------
        scores : ndarray of shape (n_rows, n_classes)
            Probabilities, or the outputs of a model that was trained on the costs.
        frame : DataFrame, optional
            The rows, of which only a rule that looks at each row's own costs reads the formulas' columns.

        Returns
        -------
        ndarray of shape (n_rows,)
            Indices into `actions`.
        """
        table = self.table(frame) if self.rule is Rule.MINIMUM_RISK else self.mean_costs[None]
        return self.choose_by_table(scores, table)

    def choose_by_table(self, scores: Array, table: Array) -> Array:
        """Choose as `choose` does, given the rows' costs as `[row, class, action]`."""
        losses = self._losses(scores, table)
        slack = _TIE * np.abs(losses).max(axis=1, keepdims=True)
        is_best = losses <= losses.min(axis=1, keepdims=True) + slack
        order = self.preference()
        return order[is_best[:, order].argmax(axis=1)]

    def preference(self) -> Array:
        """Give the actions in the order in which they win ties: the costliest class, then the rarest."""
        class_costs = self.given_class_costs
        if class_costs is None:
            class_costs = arithmetic.class_costs(self.mean_costs)
        return np.lexsort((self.priors, -class_costs))

    def moved(self, probabilities: Array) -> Array:
        """Apply threshold-moving: multiply each output by its class's cost, and renormalise."""
        return normalised(probabilities * arithmetic.class_costs(self.mean_costs))

    def with_costs(self, costs: CostsLike | None) -> Self:
        """Give the policy for other costs.

        Parameters
        ----------
        costs : CostMatrix, mapping, DataFrame, path or None
            The new costs; None keeps the present ones.

        Returns
        -------
        Policy
            For the same model.

        Raises
        ------
        MisclassError
            If the model would have been trained otherwise under these costs.
        """
        if costs is None:
            return self
        new_costs = as_costs(costs, self.classes)
        if new_costs == self.costs:
            return self
        return replace(self, costs=new_costs, mean_costs=self._mean_costs_under(new_costs))

    def _losses(self, scores: Array, table: Array) -> Array:
        """Give what the rule minimises, for each row and action."""
        match self.rule:
            case Rule.MINIMUM_RISK:
                return arithmetic.expected(scores, table)
            case Rule.MEAN_RISK:
                return scores @ self.mean_costs
            case Rule.MOVED:
                return -self.moved(scores)
            case Rule.BLIND | Rule.TRAINED:
                return -scores

    def _mean_costs_under(self, new_costs: CostMatrix) -> Array:
        if new_costs.columns:
            # Their class means would need the training rows; these rules use the means only to break ties.
            if self.rule in (Rule.MINIMUM_RISK, Rule.BLIND):
                return self.mean_costs
            raise _needs_refit()

        [matrix] = new_costs.to_array(self.classes)
        if self.rule is Rule.MOVED:
            arithmetic.require_positive(arithmetic.class_costs(matrix), self.classes, "Threshold-moving")
        if self.rule is Rule.TRAINED and not self._differs_only_in_unit(matrix):
            raise _needs_refit()
        return matrix

    def _differs_only_in_unit(self, matrix: Array) -> bool:
        if self.costs.columns:
            return False
        return np.allclose(arithmetic.unit_free(matrix), arithmetic.unit_free(self.mean_costs), rtol=1e-9, atol=0)


def _needs_refit() -> MisclassError:
    return MisclassError(
        "This model needs a refit for these costs, because it learned from its own. Fit it again, or use auto or a "
        "min-risk method, which take any new costs."
    )
