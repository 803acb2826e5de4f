"""Prices at which rows that choose alone stay within the constraints.

The dual of the linear program gives prices that are nearly right. An ascending auction then raises them until every
constraint holds, which settles the rows that are tied at those prices.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import minimize

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import (
    PRICED_ROUNDING,
    Constraint,
    InfeasibleError,
    all_hold,
    choose_at_prices,
    compute_charges,
    count_fitting,
)
from misclass.decision.allocation.problem import AllocationProblem

# A price exceeds the gain of the first row that does not fit by a margin, which is counted in tie widths.
_LEAST_MARGIN = 4.0
_GREATEST_MARGIN = 1e16  # a thousand times the loss
_LEAST_PRICE = 1e-200  # for a row whose losses are all 0, and whose tie width is 0 too
_CAREFUL_STEPS = 10_000  # of the auction; after them the margin only grows, so that it ends
_MOST_DUAL_EVALUATIONS = 500
_LOWERING_ROUNDS = 3


def find_prices(losses: Array, constraints: Sequence[Constraint], weight: Array, order: Array) -> Array:
    """Find prices at which `choose_at_prices` gives these rows as much of each capacity as ties allow, and no more.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        Each action's loss on each row; infinite where the row may not get it.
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
    pricing = _PricingProblem(
        losses=np.asfortranarray(losses[counts], dtype=float),
        constraints=[constraint._replace(use=constraint.use[counts]) for constraint in constraints],
        weight=weight[counts],
        order=order,
    )
    prices = np.array([np.inf if constraint.capacity == 0 else 0.0 for constraint in constraints])
    if pricing.holds_at(prices):
        return prices

    negotiable = np.flatnonzero(np.isfinite(prices))
    if len(negotiable) == 1:
        return _raise_prices(pricing, prices)

    prices[negotiable] = _find_dual_prices(pricing, prices, negotiable)
    return _lower_prices(pricing, _raise_prices(pricing, prices), negotiable)


@dataclass(frozen=True, eq=False)
class _PricingProblem:
    """Weighted rows that each take their cheapest action at given prices."""

    losses: Array
    constraints: list[Constraint]
    weight: Array
    order: Array

    @cached_property
    def weighted_constraints(self) -> list[Constraint]:
        """The constraints with each row's use times its weight."""
        return [constraint._replace(use=self.weight * constraint.use) for constraint in self.constraints]

    def take(self, rows: Array) -> Self:
        constraints = [constraint._replace(use=constraint.use[rows]) for constraint in self.constraints]
        return replace(self, losses=self.losses[rows], constraints=constraints, weight=self.weight[rows])

    def choose_at(self, prices: Array) -> Array:
        return choose_at_prices(self.losses, self.constraints, prices, self.order)

    def holds_at(self, prices: Array) -> bool:
        return all_hold(self.weighted_constraints, self.choose_at(prices))

    def find_clearing_price(self, prices: Array, index: int, margin: float) -> float:
        """Give the least price at which one constraint holds, while the other prices stay.

        A row's bid is what it gains for each unit used, over its next best action. The first bid that does not fit
        sets the price.
        """
        constraint = self.constraints[index]
        charges = compute_charges(_replace_price(prices, index, 0), self.constraints, self.losses.shape)
        priced = self.losses + charges
        own = (slice(None), constraint.action)
        own_priced = priced[own].copy()
        priced[own] = np.inf
        runner_up = (np.arange(len(priced)), priced.argmin(axis=1))

        size = sum(np.abs(self.losses[cells]) + charges[cells] for cells in (own, runner_up))
        with np.errstate(invalid="ignore"):  # a row that another constraint shuts out bids nothing
            gains = priced[runner_up] - own_priced + margin * PRICED_ROUNDING * size

        bidders = np.flatnonzero((gains >= 0) & (constraint.use > 0))
        bids = gains[bidders] / constraint.use[bidders]
        ranking = np.argsort(-bids)
        n_served = count_fitting((self.weight * constraint.use)[bidders[ranking]], constraint.upper_bound)
        if n_served == len(bidders):
            return 0.0
        return max(float(bids[ranking[n_served]]), _LEAST_PRICE)


def _replace_price(prices: Array, index: int, price: float) -> Array:
    new_prices = prices.copy()
    new_prices[index] = price
    return new_prices


def _find_dual_prices(pricing: _PricingProblem, prices: Array, negotiable: Array) -> Array:
    """Maximise the Lagrangian dual of the linear program by L-BFGS, which stays fast with dozens of constraints."""
    is_barred = np.isinf(pricing.losses + compute_charges(prices, pricing.constraints, pricing.losses.shape))
    constraints = [pricing.constraints[index] for index in negotiable]
    problem = AllocationProblem.build(pricing.losses, constraints, pricing.order, is_barred)
    usable = [_discount_last_row(pricing.weighted_constraints[index]) for index in negotiable]
    weighted = replace(problem, constraints=usable)

    # In these units a step of 1 changes a typical row's charge by a typical regret, whatever the largest are.
    regret_unit = problem.typical_regret
    price_units = regret_unit / np.array([constraint.use.mean() or 1.0 for constraint in constraints])
    scale = regret_unit * pricing.weight.sum()

    def negative_dual(point: Array) -> tuple[float, Array]:
        actions = problem.choose_at(point * price_units)
        slopes = price_units * (weighted.used_by(actions) - weighted.capacities)
        return -(problem.regrets_of(actions) @ pricing.weight + point @ slopes) / scale, -slopes / scale

    solution = minimize(
        negative_dual,
        np.zeros(len(constraints)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * len(constraints),
        options={"maxfun": _MOST_DUAL_EVALUATIONS, "maxcor": 30, "ftol": 1e-12, "gtol": 0},
    )
    return solution.x * price_units * problem.unit


def _discount_last_row(constraint: Constraint) -> Constraint:
    """Cut a capacity to what whole rows can be expected to use. The linear program would fill it with part of a row."""
    use = constraint.use[constraint.use > 0]
    if not len(use):
        return constraint
    if use.min() == use.max():
        return constraint._replace(capacity=constraint.upper_bound // use[0] * use[0])
    expected_gap = (use @ use) / use.sum() / 2  # half of the row that does not fit, which is more often a large one
    return constraint._replace(capacity=max(constraint.capacity - expected_gap, 0))


def _raise_prices(pricing: _PricingProblem, prices: Array) -> Array:
    """Raise the price of each exceeded constraint until it holds, and repeat that until all do.

    Full actions can pass a tied row back and forth, while their prices rise by only a margin each time. So the margin
    grows while the rows' actions repeat, and shrinks again when they are new. A margin that only grew would push out
    ever more rows, and leave most of the room unused.
    """
    actions = pricing.choose_at(prices)
    margin = _LEAST_MARGIN
    seen = set()
    step = 0
    while margin <= _GREATEST_MARGIN:
        exceeded = (index for index, each in enumerate(pricing.weighted_constraints) if not each.holds_for(actions))
        index = next(exceeded, None)
        if index is None:
            return prices

        rows = np.flatnonzero(actions == pricing.constraints[index].action)  # a higher price moves no others
        holders = pricing.take(rows)
        prices = _replace_price(prices, index, holders.find_clearing_price(prices, index, margin))
        actions[rows] = holders.choose_at(prices)

        state = zlib.crc32(actions.data)
        if state in seen:
            margin *= 3
        elif step < _CAREFUL_STEPS:
            margin = max(margin / 9, _LEAST_MARGIN)
        else:
            margin *= 1.01
        seen.add(state)
        step += 1
    raise InfeasibleError


def _lower_prices(pricing: _PricingProblem, prices: Array, negotiable: Array) -> Array:
    """Lower each price in turn as far as the constraints still hold."""
    for _ in range(_LOWERING_ROUNDS):
        earlier_prices = prices
        for index in negotiable[prices[negotiable] > 0]:
            for price in (0.0, pricing.find_clearing_price(prices, index, _LEAST_MARGIN)):
                if price < prices[index] and pricing.holds_at(_replace_price(prices, index, price)):
                    prices = _replace_price(prices, index, price)
        if np.allclose(prices, earlier_prices, rtol=1e-6, atol=0):
            break
    return prices
