"""How fast a batch is decided under limits, and how near to the bound of the linear program.

python -m benchmarks.limits
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.docs import ROOT, fill
from benchmarks.timing import timed
from misclass._utils.arrays import Array
from misclass.decision.allocation import Constraint, allocate, find_prices

APPROVE, DECLINE, REVIEW = ORDER = np.arange(3)
MANY_ROWS = 1_000_000
ROWS_FOR_HIGHS = 10_000


class Batch(NamedTuple):
    """Loans to approve, decline or review, and three limits."""

    losses: Array
    constraints: list[Constraint]


def loans(kind: str, n_rows: int, seed: int = 0) -> Batch:
    """Draw loans that are "varied", "identical", or whose gains are "proportional" to the spend."""
    rng = np.random.default_rng(seed)
    risk = rng.beta(1, 6, n_rows) if kind == "varied" else np.full(n_rows, 0.2)
    amount = np.full(n_rows, 1500.0) if kind == "identical" else rng.lognormal(7, 1, n_rows)
    fee = 0 if kind == "proportional" else 8

    losses = np.column_stack([0.7 * risk * amount, 0.12 * (1 - risk) * amount, fee + 0.07 * risk * amount])
    spend = fee + 0.01 * amount
    constraints = [
        Constraint(REVIEW, spend, 0.05 * spend.sum()),
        Constraint(DECLINE, np.ones(n_rows), 0.1 * n_rows),
        Constraint(REVIEW, np.ones(n_rows), 0.03 * n_rows),
    ]
    return Batch(losses, constraints)


def linear_bound(losses: Array, constraints: list[Constraint]) -> float:
    """Give the least summed loss if rows could be split between actions, by HiGHS on the whole linear program."""
    n_rows, n_actions = losses.shape
    uses = [np.outer(constraint.use, np.arange(n_actions) == constraint.action).ravel() for constraint in constraints]
    solution = linprog(
        losses.ravel(),
        A_ub=np.array(uses),
        b_ub=[constraint.capacity for constraint in constraints],
        A_eq=sparse.kron(sparse.eye_array(n_rows), np.ones((1, n_actions))),
        b_eq=np.ones(n_rows),
    )
    return solution.fun


def missed_gain(losses: Array, constraints: list[Constraint], actions: Array, bound: float) -> float:
    """Give the share that the actions miss of the bound's gain over leaving the limited actions unused."""
    limited = [constraint.action for constraint in constraints]
    unused = np.delete(losses, limited, axis=1).min(axis=1).sum()
    return (losses[np.arange(len(losses)), actions].sum() - bound) / (unused - bound)


def table_line(kind: str, n_limits: int) -> str:
    """Measure one kind of batch under its first few limits."""
    losses, constraints = loans(kind, MANY_ROWS)
    allocating = timed(allocate, losses, constraints[:n_limits], ORDER)
    pricing = timed(find_prices, losses, constraints[:n_limits], np.ones(MANY_ROWS), ORDER)

    losses, constraints = loans(kind, ROWS_FOR_HIGHS)
    ours = timed(allocate, losses, constraints[:n_limits], ORDER)
    highs = timed(linear_bound, losses, constraints[:n_limits])
    missed = missed_gain(losses, constraints[:n_limits], ours.result, highs.result)

    seconds = " | ".join(f"{timing.seconds:.2f} s" for timing in (allocating, pricing, ours, highs))
    return f"| {kind} | {n_limits} | {seconds} | {missed:z.4%} |"


def main() -> None:
    """Put the measurements into the docs."""
    header = (
        f"| rows | limits | batch of {MANY_ROWS:,} | prices from {MANY_ROWS:,} | batch of {ROWS_FOR_HIGHS:,} "
        f"| HiGHS on {ROWS_FOR_HIGHS:,} | gain missed |"
    )
    lines = [header, "| --- " * 7 + "|"]
    for kind in ("varied", "identical", "proportional"):
        lines += [table_line(kind, n_limits) for n_limits in (1, 2, 3)]
    fill(ROOT / "docs" / "benchmarks.md", "limits", "\n".join(lines))


if __name__ == "__main__":
    main()
