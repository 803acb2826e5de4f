"""Limits and requirements for a policy that gives all rows the same action, as far as they and hard rules allow."""

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import Constraint, InfeasibleError, choose_cheapest, compute_charges
from misclass.decision.allocation.signed_prices import SignedConstraint, find_signed_prices
from misclass.errors import MisclassError

_LEAST_GAIN = 1e-6  # as a share of the losses; more than the rounding that counts as a tie


def _price_all_or_nothing(constraints: list[Constraint], weight: Array, allowed: Array) -> Array:
    """Price out the actions that cannot be given to all the rows that are `allowed` them."""
    needed = [weight @ (use * allowed[:, action]) for action, use, _ in constraints]
    is_short = np.array([need > each.capacity * (1 + 1e-12) for need, each in zip(needed, constraints, strict=True)])
    shut_out = {constraint.action for constraint, short in zip(constraints, is_short, strict=True) if short}
    if len(shut_out) == allowed.shape[1]:
        raise MisclassError("No single action may be given to all rows. Leave one action without a limit.")
    return np.where(is_short, np.inf, 0.0)


def price_single_action(
    losses: Array, limits: list[Constraint], required: list[SignedConstraint], weight: Array, order: Array
) -> Array:
    """Give the prices of the limits, followed by those of the requirements, which are 0 if no single action will do."""
    prices = _price_all_or_nothing(limits, weight, np.isfinite(losses))
    try:
        return np.append(
            prices, find_signed_prices(without_priced_out(losses, limits, prices), required, weight, order)
        )
    except InfeasibleError:
        return np.append(prices, np.zeros(len(required)))


def without_priced_out(losses: Array, constraints: list[Constraint], prices: Array) -> Array:
    """Give a priced-out action an infinite loss, except in a row that the rules leave no other action."""
    priced = losses + compute_charges(prices, constraints, losses.shape)
    return np.where(np.isinf(priced).all(axis=1, keepdims=True), losses, priced)


def rank_by_row_costs(losses: Array, beyond_mean: Array, order: Array) -> Array:
    """Give losses by which a batch's limits ration the single action: first to the rows that gain most by it.

    That action stays the cheapest in every row, so a limit with room to spare changes nothing.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        By the mean costs.
    beyond_mean : ndarray of shape (n_rows, n_actions)
        What each row's own costs add to those.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties.
    """
    single = np.arange(len(losses)), choose_cheapest(losses, order)
    by_row = losses + beyond_mean
    size = np.abs(by_row).max(axis=1, where=np.isfinite(by_row), initial=0)
    by_row[single] = by_row.min(axis=1) - _LEAST_GAIN * size
    return by_row
