"""The recorded chance with which each row got its action, and the mistakes that are made in recording it."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.spelling import option_name
from misclass.errors import MisclassError, listing, row_count
from misclass.io.frames import as_numbers

_MEANING = "It must be the chance with which each row got the action that it did get"
_ROUNDING = 1e-9
_TOLERANCE = 0.15  # of the rows, by which those that an action's rows stand for may be off
_STANDARD_ERRORS = 4


class PropensityMismatchError(MisclassError):
    """The propensities do not match how often the actions were taken."""


def as_propensities(values: pd.Series) -> Array:
    """Read chances above 0 and up to 1. A gap stays one."""
    chances = as_numbers(values)
    for is_wrong, fault, fix in [
        (chances > 1 + _ROUNDING, "above 1", "If these are percentages, divide them by 100 or write them as 50%."),
        (chances <= 0, "0 or less", "Write 1 where a fixed rule decided."),
    ]:
        if is_wrong.any():
            raise MisclassError(
                f"The propensity {values.name!r} is {fault} in {row_count(is_wrong.sum())}, first in row "
                f"{values.index[is_wrong.argmax()]}. {_MEANING}. {fix}"
            )
    return np.where(chances > 1 - _ROUNDING, 1.0, chances)


def require_taken(taken: Array, actions: Array, column: object) -> None:
    """Refuse actions that no row got, given the number of each row's action."""
    if len(never := np.delete(actions, np.unique(taken))):
        raise MisclassError(
            f"The costs have the action {listing(never)}, which was never taken in {column!r}. So nothing shows what "
            "it does to the outcome. Remove it from the costs, or first try it on some rows at random."
        )


def require_matching_propensities(
    taken: Array, propensity: Array, weight: Array, actions: Array, is_tried: Array | None = None
) -> None:
    """Refuse propensities that do not match how often the actions were taken.

    The rows that got an action, each counted 1 / propensity times, must add up to the rows that could have got it.
    That fails if the column holds the chance of one and the same action for all rows.

    Parameters
    ----------
    taken, propensity, weight : ndarray of shape (n_rows,)
        The number of each row's action, its recorded chance, and how much the row counts.
    actions : ndarray of shape (n_actions,)
        Their labels.
    is_tried : ndarray of bool of shape (n_rows, n_actions), optional
        Which rows could have got which action. Without it, only too large a sum is refused.
    """
    totals, errors = inverse_chance_totals(taken, propensity, weight, len(actions))
    least = np.zeros(len(actions)) if is_tried is None else np.average(is_tried, axis=0, weights=weight)
    excess = np.maximum(totals - 1, least - totals) - np.maximum(_TOLERANCE, _STANDARD_ERRORS * errors)
    if excess.max() > 0:
        action = excess.argmax()
        raise PropensityMismatchError(
            f"The propensities do not match the actions. {text_of(actions[action])!r} was taken on "
            f"{np.average(taken == action, weights=weight):.1%} of the rows, and by their propensities these stand for "
            f"{totals[action]:.0%} of the table. {_MEANING}, and not the chance of one and the same action. Correct "
            f"it, or leave out {option_name('propensity')} to have it estimated."
        )


def inverse_chance_totals(taken: Array, propensity: Array, weight: Array, n_actions: int) -> tuple[Array, Array]:
    """Give the share of the table that each action's rows stand for, and its standard error."""
    shares = weight / weight.sum()
    terms = (np.eye(n_actions)[taken] / propensity[:, None] - 1) * shares[:, None]
    rarest = min(propensity.min(), (1 - propensity[propensity < 1].max(initial=0)) / max(n_actions - 1, 1))
    unseen = 2 * shares.mean() / rarest  # a few rows of the rarest kind, which may all be missing by chance
    return 1 + terms.sum(axis=0), np.sqrt(np.square(terms).sum(axis=0) + unseen**2)
