"""What a constraint is, and how a row chooses its action alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array

# Relative tolerances. If rounding decided between actions, the same costs in another currency would decide otherwise.
_LOSS_ROUNDING = 1e-10
PRICED_ROUNDING = 1e-13  # finer, since a price may have to match a prohibitive loss and still tell rows apart
_SUM_ROUNDING = 1e-13  # three spends of 0.1 fit a budget of 0.3


class InfeasibleError(Exception):
    """The constraints cannot all hold."""


class Constraint(NamedTuple):
    """A cap on what the rows that get one action use in all.

    Attributes
    ----------
    action : int
        The action's column in the losses.
    use : ndarray of shape (n_rows,)
        What each row uses if it gets the action, at least 0. Ones make a count.
    capacity : float
        The most that they may use.
    """

    action: int
    use: Array
    capacity: float

    @property
    def upper_bound(self) -> float:
        """The capacity, with an allowance for the rounding of sums."""
        return self.capacity * (1 + _SUM_ROUNDING)

    def used_by(self, actions: Array) -> float:
        """Sum what the rows use, given each row's action."""
        return float((self.use * (actions == self.action)).sum())

    def holds_for(self, actions: Array) -> bool:
        """Tell whether the rows stay within the capacity, given each row's action."""
        return self.used_by(actions) <= self.upper_bound


def all_hold(constraints: Sequence[Constraint], actions: Array) -> bool:
    """Tell whether the rows stay within every capacity, given each row's action."""
    return all(constraint.holds_for(actions) for constraint in constraints)


def count_fitting(uses: Array, room: float) -> int:
    """Count how many of `uses`, from the first on, fit into `room` together."""
    count = int(np.searchsorted(np.cumsum(uses), room, side="right"))

    # A running sum drifts over a million terms; `sum` adds in pairs and does not.
    while count < len(uses) and uses[: count + 1].sum() <= room:
        count += 1
    while count > 0 and uses[:count].sum() > room:
        count -= 1
    return count


def compute_tie_widths(losses: Array) -> Array:
    """Give the difference up to which another loss is tied with each of these.

    It depends on that loss alone. If it followed a row's largest loss, one prohibitive action would tie all others.
    """
    return _LOSS_ROUNDING * np.abs(losses)


def _choose_first_within(widths: Array, losses: Array, order: Array) -> Array:
    """Give each row the first action in `order` whose loss is within the row's tie width of its least."""
    order = np.asarray(order)
    is_best = losses <= (losses.min(axis=1) + widths)[:, None]
    return order[is_best[:, order].argmax(axis=1)]


def choose_cheapest(losses: Array, order: Array) -> Array:
    """Give each row the action with the least loss.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        Each action's loss on each row. Those that differ from a row's least only in the tenth digit are tied with it.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties.

    Returns
    -------
    ndarray of shape (n_rows,)
        Each row's action.
    """
    return _choose_first_within(compute_tie_widths(losses.min(axis=1)), losses, order)


def compute_charges(prices: Array, constraints: Sequence[Constraint], shape: tuple[int, ...]) -> Array:
    """Give what the prices add to losses of this shape. A use of 0 is free even at an infinite price."""
    charges = np.zeros(shape, order="F")
    for constraint, price in zip(constraints, prices, strict=True):
        charge = np.multiply(price, constraint.use, out=np.zeros(len(charges)), where=constraint.use > 0)
        charges[:, constraint.action] += charge
    return charges


def choose_at_prices(losses: Array, constraints: Sequence[Constraint], prices: Array, order: Array) -> Array:
    """Give each row, alone, its cheapest action once it pays for what it uses.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        Each action's loss on each row.
    constraints : sequence of Constraint
        What these rows use. The capacities play no part.
    prices : ndarray of shape (n_constraints,)
        The price of a unit of each constraint. An infinite one shuts out every row that would use any.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties. But one that is charged for loses to one that is not.

    Returns
    -------
    ndarray of shape (n_rows,)
        Each row's action.

    Raises
    ------
    InfeasibleError
        If a row is shut out of every action.
    """
    charges = compute_charges(prices, constraints, losses.shape)
    priced = losses + charges
    if np.isinf(priced).all(axis=1).any():
        raise InfeasibleError

    best = (np.arange(len(losses)), priced.argmin(axis=1))
    widths = PRICED_ROUNDING * (np.abs(losses[best]) + charges[best])
    handicaps = (charges > 0) * (2 * widths[:, None])
    return _choose_first_within(widths, priced + handicaps, order)
