"""Prices and allocations under rules and requirements are held to linear programs that are written out here."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import expit

from misclass.decision.allocation import Constraint, InfeasibleError, allocate, choose_at_prices, find_prices
from misclass.decision.allocation.signed_prices import SignedConstraint, find_signed_prices
from tests.loans import expected_costs, loans

APPROVE, DECLINE, REVIEW = ORDER = np.arange(3)
N_ROWS = 1500


def lender(seed):
    """Each row's risk, expected costs and weight. A twentieth may not be approved, and a tenth not reviewed."""
    X, _ = loans(N_ROWS, seed)
    risk = expit(1.5 * X.risk.to_numpy() - 2.5)
    losses = expected_costs(X, risk).to_numpy().copy()
    losses[::20, APPROVE] = losses[::10, REVIEW] = np.inf
    return risk, losses, np.random.default_rng(seed).uniform(0.5, 1.5, N_ROWS)


def constraints_of(risk, weight, share=None, recall=None, precision=None, reviews=None):
    """Each as an action, a row's term in the sum, and the most that the sum may be."""
    ones = np.ones(len(risk))
    terms = [
        share and (APPROVE, -ones, -share * weight.sum()),
        recall and (DECLINE, -risk, -recall * (weight @ risk)),
        precision and (APPROVE, precision - (1 - risk), 0),
        reviews and (REVIEW, ones, reviews * weight.sum()),
    ]
    return [SignedConstraint(action, use, use, most) for action, use, most in filter(None, terms)]


def least_cost(losses, constraints, weight):
    """The linear program's bound, or None if it has no solution."""
    solution = linprog(
        (np.nan_to_num(losses, posinf=0) * weight[:, None]).ravel(),
        A_ub=[np.outer(weight * each.use, each.action == ORDER).ravel() for each in constraints],
        b_ub=[each.capacity for each in constraints],
        A_eq=sparse.kron(sparse.eye_array(len(losses)), np.ones((1, 3))),
        b_eq=np.ones(len(losses)),
        bounds=np.column_stack([np.zeros(losses.size), np.isfinite(losses).ravel()]),
    )
    return solution.fun if solution.success else None


def cost_at_prices(losses, constraints, weight):
    """The cost of the rows' own choices at the prices that are found, which must meet the constraints."""
    priced = losses.copy()
    for each, price in zip(constraints, find_signed_prices(losses, constraints, weight, ORDER), strict=True):
        priced[:, each.action] += price * each.use
    actions = priced.argmin(axis=1)
    assert all((weight * each.use) @ (actions == each.action) <= each.capacity + 1e-5 for each in constraints)
    return weight @ losses[np.arange(len(losses)), actions]


@pytest.mark.parametrize(
    "levels",
    [
        {"share": 0.85},
        {"recall": 0.8},
        {"precision": 0.995},
        {"share": 0.65, "recall": 0.72},
        {"recall": 0.85, "precision": 0.985},
        {"share": 0.5, "recall": 0.75, "precision": 0.96, "reviews": 0.03},
    ],
    ids=str,
)
def test_prices_come_within_a_hundredth_of_the_linear_program(levels):
    risk, losses, weight = lender(seed=0)
    constraints = constraints_of(risk, weight, **levels)
    bound = least_cost(losses, constraints, weight)
    assert bound > 1.01 * (weight @ losses.min(axis=1)), "the requirements should bind"
    assert bound <= cost_at_prices(losses, constraints, weight) <= 1.01 * bound


def test_a_requirement_that_holds_anyway_has_no_price():
    risk, losses, weight = lender(seed=0)
    prices = find_signed_prices(losses, constraints_of(risk, weight, share=0.01, recall=0.8), weight, ORDER)
    assert prices[0] == 0 < prices[1]


def test_what_the_linear_program_cannot_solve_is_refused():
    risk, losses, weight = lender(seed=0)
    constraints = constraints_of(risk, weight, share=0.85, recall=0.8)
    assert least_cost(losses, constraints, weight) is None
    with pytest.raises(InfeasibleError):
        find_signed_prices(losses, constraints, weight, ORDER)


@pytest.mark.parametrize("limited", [[REVIEW], [REVIEW, DECLINE]])
@pytest.mark.parametrize("is_exact", [True, False])
def test_limits_beside_forbidden_actions_come_as_near(limited, is_exact):
    _, losses, _ = lender(seed=1)
    ones = np.ones(N_ROWS)
    limits = [Constraint(action, ones, 120.0) for action in limited]
    if is_exact:
        actions = allocate(losses, limits, ORDER)
    else:
        actions = choose_at_prices(losses, limits, find_prices(losses, limits, ones, ORDER), ORDER)
    assert np.bincount(actions)[limited].max() <= 120
    assert losses[np.arange(N_ROWS), actions].sum() <= 1.01 * least_cost(losses, limits, ones)
