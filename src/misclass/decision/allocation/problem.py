"""Losses and constraints in the form that the solvers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import (
    Constraint,
    InfeasibleError,
    choose_cheapest,
    compute_tie_widths,
)

NEGLIGIBLE = 1e-9  # relative; a little more than `drop_last_bits` can change
_KEPT_BITS = 32


def drop_last_bits(values: Array) -> Array:
    """Drop the last bits, in which the same amounts differ when they come in another currency."""
    mantissas, exponents = np.frexp(values)
    return np.ldexp(np.rint(mantissas * 2.0**_KEPT_BITS), exponents - _KEPT_BITS)


@dataclass(frozen=True, eq=False)
class AllocationProblem:
    """Minimise the summed regret of the rows' actions, within the constraints.

    Attributes
    ----------
    regrets : ndarray of shape (n_rows, n_actions)
        Each loss above the row's least, in `unit`. Infinite where the row may not or need not get the action.
    unit : float
        The loss that a regret of 1 stands for.
    constraints : list of Constraint
        All with a positive capacity.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties.
    fallback : ndarray of shape (n_rows,)
        Each row's best action among those that use nothing, or else its best.
    """

    regrets: Array
    unit: float
    constraints: list[Constraint]
    order: Array
    fallback: Array

    @classmethod
    def build(cls, losses: Array, constraints: Sequence[Constraint], order: Array, is_barred: Array) -> Self:
        """State the problem in which no row gets an action that `is_barred`, a mask of the shape of `losses`."""
        if is_barred.all(axis=1).any():
            raise InfeasibleError

        open_losses = np.asfortranarray(np.where(is_barred, np.inf, losses))

        is_free = ~np.asfortranarray(is_barred)
        for constraint in constraints:
            is_free[:, constraint.action] &= constraint.use == 0
        has_free_action: Array = np.logical_or.reduce(is_free, axis=1)
        may_be_fallback = is_free | ~has_free_action[:, None]
        fallback = choose_cheapest(np.where(may_be_fallback, open_losses, np.inf), order)

        # An action that gains nothing over a free one must not take capacity.
        rows = np.arange(len(losses))
        fallback_losses = losses[rows, fallback]
        loss_to_beat = np.where(has_free_action, fallback_losses - compute_tie_widths(fallback_losses), np.inf)
        is_useful = open_losses < loss_to_beat[:, None]
        is_useful[rows, fallback] = True

        least = open_losses.min(axis=1, keepdims=True)
        regrets = open_losses - least
        regrets[regrets <= compute_tie_widths(least)] = 0
        unit = float(regrets.max(where=is_useful, initial=0)) or 1.0
        regrets[~is_useful] = np.inf
        return cls(drop_last_bits(regrets / unit), unit, list(constraints), np.asarray(order), fallback)

    @property
    def capacities(self) -> Array:
        """Each constraint's capacity."""
        return np.array([constraint.capacity for constraint in self.constraints], dtype=float)

    @property
    def typical_regret(self) -> float:
        """A low quantile of the positive regrets, which prohibitive costs do not move."""
        positive = self.regrets[np.isfinite(self.regrets) & (self.regrets > 0)]
        return float(np.quantile(positive, 0.1, method="lower")) if len(positive) else 1.0

    def regrets_of(self, actions: Array) -> Array:
        """Give each row's regret, given each row's action."""
        return self.regrets[np.arange(len(actions)), actions]

    def used_by(self, actions: Array) -> Array:
        """Give what the rows use of each constraint, given each row's action."""
        return np.array([constraint.used_by(actions) for constraint in self.constraints])

    def add_prices(self, prices: Array) -> Array:
        """Give the regrets with these finite prices added for each unit used."""
        priced = self.regrets.copy(order="F")
        for constraint, price in zip(self.constraints, prices, strict=True):
            priced[:, constraint.action] += price * constraint.use
        return priced

    def choose_at(self, prices: Array) -> Array:
        """Give each row's best action at these finite prices, in the smallest type of integer."""
        # A pass for each action is several times faster than `argmin` along short rows, and this is the inner loop.
        priced = self.add_prices(prices)
        least = np.full(len(priced), np.inf)
        actions = np.zeros(len(priced), dtype=np.min_scalar_type(-len(self.order)))
        for action in self.order.astype(actions.dtype):
            actions += (priced[:, action] < least) * (action - actions)
            np.minimum(least, priced[:, action], out=least)
        return actions
