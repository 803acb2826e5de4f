"""How often the 95% intervals of `compare` hold the truth, and how wide they are: `python -m benchmarks.coverage`.

Each run draws a table, goes through the steps of `compare`, and prices the refitted winner on many new rows by their
true risks. The cost-blind baseline is left out, since it would take most of the time.
"""

import argparse
import warnings
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.coverage_cases import CASES, FEATURES, Case
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown
from misclass.comparison.evidence import Evidence
from misclass.comparison.intake import Intake, from_arrays
from misclass.comparison.plan import plan_comparison
from misclass.comparison.roles import Roles
from misclass.comparison.savings import Savings
from misclass.comparison.settings import ComparisonSettings
from misclass.costs.limits import as_limits
from misclass.reading.typing_frames import typed_frame
from misclass.runner.fingerprints import code_hash
from misclass.runner.worker import build, fit_alone, run_work
from misclass.stats.intervals import Estimate

NEW_ROWS = 200_000


class Run(NamedTuple):
    """What one comparison stated, and what was true."""

    cost: Estimate
    true_cost: float
    saving: Estimate
    true_saving: float
    worth_using: bool


@cache
def _new_rows(name: str) -> pd.DataFrame:
    return CASES[name].draw(NEW_ROWS, np.random.default_rng(0))


def _intake(case: Case, base_rate: float, rng: np.random.Generator) -> Intake:
    rows = case.draw(round(case.n_rows / case.kept_share_of_good), rng)
    is_bad = rng.random(len(rows)) < rows.pop("risk")
    kept = is_bad | (rng.random(len(rows)) < case.kept_share_of_good)
    labels = np.where(is_bad, "bad", "good")
    base_rates = {"bad": base_rate} if case.kept_share_of_good < 1 else {}
    roles = Roles(list(rows.columns.difference(FEATURES)), **case.roles)
    table = typed_frame(rows[kept], None, roles.named)
    limits = as_limits(case.limits)
    return from_arrays(table.frame, labels[kept], case.costs, roles, limits, base_rates, "simulated", table.schema)


def evidence_of(intake: Intake, methods: list[str], seed: int) -> Evidence:
    """Go through the steps of `compare` up to its evidence, in this process and without the cost-blind baseline."""
    plan = plan_comparison(intake, ComparisonSettings.checked(methods=methods, repeats=1, effort="low"), seed)
    del plan.tasks["cost-blind"]
    units = plan.units()
    store = {}
    for unit in units:
        store |= zip(unit.keys, run_work(unit.work, unit.data, code_hash()), strict=True)
    return Evidence(plan, units, store)


def _true_cost(evidence: Evidence, method: str, case: Case, rows: pd.DataFrame) -> float:
    """Refit a method, and work out what it costs on new rows without the package's own arithmetic."""
    intake = evidence.intake
    model = fit_alone(build(evidence.plan.tasks[method], evidence.plan.seed, intake.drop), intake.data, slice(None))
    answers = model.predict(rows)
    paid = np.zeros(len(rows))
    for label, chance in [("bad", rows.risk), ("good", 1 - rows.risk)]:
        for action, cost in case.costs[label].items():
            paid += (answers == action) * chance * (rows.eval(cost) if isinstance(cost, str) else cost)
    return float(np.average(paid, weights=rows.get("weight")))


def run(name: str, methods: list[str], seed: int) -> Run:
    """Compare methods on one table of a case."""
    case, new_rows = CASES[name], _new_rows(name)
    evidence = evidence_of(_intake(case, new_rows.risk.mean(), np.random.default_rng([2, seed])), methods, seed)
    savings = Savings.of(evidence)
    true_costs = {method: _true_cost(evidence, method, case, new_rows) for method in {evidence.winner, "constant"}}
    true_cost = true_costs[evidence.winner]
    return Run(savings.cost, true_cost, savings.per_row, true_costs["constant"] - true_cost, savings.worth_using)


def _held(estimates: list[Estimate], truths: list[float]) -> tuple[str, float]:
    """Give how often the intervals held, and their median width over the least that holds 95% of the errors."""
    values, lows, highs = np.transpose(estimates)
    errors = values - truths
    needed_width = np.ptp(np.quantile(errors, [0.025, 0.975]))
    tolerance = 1e-9
    holds = (lows - tolerance <= truths) & (truths <= highs + tolerance)
    return f"{holds.mean():.0%}", float(np.median(highs - lows) / needed_width)


def summary(name: str, runs: list[Run]) -> dict[str, str | float]:
    """Give a case's line of the table."""
    costs, true_costs, savings, true_savings, worth_using = map(list, zip(*runs, strict=True))
    cost_held, cost_width = _held(costs, true_costs)
    saving_held, saving_width = _held(savings, true_savings)
    is_no_saving = np.array(true_savings) <= 0
    return {
        "table": name,
        "rows": f"{CASES[name].n_rows:,}",
        "cost held": cost_held,
        "cost's width": cost_width,
        "saving held": saving_held,
        "saving's width": saving_width,
        "`worth_using`": f"{np.mean(worth_using):.0%}",
        "wrongly": f"{np.mean(worth_using & is_no_saving):.0%}",
    }


def main() -> None:
    """Run every case, and fill in the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="tables for each case")
    parser.add_argument("--methods", default="min-risk-logistic", help="beside the constant answer")
    arguments = parser.parse_args()

    warnings.simplefilter("ignore")
    lines = []
    for name in CASES:
        runs = [run(name, arguments.methods.split(","), seed) for seed in range(arguments.runs)]
        lines.append(summary(name, runs))
        print(*lines[-1].values(), flush=True)
    fill(BENCHMARKS_PAGE, "coverage", markdown(pd.DataFrame(lines), ".1f"))


if __name__ == "__main__":
    main()
