"""What a comparison claims on a table with equal rows, against what its model costs on new rows.

python -m benchmarks.duplicates
"""

import warnings
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.docs import ROOT, fill
from misclass import compare
from misclass._utils.arrays import Array

METHOD = "min-risk-forest"
COSTS = np.array([[0, 1], [5, 0]])
N_RUNS = 3
N_NEW_ROWS = 20_000

Table = tuple[pd.DataFrame, Array]


def noise(n_rows: int, rng: np.random.Generator) -> Table:
    """Draw five columns of numbers that say nothing of the class."""
    return pd.DataFrame(rng.normal(size=(n_rows, 5))), (rng.random(n_rows) < 0.2).astype(int)


def categories(n_rows: int, rng: np.random.Generator) -> Table:
    """Draw three columns of four categories, where each combination has a risk of 3% or 80% of its own."""
    risk = np.where(np.random.default_rng(0).random((4, 4, 4)) < 0.25, 0.8, 0.03)
    codes = rng.integers(0, 4, (n_rows, 3))
    return pd.DataFrame(codes).astype(str), (rng.random(n_rows) < risk[tuple(codes.T)]).astype(int)


def claimed_and_true(table: Table, new: Table, groups: Array | None = None) -> tuple[float, float]:
    """Give the method's cost on the leaderboard, and on new rows."""
    costs = pd.DataFrame(COSTS)
    result = compare(*table, costs, methods=METHOD, groups=groups, effort="low", repeats=1, jobs=1)
    new_rows, actual = new
    return result.leaderboard.set_index("method").cost[METHOD], COSTS[actual, result.model.predict(new_rows)].mean()


def table_line(title: str, draw: Callable[[int, np.random.Generator], Table], n_rows: int, times_over: int) -> str:
    """Measure one kind of table under three ways to make folds."""
    runs = []
    for seed in range(N_RUNS):
        rng = np.random.default_rng(seed + 1)
        X, y = draw(n_rows, rng)
        table = pd.concat([X] * times_over, ignore_index=True), np.tile(y, times_over)
        new = draw(N_NEW_ROWS, rng)
        equal_rows = pd.util.hash_pandas_object(table[0], index=False).to_numpy()
        with patch("misclass.data.checks.duplicates.originals_of", return_value=None):
            never, _ = claimed_and_true(table, new)
            always, _ = claimed_and_true(table, new, equal_rows)
        runs.append([never, always, *claimed_and_true(table, new)])
    return f"| {title} | {' | '.join(f'{cost:.2f}' for cost in np.mean(runs, axis=0))} |"


def main() -> None:
    """Put the measurements into the docs."""
    warnings.simplefilter("ignore")
    lines = [
        "| table | equal rows never together | always together | `compare` | its winner on new rows |",
        "| --- " * 5 + "|",
        table_line("400 rows of noise, three times over", noise, 400, 3),
        table_line("1,200 rows of 64 combinations", categories, 1200, 1),
        table_line("400 rows of 64 combinations, three times over", categories, 400, 3),
    ]
    fill(ROOT / "docs" / "benchmarks.md", "duplicates", "\n".join(lines))


if __name__ == "__main__":
    main()
