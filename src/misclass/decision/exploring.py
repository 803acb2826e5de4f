"""Exploring: giving a few rows a random action, so that the log shows what the other actions do.

These are the sums behind `Policy.decide`, which says what is allowed.
"""

from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass._utils.spelling import option, option_name
from misclass.decision.allocation.constraints import Constraint, all_hold
from misclass.errors import MisclassError
from misclass.io.frames import typed_number

# The share of a limit that random actions may take, unless a larger share of the rows is explored.
_MOST_OF_A_LIMIT = 0.5
_MARGIN = 2.0  # standard deviations of their use, which are kept free where a limit must hold exactly


class Decisions(NamedTuple):
    """What a policy gave some rows. Actions are numbers.

    Attributes
    ----------
    actions : ndarray of shape (n_rows,)
        What to do.
    choices : ndarray of shape (n_rows,)
        The model's own choices, which exploring may have overruled.
    usual : ndarray of shape (n_rows,)
        What it would have chosen without exploring, when all of a limit's room is its own.
    chances : ndarray of shape (n_rows, n_actions) or None
        How likely each row was to get each action. None without exploring.
    """

    actions: Array
    choices: Array
    usual: Array
    chances: Array | None = None

    def take(self, rows: slice) -> "Decisions":
        """Select some of the rows."""
        chances = None if self.chances is None else self.chances[rows]
        return Decisions(self.actions[rows], self.choices[rows], self.usual[rows], chances)


class Room(NamedTuple):
    """What the limits leave for exploring."""

    is_open: Array  # [action]: whether it may be drawn
    reserved: Array  # [limit]: what the model's own choices must leave free


def as_explored_share(explore: float | str) -> float:
    """Read the share of the rows to explore, such as ``"2%"`` or 0.02."""
    share = typed_number(explore) if isinstance(explore, str) else explore
    lacks_its_sign = isinstance(explore, str) and "%" not in explore and share == 1
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) <= 1 or lacks_its_sign:
        raise MisclassError(
            f"{option_name('explore')} is {explore!r}. Give a share of the rows from 0% to 100%, as in "
            f"{option('explore', '2%')}."
        )
    return float(share)


def exploring_generator(seed: int | None) -> np.random.Generator:
    """Give the random numbers for exploring. Without a seed they differ each time, as they must in use."""
    return np.random.default_rng() if seed is None else generator(seed, "exploring")


def make_room(share: float, allowed: Array, constraints: Sequence[Constraint], weight: Array | None = None) -> Room:
    """Reserve room for random actions under each limit. An action whose limit is too tight for that is not drawn.

    Parameters
    ----------
    share : float
        Of the rows that are explored.
    allowed : ndarray of bool of shape (n_rows, n_actions)
        The actions that each row may get, limits aside.
    constraints : sequence of Constraint
        The room that there is for these rows.
    weight : ndarray of shape (n_rows,), optional
        Given if the rows only stand for others, in which the limits need hold only on average.
    """
    is_open = np.ones(allowed.shape[1], bool)
    while True:  # closing one action makes the others likelier
        chances = share * uniform_chances(allowed & is_open)
        reserved = np.array([_reserve(constraint, chances[:, constraint.action], weight) for constraint in constraints])
        too_tight = [
            constraint.action
            for constraint, needed in zip(constraints, reserved, strict=True)
            if needed > max(share, _MOST_OF_A_LIMIT) * constraint.capacity and needed > 0
        ]
        if not too_tight:
            return Room(is_open, reserved)
        is_open[too_tight] = False


def _reserve(constraint: Constraint, chances: Array, weight: Array | None) -> float:
    _, use, capacity = constraint
    if weight is not None:
        return float(weight @ (chances * use))
    if use.sum() <= capacity:
        return 0.0
    return float(chances @ use + _MARGIN * np.sqrt((chances * (1 - chances)) @ use**2))


def draw(
    choices: Array, allowed: Array, share: float, constraints: Sequence[Constraint], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Give each row, with the chance `share`, one of its allowed actions at random in place of its choice.

    In the rare case that the draws overrun the room that was reserved under a constraint, all are drawn again.

    Returns
    -------
    actions : ndarray of shape (n_rows,)
        Their numbers.
    chances : ndarray of shape (n_rows, n_actions)
        How likely each row was to get each action.
    """
    chances = share * uniform_chances(allowed)
    chances[np.arange(len(choices)), choices] += np.where(allowed.any(axis=1), 1 - share, 1)
    ends = chances.cumsum(axis=1)
    while True:
        actions = (rng.random((len(choices), 1)) * ends[:, -1:] >= ends).sum(axis=1)
        if all_hold(constraints, actions):
            return actions, chances


def uniform_chances(allowed: Array) -> Array:
    """Give each of a row's allowed actions the same chance."""
    return allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1)
