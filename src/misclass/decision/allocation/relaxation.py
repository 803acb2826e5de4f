"""The linear program in which a row may be split between actions, solved by Dantzig-Wolfe decomposition.

At given prices each row chooses alone, which makes a plan. A tiny linear program finds the best mixture of the plans so
far, and its dual values are the next prices. HiGHS on the whole program would need a variable for each row and action.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import InfeasibleError
from misclass.decision.allocation.problem import NEGLIGIBLE, AllocationProblem

TIGHT_TOLERANCES = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
_GAP = 1e-8  # as a share of the gain
_MOST_PLANS = 500


class Plan(NamedTuple):
    """An action for each row, with the summed regret and the share of each capacity that they use."""

    actions: Array
    regret: float
    loads: Array


class Mixture(NamedTuple):
    """A weighted mean of plans that is within the constraints.

    Attributes
    ----------
    plans : list of Plan
        At most one more than there are constraints.
    shares : ndarray of shape (n_plans,)
        Their weights, which sum to 1.
    prices : ndarray of shape (n_constraints,)
        The regret that one more unit of each capacity would save.
    """

    plans: list[Plan]
    shares: Array
    prices: Array

    @property
    def regret(self) -> float:
        """The weighted mean of the plans' regrets."""
        return float(self.shares @ [plan.regret for plan in self.plans])


def solve_relaxation(problem: AllocationProblem) -> Mixture:
    """Solve the linear program, or raise `InfeasibleError`."""
    plans = _find_feasible_plans(problem)
    plans.append(_make_plan(problem, problem.choose_at(np.zeros(len(problem.constraints)))))
    first_regret = max(plan.regret for plan in plans)

    while True:
        mixture = _mix_plans(plans, problem.capacities)
        plan = _make_plan(problem, problem.choose_at(mixture.prices))

        lower_bound = plan.regret + (mixture.prices * problem.capacities) @ (plan.loads - 1)
        is_close = mixture.regret - lower_bound <= _GAP * (first_regret - lower_bound)
        if is_close or _is_among(plan, plans) or len(plans) >= _MOST_PLANS:
            return mixture
        plans.append(plan)


def _make_plan(problem: AllocationProblem, actions: Array) -> Plan:
    return Plan(actions, float(problem.regrets_of(actions).sum()), problem.used_by(actions) / problem.capacities)


def _is_among(plan: Plan, plans: list[Plan]) -> bool:
    return any(plan.regret == other.regret and np.array_equal(plan.loads, other.loads) for other in plans)


def _find_feasible_plans(problem: AllocationProblem) -> list[Plan]:
    """Gather plans until a mixture of them is within the constraints, whatever its regret."""
    indifferent = replace(problem, regrets=np.where(np.isinf(problem.regrets), np.inf, 0.0))
    plans = [_make_plan(problem, problem.fallback)]

    while len(plans) < _MOST_PLANS:
        # The variables are the plans' shares, and last the highest load, which is minimised.
        loads = np.column_stack([plan.loads for plan in plans])
        is_highest_load = np.append(np.zeros(len(plans)), 1)
        solution = linprog(
            is_highest_load,
            A_ub=np.column_stack([loads, -np.ones(len(loads))]),
            b_ub=np.zeros(len(loads)),
            A_eq=[1 - is_highest_load],
            b_eq=[1],
            options=TIGHT_TOLERANCES,
        )
        if solution.fun <= 1 + NEGLIGIBLE:
            return plans

        load_prices = np.maximum(-solution.ineqlin.marginals, 0)
        plan = _make_plan(problem, indifferent.choose_at(load_prices / problem.capacities))
        if load_prices @ plan.loads > 1 + NEGLIGIBLE or _is_among(plan, plans):
            break
        plans.append(plan)
    raise InfeasibleError


def _mix_plans(plans: list[Plan], capacities: Array) -> Mixture:
    regrets = np.array([plan.regret for plan in plans])
    spread = np.ptp(regrets) or 1.0
    loads = np.column_stack([plan.loads for plan in plans])
    solution = linprog(
        (regrets - regrets.max()) / spread,
        A_ub=loads,
        b_ub=np.ones(len(loads)),
        A_eq=np.ones((1, len(plans))),
        b_eq=[1],
        options=TIGHT_TOLERANCES,
    )
    if not solution.success:
        raise InfeasibleError

    mixed = np.flatnonzero(solution.x > 0)
    prices = np.maximum(-solution.ineqlin.marginals, 0) * spread / capacities
    return Mixture([plans[index] for index in mixed], solution.x[mixed] / solution.x[mixed].sum(), prices)
