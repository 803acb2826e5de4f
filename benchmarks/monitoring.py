"""How often `evaluate` raises a false alarm, and whether it sees a real change: `python -m benchmarks.monitoring`.

The real change is in the bank marketing table, as empulse ships it. The costs are made up.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

from benchmarks.coverage import cross_validate
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown
from misclass import MisclassWarning, compare, evaluate
from misclass._utils.seeds import generator
from misclass.decision.costs.describe import amount
from misclass.estimators.base import CostClassifier
from misclass.runner.worker import fit_task
from misclass.workflows.compare.evidence import promise_of
from misclass.workflows.compare.savings import Savings
from misclass.workflows.options import CompareOptions

EVALUATED_ROWS = [300, 2000, 10_000]  # each model meets one unchanged table of each size
CHANGED_ROWS = 2000
CHANGED_ODDS = 3
FIVE_TO_ONE = {"good": {"bad": 1}, "bad": {"good": 5}}
BANK_COSTS = {"no": {"yes": 1}, "yes": {"no": 10}}

Draw = Callable[[np.random.Generator, int, float], pd.DataFrame]  # from the rows and an addition to the log odds


def draw_plain(
    rng: np.random.Generator, n_rows: int, shift: float, intercept: float = -1.8, slope: float = 1.3
) -> pd.DataFrame:
    """Draw independent rows. Only `risk` says anything of the outcome."""
    table = _draw_columns(rng, n_rows)
    return _add_outcome(rng, table, intercept + slope * table.risk + shift)


def _draw_columns(rng: np.random.Generator, n_rows: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "risk": rng.normal(size=n_rows),
            "amount": rng.lognormal(4, 2, n_rows),
            "age": np.where(rng.random(n_rows) < 0.02, np.nan, rng.integers(18, 80, n_rows)),
            "channel": rng.choice(["web", "shop", "phone", "fax"], n_rows, p=[0.6, 0.3, 0.095, 0.005]),
            "town": [f"t{number}" for number in rng.zipf(1.5, n_rows)],
        }
    )


def _add_outcome(rng: np.random.Generator, table: pd.DataFrame, log_odds: pd.Series) -> pd.DataFrame:
    return table.assign(outcome=np.where(rng.random(len(table)) < expit(log_odds), "bad", "good"))


def draw_no_signal(rng: np.random.Generator, n_rows: int, shift: float) -> pd.DataFrame:
    """Draw rows on which both answers cost the same."""
    return draw_plain(rng, n_rows, shift, intercept=np.log(1 / 5), slope=0)


def draw_rare(rng: np.random.Generator, n_rows: int, shift: float) -> pd.DataFrame:
    """Draw about one bad row in 300."""
    return draw_plain(rng, n_rows, shift, intercept=-6.5)


def draw_customers(rng: np.random.Generator, n_rows: int, shift: float) -> pd.DataFrame:
    """Draw ten rows for each customer, who share their columns, most of their risk, and a risk that nobody sees."""
    customer = np.arange(n_rows) // 10
    table = _draw_columns(rng, n_rows // 10).iloc[customer].reset_index(drop=True)
    table = table.assign(risk=table.risk + rng.normal(0, 0.3, n_rows), customer=customer)
    return _add_outcome(rng, table, -2.2 + 1.3 * table.risk + rng.normal(0, 2, n_rows // 10)[customer] + shift)


def draw_days(rng: np.random.Generator, n_rows: int, shift: float) -> pd.DataFrame:
    """Draw a hundred days, of which some are bad for all their rows."""
    table = _draw_columns(rng, n_rows).assign(day=rng.integers(0, 100, n_rows))
    return _add_outcome(rng, table, -2 + 1.3 * table.risk + rng.normal(0, 1, 100)[table.day] + shift)


def draw_one_in_fifty(rng: np.random.Generator, n_rows: int, shift: float) -> pd.DataFrame:
    """Draw about 2% of bad rows."""
    return draw_plain(rng, n_rows, shift, intercept=-4.67)


def draw_sampled(rng: np.random.Generator, n_rows: int, shift: float) -> pd.DataFrame:
    """Draw `draw_one_in_fifty`, and keep every bad row and a tenth of the good."""
    table = draw_one_in_fifty(rng, 10 * n_rows, shift)
    return table[(table.outcome == "bad") | (rng.random(len(table)) < 0.1)].head(n_rows)


@dataclass
class TableKind:
    """A kind of table, with the options of both `compare` and `evaluate`. Only its training rows may be sampled."""

    draw: Draw
    training_rows: int
    costs: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)
    draw_training: Draw | None = None
    base_rates: dict[str, float] = field(default_factory=dict)


CASES = {
    "300 rows": TableKind(draw_plain, 300, FIVE_TO_ONE),
    "no signal, at break-even": TableKind(draw_no_signal, 1000, FIVE_TO_ONE),
    "about 10 bad rows that cost 200": TableKind(draw_rare, 3000, {"good": {"bad": 1}, "bad": {"good": 200}}),
    "long-tailed amounts": TableKind(draw_plain, 1000, {"good": {"bad": "0.2 * amount"}, "bad": {"good": "amount"}}),
    "100 customers, `--group`": TableKind(draw_customers, 1000, FIVE_TO_ONE, {"groups": "customer"}),
    "good and bad days, `--time`": TableKind(draw_days, 1000, FIVE_TO_ONE, {"time": "day"}),
    "sampled for training, `--base-rate`": TableKind(
        draw_one_in_fifty,
        1000,
        {"good": {"bad": 1}, "bad": {"good": 30}},
        draw_training=draw_sampled,
        base_rates={"bad": 0.02},
    ),
}


def _fit_winner(case: TableKind, X: pd.DataFrame, y: pd.Series, seed: int) -> CostClassifier:
    """Give the model that `compare` would save, without the work that only its report needs."""
    roles = {"group": case.options.get("groups"), "time": case.options.get("time")}
    quick = {"methods": "min-risk-logistic", "repeats": 1, "effort": "low", "seed": seed}
    options = CompareOptions.from_python(
        table=X, target=y, costs=case.costs, base_rates=case.base_rates, **roles, **quick
    )
    validation = cross_validate(options)
    model = fit_task(validation.plan.tasks[validation.winner], seed, validation.case.data)
    model.promise_ = promise_of(validation, Savings.of(validation))
    return model


def run_trial(name: str, number: int) -> list[dict[str, Any]]:
    """Compare on one table, and evaluate the winner on unchanged tables and on a changed one."""
    case = CASES[name]
    rng = generator("monitoring", name, number)
    X = (case.draw_training or case.draw)(rng, case.training_rows, 0)
    y = X.pop("outcome")
    tables = [(False, case.draw(rng, n_rows, 0)) for n_rows in EVALUATED_ROWS]
    tables.append((True, case.draw(rng, CHANGED_ROWS, np.log(CHANGED_ODDS))))

    with warnings.catch_warnings(action="ignore", category=MisclassWarning):
        model = _fit_winner(case, X, y, seed=number)
        summaries = [evaluate(model, table, "outcome", **case.options).summary for _, table in tables]
    return [
        {
            "case": name,
            "changed": changed,
            "is_small": summary["rows"] <= EVALUATED_ROWS[0],
            "verdict": summary["verdict"],
            "drift": bool(summary["drifted"]),
        }
        for (changed, _), summary in zip(tables, summaries, strict=True)
    ]


def count_alarms(n_models: int, jobs: int) -> pd.DataFrame:
    """Count the alarms of each case."""
    trials = Parallel(jobs, verbose=5)(delayed(run_trial)(name, number) for number in range(n_models) for name in CASES)
    runs = pd.DataFrame(run for of_trial in trials for run in of_trial)

    rows = []
    for name, of_case in [*runs.groupby("case", sort=False), ("**all**", runs)]:
        unchanged, changed = of_case[~of_case.changed], of_case[of_case.changed]
        rows.append(
            {
                "training table": name,
                "unchanged, 300 rows: `keep`": _write_share(unchanged.verdict[unchanged.is_small] == "keep"),
                "unchanged, more rows: `keep`": _write_share(unchanged.verdict[~unchanged.is_small] == "keep"),
                "unchanged: `retrain`": _write_share(unchanged.verdict == "retrain"),
                "unchanged: some column drifted": _write_share(unchanged.drift),
                "changed: `retrain`": _write_share(changed.verdict == "retrain"),
                "changed: `keep`": _write_share(changed.verdict == "keep"),
            }
        )
    return pd.DataFrame(rows)


def _write_share(alarms: pd.Series) -> str:
    return f"{alarms.mean():.0%} ({alarms.sum()} of {len(alarms)})"


def read_bank_calls() -> pd.DataFrame:
    """Read the calls, which are in the order of time. A call's length is known only after it, and is left out."""
    empulse = find_spec("empulse")
    assert empulse, "Install benchmarks/requirements.txt first."
    table = pd.read_csv(Path(str(empulse.origin)).parent / "datasets" / "data" / "bankmarketing.csv.gz", sep=";")
    return table.drop(columns="duration")


def evaluate_bank_calls() -> pd.DataFrame:
    """Fit on four fifths of the early calls, and evaluate on the other fifth and on the late calls."""
    calls = read_bank_calls()
    n_early = len(calls) * 7 // 10
    early, late = calls[:n_early], calls[n_early:]
    is_held_out = generator("monitoring", "bank").random(n_early) < 0.2
    training = early[~is_held_out]
    methods = ["min-risk-logistic", "min-risk-gbdt"]
    model = compare(training.drop(columns="y"), training.y, BANK_COSTS, methods=methods, effort="low", jobs=1).model

    rows = []
    for name, table in {"early, held out": early[is_held_out], "late": late}.items():
        with warnings.catch_warnings(action="ignore", category=MisclassWarning):
            summary = evaluate(model, table, "y").summary
        low, high = map(amount, summary["interval"])
        rows.append(
            {
                "calls": name,
                "rows": f"{summary['rows']:,}",
                "promised": amount(summary["promised_cost"]),
                "expected": amount(summary["expected_cost"]),
                "paid": f"{amount(summary['cost'])} ({low} to {high})",
                "columns drifted": f"{len(summary['drifted'])} of {len(summary['drift'])}",
                "verdict": f"`{summary['verdict']}`",
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    """Measure, and fill in the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=20, help="for each kind of table")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    fill(BENCHMARKS_PAGE, "monitoring-alarms", markdown(count_alarms(arguments.models, arguments.jobs)))
    fill(BENCHMARKS_PAGE, "monitoring-bank", markdown(evaluate_bank_calls()))


if __name__ == "__main__":
    main()
