"""Prices at which rows that choose alone stay within the constraints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from misclass.arrays import Array
from misclass.costs.allocation.constraints import (
    Constraint,
    InfeasibleError,
    all_hold,
    at_prices,
    charges_at,
    count_fitting,
    tie_widths,
)
from misclass.costs.allocation.problem import Problem
from misclass.costs.allocation.relaxation import best_mixture

# By how many tie widths a price puts off the first row that does not fit. Two limited actions can pass tied rows back
# and forth, so the margin grows with each round, up to more than any loss.
_MARGINS = 4.0 ** np.arange(1, 20)
_LOWERING_ROUNDS = 3
_LEAST_PRICE = 1e-200  # puts off a row whose losses are all 0


def find_prices(losses: Array, constraints: Sequence[Constraint], weight: Array, order: Array) -> Array:
    """Find prices at which `at_prices` gives these rows as much of each capacity as ties allow, and no more.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        Each action's loss on each row.
    constraints : sequence of Constraint
        Their capacities cap the sum of weight times use.
    weight : ndarray of shape (n_rows,)
        The rows' weights, at least 0.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties.

    Returns
    -------
    ndarray of shape (n_constraints,)
        The price of a unit of each constraint: 0 where it does not bind, infinite where the capacity is 0.

    Raises
    ------
    InfeasibleError
        If no prices make all constraints hold, as when every action is limited and all rows are alike.
    """
    counts = weight > 0
    market = _Market(
        losses=np.asfortranarray(losses[counts], dtype=float),
        constraints=[constraint._replace(use=constraint.use[counts]) for constraint in constraints],
        weight=weight[counts],
        order=order,
    )
    prices = np.array([np.inf if constraint.capacity == 0 else 0.0 for constraint in constraints])
    if market.holds_at(prices):
        return prices

    negotiable = np.flatnonzero(np.isfinite(prices))
    if len(negotiable) == 1:
        return _raised(market, prices)

    prices[negotiable] = _dual_prices(market, prices, negotiable)
    return _lowered(market, _raised(market, prices), negotiable)


@dataclass(frozen=True, eq=False)
class _Market:
    """Weighted rows that each take their cheapest action at given prices."""

    losses: Array
    constraints: list[Constraint]
    weight: Array
    order: Array

    def weighted(self) -> list[Constraint]:
        """Give the constraints with each row's use times its weight."""
        return [constraint._replace(use=self.weight * constraint.use) for constraint in self.constraints]

    def actions_at(self, prices: Array) -> Array:
        return at_prices(self.losses, self.constraints, prices, self.order)

    def holds_at(self, prices: Array) -> bool:
        return all_hold(self.weighted(), self.actions_at(prices))

    def clearing_price(self, prices: Array, index: int, margin: float) -> float:
        """Give the least price at which one constraint holds, while the other prices stay."""
        constraint = self.constraints[index]
        priced = self.losses + charges_at(_with_price(prices, index, 0), self.constraints, self.losses.shape)
        best_other = np.delete(priced, constraint.action, axis=1).min(axis=1, initial=np.inf)
        gains = best_other - priced[:, constraint.action] + margin * tie_widths(self.losses)

        bidders = np.flatnonzero((gains >= 0) & (constraint.use > 0))
        bids = gains[bidders] / constraint.use[bidders]
        ranking = np.argsort(-bids)
        n_served = count_fitting((self.weight * constraint.use)[bidders[ranking]], constraint.ceiling)
        if n_served == len(bidders):
            return 0.0
        return max(float(bids[ranking[n_served]]), _LEAST_PRICE)


def _with_price(prices: Array, index: int, price: float) -> Array:
    new_prices = prices.copy()
    new_prices[index] = price
    return new_prices


def _dual_prices(market: _Market, prices: Array, negotiable: Array) -> Array:
    """Give the linear program's prices, which are right but for the rows that are tied at them."""
    is_barred = np.isinf(charges_at(prices, market.constraints, market.losses.shape))
    weighted = market.weighted()
    constraints = [weighted[index] for index in negotiable]

    problem = Problem.of(market.losses, constraints, market.order, is_barred)
    problem = replace(problem, regrets=problem.regrets * market.weight[:, None])
    return best_mixture(problem).prices * problem.unit


def _raised(market: _Market, prices: Array) -> Array:
    """Raise the prices of exceeded constraints until all hold."""
    weighted = market.weighted()
    for margin in _MARGINS:
        actions = market.actions_at(prices)
        if all_hold(weighted, actions):
            return prices

        for index, constraint in enumerate(weighted):
            if not constraint.holds_for(actions):
                prices = _with_price(prices, index, market.clearing_price(prices, index, margin))
                actions = market.actions_at(prices)
    raise InfeasibleError


def _lowered(market: _Market, prices: Array, negotiable: Array) -> Array:
    """Lower each price in turn as far as the constraints still hold."""
    for _ in range(_LOWERING_ROUNDS):
        earlier_prices = prices
        for index in negotiable[prices[negotiable] > 0]:
            for price in (0.0, market.clearing_price(prices, index, _MARGINS[0])):
                if price < prices[index] and market.holds_at(_with_price(prices, index, price)):
                    prices = _with_price(prices, index, price)
        if np.allclose(prices, earlier_prices, rtol=1e-6, atol=0):
            break
    return prices
