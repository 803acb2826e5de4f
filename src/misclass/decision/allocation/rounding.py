"""From a mixture of plans to one action for each row."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from misclass._utils.arrays import Array
from misclass.decision.allocation.constraints import all_hold
from misclass.decision.allocation.problem import NEGLIGIBLE, AllocationProblem, drop_last_bits
from misclass.decision.allocation.relaxation import TIGHT_TOLERANCES, Mixture

_BLOCKS_PER_CONSTRAINT = 32
_HEAD_START = 1e-3  # how much more the first block's regret counts than the last one's
_WHOLE = 1 - 1e-6  # a share that counts as 1
_MOST_NODES = 500  # not a time limit, under which the answer would depend on the machine
_SAFETY_MARGINS = (0, 1e-5)  # HiGHS may overstep a capacity by a millionth


def round_mixture(problem: AllocationProblem, mixture: Mixture) -> Array:
    """Give each row its action under one of the plans, such that the rows use about what the mixture does.

    The rows on which the plans differ are tied at the prices, and may be most rows. A linear program chooses a plan for
    each block of them, favouring early rows. It splits at most a block for each constraint, and those are divided
    again. The few rows that stay split get their fallback.
    """
    candidates = np.array([plan.actions for plan in mixture.plans])
    actions = candidates[mixture.shares.argmax()].astype(np.intp)
    open_rows = np.flatnonzero((candidates != actions).any(axis=0))

    while len(open_rows):
        n_blocks = min(len(open_rows), _BLOCKS_PER_CONSTRAINT * len(problem.constraints))
        blocks = np.arange(len(open_rows)) * n_blocks // len(open_rows)
        shares = _solve_by_block(
            problem, candidates[:, open_rows], open_rows, blocks, _compute_room(problem, actions, open_rows)
        )
        if shares is None:
            break

        actions[open_rows] = candidates[shares.argmax(axis=1)[blocks], open_rows]
        is_split = (shares.max(axis=1) < _WHOLE)[blocks]
        if is_split.all():
            break
        open_rows = open_rows[is_split]

    actions[open_rows] = problem.fallback[open_rows]
    return actions


def solve_exactly(problem: AllocationProblem, actions: Array, rows: Array) -> Array | None:
    """Choose these few rows' actions again by an integer program, or give None if it finds none that hold."""
    is_possible = np.isfinite(problem.regrets[rows])
    positions, options = np.nonzero(is_possible)  # a variable for each row and possible action
    n_variables = len(options)
    one_action_each = sparse.coo_array((np.ones(n_variables), (positions, np.arange(n_variables))))

    regrets = problem.regrets[rows[positions], options]
    uses = _gather_uses(problem, rows[positions], options)
    scales = np.where(uses.any(axis=1), uses.max(axis=1), problem.capacities)
    room = _compute_room(problem, actions, rows)

    # HiGHS measures its gap against the objective, so state that as the gain over each row's worst.
    worst_regrets = problem.regrets[rows].max(axis=1, where=is_possible, initial=0)
    objective = (regrets - worst_regrets[positions]) / (worst_regrets.max() or 1.0)

    for margin in _SAFETY_MARGINS:
        solution = milp(
            objective,
            integrality=np.ones(n_variables),
            bounds=Bounds(0, 1),
            constraints=[
                LinearConstraint(one_action_each, 1, 1),
                LinearConstraint(
                    drop_last_bits(uses / scales[:, None]), ub=np.maximum(drop_last_bits(room / scales) - margin, 0)
                ),
            ],
            # After presolving, HiGHS sometimes prints a line, which would land among a command's predictions.
            options={"mip_rel_gap": 1e-6, "node_limit": _MOST_NODES, "presolve": False},
        )
        if solution.x is None:
            return None

        is_chosen = solution.x > 0.5
        new_actions = actions.copy()
        new_actions[rows[positions[is_chosen]]] = options[is_chosen]
        if all_hold(problem.constraints, new_actions):
            return new_actions
    return None


def _gather_uses(problem: AllocationProblem, rows: Array, actions: Array) -> Array:
    """Give what each of these rows uses with its action, as `[constraint, row]`."""
    return np.array([constraint.use[rows] * (actions == constraint.action) for constraint in problem.constraints])


def _compute_room(problem: AllocationProblem, actions: Array, rows: Array) -> Array:
    """Give the capacities that all other rows leave to these."""
    return problem.capacities - problem.used_by(actions) + _gather_uses(problem, rows, actions[rows]).sum(axis=1)


def _solve_by_block(
    problem: AllocationProblem, candidates: Array, rows: Array, blocks: Array, room: Array
) -> Array | None:
    """Find the best share of each candidate plan in each block of rows, as `[block, plan]`, if any fit the room."""
    starts = np.flatnonzero(np.diff(blocks, prepend=-1))
    n_blocks = len(starts)
    regrets = np.stack([np.add.reduceat(problem.regrets[rows, plan], starts) for plan in candidates], axis=-1)
    uses = np.stack(
        [np.add.reduceat(_gather_uses(problem, rows, plan), starts, axis=1) for plan in candidates], axis=-1
    )

    regrets -= regrets.min(axis=1, keepdims=True)
    regrets *= np.linspace(1 + _HEAD_START, 1, n_blocks)[:, None]
    uses = uses.reshape(len(room), -1)
    scales = np.where(uses.any(axis=1), uses.max(axis=1), problem.capacities)

    solution = linprog(
        regrets.ravel() / (regrets.max() or 1.0),
        A_ub=uses / scales[:, None],
        b_ub=room / scales + NEGLIGIBLE,
        A_eq=sparse.kron(sparse.eye_array(n_blocks), np.ones((1, len(candidates)))),
        b_eq=np.ones(n_blocks),
        options=TIGHT_TOLERANCES,
    )
    return solution.x.reshape(regrets.shape) if solution.success else None
