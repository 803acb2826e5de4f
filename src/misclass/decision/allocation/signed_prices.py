"""Prices for constraints whose use may be negative, as that of a floor is.

Each price in turn becomes the least at which its constraint holds, which is coordinate ascent on the linear program's
dual. Constraints that pull against each other make that creep, so the stride doubles while the direction stays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import InfeasibleError, choose_cheapest

_MOST_SWEEPS = 60
_MOST_RAISES = 200
_SETTLED = 1e-4  # a step, as a share of the prices
_SAME_DIRECTION = 0.9  # the cosine between two steps
_LONGEST_STRIDE = 64
_ROUNDING = 1e-9  # relative
_HOPELESS = 1e9  # a charge, in largest losses, beside which the losses decide nothing


class SignedConstraint(NamedTuple):
    """A cap on what the rows that get one action add up to. Any of the figures may be negative.

    Attributes
    ----------
    action : int
        The action's column in the losses.
    use : ndarray of shape (n_rows,)
        What each row pays the price for. It follows from what is known when the row is decided.
    counted : ndarray of shape (n_rows,)
        What each row adds to the sum. It may follow from the row's outcome.
    capacity : float
        The most that the weighted sum may be.
    """

    action: int
    use: Array
    counted: Array
    capacity: float

    def excess(self, actions: Array, weight: Array) -> float:
        """Give by how much the rows exceed the capacity, beyond rounding. The constraint holds up to 0."""
        terms = weight * self.counted
        return float(terms @ (actions == self.action) - self.capacity - _ROUNDING * np.abs(terms).sum())


def find_signed_prices(losses: Array, constraints: Sequence[SignedConstraint], weight: Array, order: Array) -> Array:
    """Find prices at which all constraints hold, while each row takes the action that is cheapest with its charges.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        Each action's loss on each row; infinite where the row may not get it.
    constraints : sequence of SignedConstraint
        What must hold.
    weight : ndarray of shape (n_rows,)
        The rows' weights, at least 0.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties.

    Returns
    -------
    ndarray of shape (n_constraints,)
        Finite, and 0 where a constraint does not bind.

    Raises
    ------
    InfeasibleError
        If no such prices are found.
    """
    if np.isinf(losses).all(axis=1).any():
        raise InfeasibleError
    search = _Search(np.asfortranarray(losses, dtype=float), constraints, weight, order)
    units = np.array([np.abs(constraint.use).mean() for constraint in constraints])
    hopeless = _HOPELESS * (np.abs(losses[np.isfinite(losses)]).max() or 1)

    prices, last_step, stride = np.zeros(len(constraints)), np.zeros(len(constraints)), 1
    for _ in range(_MOST_SWEEPS):
        swept = search.sweep(prices)
        step = (swept - prices) * units
        if (swept @ units) > hopeless or np.linalg.norm(step) <= _SETTLED * np.linalg.norm(swept * units):
            break
        keeps_direction = step @ last_step > _SAME_DIRECTION * np.linalg.norm(step) * np.linalg.norm(last_step)
        stride = min(2 * stride, _LONGEST_STRIDE) if keeps_direction else 1
        prices, last_step = np.maximum(prices + stride * (swept - prices), 0), step

    # The sweeps may circle around the answer, each time a row short. Prices that only rise cannot.
    for _ in range(_MOST_RAISES):
        if swept @ units > hopeless or not (exceeded := search.try_prices(swept)):
            break
        swept[exceeded[0]] = search.clearing_price(swept, exceeded[0])
    if search.best_prices is None:
        raise InfeasibleError
    return search.best_prices


@dataclass(eq=False)
class _Search:
    """Weighted rows that choose alone, and the cheapest prices so far at which all constraints held."""

    losses: Array
    constraints: Sequence[SignedConstraint]
    weight: Array
    order: Array
    best_prices: Array | None = None
    least_loss: float = np.inf

    def sweep(self, prices: Array) -> Array:
        """Set each price in turn."""
        prices = prices.copy()
        for index in range(len(prices)):
            prices[index] = self.clearing_price(prices, index)
            self.try_prices(prices)
        return prices

    def try_prices(self, prices: Array) -> list[int]:
        """List the constraints that are exceeded, and remember the prices if they are the best."""
        actions = choose_cheapest(self._priced(prices), self.order)
        exceeded = [index for index, each in enumerate(self.constraints) if each.excess(actions, self.weight) > 0]
        loss = float(self.weight @ self.losses[np.arange(len(actions)), actions])
        if not exceeded and loss <= self.least_loss:
            self.best_prices, self.least_loss = prices.copy(), loss
        return exceeded

    def clearing_price(self, prices: Array, index: int) -> float:
        """Give the least price at which one constraint holds, or else comes nearest, while the other prices stay.

        It lies halfway between the prices at which two rows change their action, so that rounding decides nothing.
        """
        constraint = self.constraints[index]
        priced = self._priced(np.where(np.arange(len(prices)) == index, 0, prices))
        actions = choose_cheapest(priced, self.order)
        excess = constraint.excess(actions, self.weight)
        if excess <= 0:
            return 0.0

        has_action = actions == constraint.action
        leads = np.delete(priced, constraint.action, axis=1).min(axis=1, initial=np.inf) - priced[:, constraint.action]
        rows = np.flatnonzero(np.isfinite(leads) & np.where(has_action, constraint.use > 0, constraint.use < 0))
        if not len(rows):
            return 0.0
        turning_prices = np.maximum(leads[rows] / constraint.use[rows], 0)
        ranking = np.argsort(turning_prices)
        rows, turning_prices = rows[ranking], turning_prices[ranking]
        excesses = excess + np.cumsum(np.where(has_action[rows], -1, 1) * (self.weight * constraint.counted)[rows])

        beyond_all = 3 * turning_prices[-1] or 1e-3 * (np.abs(priced[rows, constraint.action]).max() or 1)
        next_prices = np.append(turning_prices[1:], beyond_all)
        gaps = np.flatnonzero(next_prices > turning_prices * (1 + _ROUNDING))  # tied rows turn together
        last_turned = gaps[np.maximum(excesses[gaps], 0).argmin()]
        return float(turning_prices[last_turned] + next_prices[last_turned]) / 2

    def _priced(self, prices: Array) -> Array:
        priced = self.losses.copy(order="F")
        for constraint, price in zip(self.constraints, prices, strict=True):
            priced[:, constraint.action] += price * constraint.use
        return priced
