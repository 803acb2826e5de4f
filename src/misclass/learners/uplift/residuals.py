"""What a constant effect leaves unexplained. The members learn from that how the effects differ by row.

They all fit the R-learner's equation (Nie & Wager 2021), with the chance of each action taken off its indicator:

    residual = variance * sum over actions of (was it taken - its chance) * deviation(row, action) + noise

With the outcome's variance in it, a *deviation* is about a change in the log odds. So one prior suits every table.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.rows import Rows, Split
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.uplift.constant_effect import LEAST_PROBABILITY, FittedConstantEffect


class Deviations(Protocol):
    """A fitted member."""

    def deviations(self, features: Array) -> Array:
        """Say how far each action's effect on these rows is from its constant, as `[row, output, contrast]`."""


class Member(NamedTuple):
    """A member's model, and its out-of-fold deviations for the training rows."""

    model: Deviations
    validated: Array


@dataclass(frozen=True, eq=False)
class Residuals:
    """The training rows, as the members see them.

    A *contrast* sets one action against the others. Two actions need only the second one's.

    Attributes
    ----------
    rows : Rows
        Their features end with the out-of-fold risks. Their weights add up to the number of rows that they are worth.
    values, variances : ndarray of shape (n_rows, n_outputs)
        The residuals, and the outcomes' variances.
    contrasts : ndarray of shape (n_rows, n_contrasts)
        Whether the action was taken, less its chance.
    folds : CrossFitting
        On which the members are validated.
    constant : FittedConstantEffect
        Whose residuals these are.
    """

    rows: Rows
    values: Array
    variances: Array
    contrasts: Array
    folds: CrossFitting
    constant: FittedConstantEffect

    @classmethod
    def of(cls, constant: FittedConstantEffect, folds: CrossFitting, taken: Array, chances: Array) -> Self:
        """Gather what the members need."""
        rows, model = folds.rows, constant.model
        rows = replace(
            rows,
            x=np.column_stack([rows.x, constant.risks]),
            levels=np.pad(rows.levels, (0, constant.risks.shape[1])),
            weight=rows.weight * rows.weight.sum() / (rows.weight @ rows.weight),
        )
        contrasts = np.eye(chances.shape[1])[taken] - chances
        contrasts = contrasts[:, 1:] if chances.shape[1] == 2 else contrasts
        variances = outcome_variances(model.outputs_at(constant.risks), model.shares)
        return cls(rows, constant.residuals, variances, contrasts, folds, constant)

    @property
    def splits(self) -> list[Split]:
        """The folds, as row numbers."""
        return self.folds.splits


def outcome_variances(outputs: Array, shares: Array) -> Array:
    """Average the variance of each row's outcome over the actions."""
    return (outputs * (1 - outputs)) @ shares + LEAST_PROBABILITY


def by_action(deviations: Array, shares: Array) -> Array:
    """Turn deviations by contrast into deviations by action, which are 0 on average over the actions."""
    if len(shares) == 2:
        deviations = np.concatenate([np.zeros_like(deviations), deviations], axis=2)
    return deviations - (deviations @ shares)[:, :, None]
