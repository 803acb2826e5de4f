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
from misclass.runner.pools import InlinePool
from misclass.runner.worker import fit_task
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.plan import plan_comparison
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.time_limit import run_in_time
from misclass.workflows.compare.validation import CrossValidation
from misclass.workflows.options import CompareOptions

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


def _options(case: Case, base_rate: float, methods: list[str], seed: int) -> CompareOptions:
    rng = np.random.default_rng([2, seed])
    rows = case.draw(round(case.n_rows / case.kept_share_of_good), rng)
    is_bad = rng.random(len(rows)) < rows.pop("risk")
    kept = is_bad | (rng.random(len(rows)) < case.kept_share_of_good)
    return CompareOptions.from_python(
        table=rows[kept],
        target=np.where(is_bad, "bad", "good")[kept],
        costs=case.costs,
        drop=list(rows.columns.difference(FEATURES)),
        limits=case.limits,
        base_rates={"bad": base_rate} if case.kept_share_of_good < 1 else None,
        methods=list(dict.fromkeys([*methods, *case.more_methods])),
        repeats=1,
        effort="low",
        seed=seed,
        **case.roles,
    )


def cross_validate(options: CompareOptions) -> CrossValidation:
    """Go through the steps of `compare` up to its answers, in this process and without the cost-blind baseline."""
    plan = plan_comparison(read_inputs(options), options)
    del plan.tasks["cost-blind"]
    store = {}
    plan = run_in_time(plan, store, spread=None, started_pool=InlinePool())
    return CrossValidation(plan, plan.units(), store)


def _true_cost(validation: CrossValidation, method: str, case: Case, rows: pd.DataFrame) -> float:
    """Refit a method, and work out what it costs on new rows without the package's own arithmetic."""
    model = fit_task(validation.plan.tasks[method], validation.plan.options.seed, validation.case.data)
    answers = model.predict(rows)
    paid = np.zeros(len(rows))
    for label, chance in [("bad", rows.risk), ("good", 1 - rows.risk)]:
        for action, cost in case.costs[label].items():
            paid += (answers == action) * chance * (rows.eval(cost) if isinstance(cost, str) else cost)
    return float(np.average(paid, weights=rows.get("weight")))


def run(name: str, methods: list[str], seed: int) -> Run:
    """Compare methods on one table of a case."""
    case, new_rows = CASES[name], _new_rows(name)
    validation = cross_validate(_options(case, new_rows.risk.mean(), methods, seed))
    savings = Savings.of(validation)
    true_costs = {method: _true_cost(validation, method, case, new_rows) for method in {validation.winner, "constant"}}
    true_cost = true_costs[validation.winner]
    return Run(savings.cost, true_cost, savings.per_row, true_costs["constant"] - true_cost, savings.beats_all)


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
    """Run the cases. If those were all, fill in the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="tables for each case")
    parser.add_argument("--methods", default="min-risk-logistic", help="beside the constant answer")
    parser.add_argument("--case", action="append", choices=CASES, help="only print this one; repeatable")
    arguments = parser.parse_args()

    warnings.simplefilter("ignore")
    lines = []
    for name in arguments.case or CASES:
        runs = [run(name, arguments.methods.split(","), seed) for seed in range(arguments.runs)]
        lines.append(summary(name, runs))
        print(*lines[-1].values(), flush=True)
    if not arguments.case:
        fill(BENCHMARKS_PAGE, "coverage", markdown(pd.DataFrame(lines), ".1f"))


if __name__ == "__main__":
    main()
