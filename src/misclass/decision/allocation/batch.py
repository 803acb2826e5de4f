"""The best actions for a whole batch of rows, with no constraint exceeded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import (
    Constraint,
    InfeasibleError,
    all_hold,
    choose_cheapest,
    count_fitting,
)
from misclass.decision.allocation.problem import NEGLIGIBLE, AllocationProblem
from misclass.decision.allocation.relaxation import solve_relaxation
from misclass.decision.allocation.rounding import round_mixture, solve_exactly

_SMALL_BATCH = 100  # the rows that the integer program decides, to improve a draft
_MOST_REPAIRED = 3_000  # the rows that it decides if fewer cannot make a draft hold
_GOOD_ENOUGH = 1e-3  # a larger batch that is within this share of the bound's gain is left as it is

# As shares of the largest regret.
_RESOLUTION = 1e-5
_PROHIBITIVE = 1e-3


class _Draft(NamedTuple):
    """Actions that are nearly the best, and the prices of the linear program."""

    actions: Array
    prices: Array


def allocate(losses: Array, constraints: Sequence[Constraint], order: Array) -> Array:
    """Give each row an action, such that the summed loss is least and no constraint is exceeded.

    Where each row's cheapest action fits, that is the answer. Otherwise a row that gains nothing takes no capacity, and
    of rows that gain the same for each unit, the earlier ones come first.

    Parameters
    ----------
    losses : ndarray of shape (n_rows, n_actions)
        Each action's loss on each row; infinite where the row may not get it.
    constraints : sequence of Constraint
        Several may name one action, and every action may be limited.
    order : ndarray of shape (n_actions,)
        The actions in the order in which they win ties.

    Returns
    -------
    ndarray of shape (n_rows,)
        Each row's action. Budgets make this a knapsack problem, so in a large batch they are nearly the best.

    Raises
    ------
    InfeasibleError
        If the constraints cannot all hold.
    """
    losses = np.asfortranarray(losses, dtype=float)  # NumPy reduces short rows far faster in this layout
    actions = choose_cheapest(losses, order)
    if all_hold(constraints, actions):
        return actions

    is_barred = np.isinf(losses)
    while True:
        problem = _build_problem(losses, constraints, order, is_barred)
        actions = problem.choose_at(np.zeros(len(problem.constraints))).astype(np.intp)
        if not all_hold(problem.constraints, actions):
            actions = _finish_draft(problem, _make_draft(problem))
        if problem.typical_regret > _RESOLUTION:
            return actions

        # Beside a prohibitive regret the solvers take the ordinary ones for 0. So settle which rows must bear one, and
        # then solve again without those choices.
        is_barred |= problem.regrets > _PROHIBITIVE
        is_barred[problem.regrets_of(actions) > _PROHIBITIVE] = True
        is_barred[np.arange(len(actions)), actions] = False


def _build_problem(
    losses: Array, constraints: Sequence[Constraint], order: Array, is_barred: Array
) -> AllocationProblem:
    """State the problem without what no answer can use, which brings the linear program nearer to the truth."""
    is_barred = is_barred.copy(order="F")
    usable = []
    for constraint in constraints:
        use = np.asarray(constraint.use, dtype=float)
        is_barred[:, constraint.action] |= use > constraint.upper_bound

        is_in_whole_units = np.array_equal(use, np.rint(use))
        capacity = np.floor(constraint.upper_bound) if is_in_whole_units else constraint.capacity
        if 0 < capacity < np.inf:
            usable.append(Constraint(constraint.action, use, float(capacity)))
    return AllocationProblem.build(losses, usable, order, is_barred)


def _make_draft(problem: AllocationProblem) -> _Draft:
    if len(problem.constraints) > 1:
        mixture = solve_relaxation(problem)
        return _Draft(_fill_capacities(problem, round_mixture(problem, mixture)), mixture.prices)

    [constraint] = problem.constraints
    if not constraint.holds_for(problem.fallback):
        raise InfeasibleError
    actions = _fill_capacities(problem, problem.fallback)

    # The price is the best gain per unit among the rows that were left out.
    gains = problem.regrets_of(actions) - problem.regrets[:, constraint.action]
    is_left_out = gains > 0
    price = np.max(gains[is_left_out] / constraint.use[is_left_out], initial=0)
    return _Draft(actions, np.array([price]))


def _fill_capacities(problem: AllocationProblem, actions: Array) -> Array:
    """Give what is left of each action's capacity to the rows that gain most for each unit."""
    actions = actions.copy()
    for action in problem.order:
        constraints = [constraint for constraint in problem.constraints if constraint.action == action]
        if not constraints:
            continue

        queue = _rank_by_gain(problem, actions, constraints)
        while len(queue):
            rooms = [constraint.upper_bound - constraint.used_by(actions) for constraint in constraints]
            for constraint, room in zip(constraints, rooms, strict=True):
                queue = queue[constraint.use[queue] <= room]

            n_served = min(
                count_fitting(constraint.use[queue], room) for constraint, room in zip(constraints, rooms, strict=True)
            )
            actions[queue[:n_served]] = action
            queue = queue[n_served:]
    return actions


def _rank_by_gain(problem: AllocationProblem, actions: Array, constraints: list[Constraint]) -> Array:
    """Rank the rows that would gain from the action of these constraints by gain per unit, tied rows in order."""
    regrets = problem.regrets_of(actions)
    gains = regrets - problem.regrets[:, constraints[0].action]
    rows = np.flatnonzero(gains > NEGLIGIBLE * regrets)

    loads = sum(constraint.use[rows] / constraint.capacity for constraint in constraints)
    loads_per_gain = loads / gains[rows]
    ranking = np.argsort(loads_per_gain)

    ranked = loads_per_gain[ranking]
    tie_groups = np.cumsum(np.diff(ranked, prepend=0) > NEGLIGIBLE * ranked)
    return rows[ranking[np.argsort(tie_groups * len(rows) + ranking)]]


def _finish_draft(problem: AllocationProblem, draft: _Draft) -> Array:
    """Improve a draft, or repair it, by choosing the actions of the rows nearest to the prices exactly."""
    priced = problem.add_prices(draft.prices)
    if not all_hold(problem.constraints, draft.actions):
        for n_rows in (_SMALL_BATCH, _MOST_REPAIRED):
            repaired = solve_exactly(problem, draft.actions, _find_closest_calls(priced, draft.actions, n_rows))
            if repaired is not None:
                return _fill_capacities(problem, repaired)
        raise InfeasibleError

    regret = problem.regrets_of(draft.actions).sum()
    lower_bound = priced.min(axis=1).sum() - draft.prices @ problem.capacities
    most_gain = abs(problem.regrets_of(problem.fallback).sum() - lower_bound)
    most_gain = min(most_gain, regret)  # over a prohibitive fallback, any draft would gain nearly all there is
    tolerance = NEGLIGIBLE if len(priced) <= _SMALL_BATCH else _GOOD_ENOUGH
    if regret - lower_bound <= tolerance * most_gain:
        return draft.actions

    improved = solve_exactly(problem, draft.actions, _find_closest_calls(priced, draft.actions, _SMALL_BATCH))
    if improved is None or regret - problem.regrets_of(improved).sum() <= NEGLIGIBLE * most_gain:
        return draft.actions  # it has the tied rows in order
    return _fill_capacities(problem, improved)


def _find_closest_calls(priced: Array, actions: Array, n_rows: int) -> Array:
    """Find about `n_rows` rows that would lose least by another action, some for each change of action."""
    if len(actions) <= n_rows:
        return np.arange(len(actions))

    queues = []
    for action in np.unique(actions):
        rows = np.flatnonzero(actions == action)
        for other in np.delete(np.arange(priced.shape[1]), action):
            movable = rows[np.isfinite(priced[rows, other])]
            margins = np.round(priced[movable, other] - priced[movable, action], 9)
            queues.append(movable[np.argsort(margins, kind="stable")[:n_rows]])
    if not any(len(queue) for queue in queues):
        raise InfeasibleError

    # Take from the queues in turn.
    turns = np.concatenate([np.arange(len(queue)) for queue in queues])
    in_turn = np.concatenate(queues)[np.argsort(turns, kind="stable")]
    _, first_places = np.unique(in_turn, return_index=True)
    return np.sort(in_turn[np.sort(first_places)[:n_rows]])
