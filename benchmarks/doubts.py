"""Doubts from both sides: `python -m benchmarks.doubts [unsound] [sound] [time]`.

`unsound`: made-up tables on which a model would lose money, with the true risks known. `sound`: the raw public tables,
of which few should get a doubt. `time`: the share of a default comparison's CPU time that the checks take.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import loans
from benchmarks.cost_raw_problems import HALVES, raw_problem
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown
from misclass import compare
from misclass.workflows.compare import inputs, workflow

COSTS = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 5, "decline": 0}}
QUICK = {"methods": "min-risk-gbdt", "effort": "low", "folds": 3, "repeats": 1, "jobs": 1}
SEEDS = 5
ROWS = 3000
NEW_ROWS = 20_000


class Tables(NamedTuple):
    """A table as a user has it, with the outcomes in `y`; new rows with their true `risk`; and the options."""

    past: pd.DataFrame
    new: pd.DataFrame
    options: dict[str, Any]


def _applicants(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    rows = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return rows.assign(risk=expit(1.5 * rows.a + 0.5 * rows.b - 2))


def _with_outcomes(rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return rows.assign(y=np.where(rng.random(len(rows)) < rows.risk, "bad", "good")).drop(columns="risk")


def _declined(rng: np.random.Generator, **options: str) -> Tables:
    def draw(n_rows: int) -> pd.DataFrame:
        rows, is_late = _applicants(n_rows, rng), rng.random(n_rows) < 0.11
        today = np.where(is_late, "decline", "approve")
        return rows.assign(late=is_late * rng.integers(1, 4, n_rows), today=today, risk=rows.risk.mask(is_late, 0.8))

    past = _with_outcomes(draw(ROWS), rng)
    return Tables(past.assign(y=past.y.where(past.today == "approve")), draw(NEW_ROWS), options or {"drop": "today"})


def _young(rng: np.random.Generator, **options: str) -> Tables:
    past, months = _with_outcomes(_applicants(2 * ROWS, rng), rng), rng.uniform(0, 30, 2 * ROWS)
    start = pd.Timestamp("2026-01-01") - pd.to_timedelta((months * 30.4).round(), "D")
    past = past.assign(start=start, y=past.y.where(rng.uniform(3, 12, 2 * ROWS) < months, "good"))
    return Tables(past, _applicants(NEW_ROWS, rng), {"time": "start", **options})


def _late_fee(rng: np.random.Generator, **options: str) -> Tables:
    past = _with_outcomes(_applicants(ROWS, rng), rng)
    past["fee"] = 35 * ((past.y == "bad") & (rng.random(ROWS) < 0.85))
    return Tables(past, _applicants(NEW_ROWS, rng).assign(fee=0), options)


def _customers(rng: np.random.Generator, **options: str) -> Tables:
    def draw(n_rows: int, first: int) -> pd.DataFrame:
        customer = np.arange(n_rows) // 6
        risk = np.where(rng.random(customer.max() + 1) < 0.3, 0.96, 0.04)[customer]
        return _applicants(n_rows, rng).assign(contact=[f"{first + n}@example.com" for n in customer], risk=risk)

    return Tables(_with_outcomes(draw(ROWS, 0), rng), draw(NEW_ROWS, ROWS), options)


def _quarters(rng: np.random.Generator, **options: str) -> Tables:
    def draw(n_rows: int, first_day: int) -> pd.DataFrame:
        day = rng.integers(0, 1080, n_rows)
        risk = rng.permutation([0.03, 0.5] * 6)[day // 90]
        start = pd.Timestamp("2020-01-01") + pd.to_timedelta(first_day + day, "D")
        return _applicants(n_rows, rng).assign(start=start, risk=risk)

    return Tables(_with_outcomes(draw(ROWS, 0), rng), draw(NEW_ROWS, 1080), options)


UNSOUND: list[tuple[str, Callable[..., Tables], dict[str, str]]] = [
    ("Declined applicants have no outcome", _declined, {"baseline": "today"}),
    ("Young loans count as good", _young, {"matures": "12mo"}),
    ("A fee that is charged after most defaults", _late_fee, {"drop": "fee"}),
    ("Customers with six rows, named by their address", _customers, {"groups": "contact"}),
    ("Risk that jumps from quarter to quarter", _quarters, {"time": "start"}),
]


def _trial(tables: Tables) -> dict[str, Any]:
    """Compare, and price the winner on the new rows by their true risks."""
    result = compare(tables.past, "y", COSTS, **tables.options, **QUICK)
    risk = tables.new.risk.to_numpy()

    def paid(actions: np.ndarray) -> float:
        return float(np.where(actions == "approve", 5 * risk, 1 - risk).mean())

    rival = min(paid(np.array("approve")), paid(np.array("decline")))
    if "baseline" in tables.options:
        rival = paid(tables.new.today.to_numpy())
    return {
        "doubts": {doubt["kind"] for doubt in result.summary["doubts"]},
        "use": result.summary["worth_using"],
        "promised": result.summary["saving"]["per_row"],
        "true": rival - paid(result.model.predict(tables.new)),
    }


def unsound() -> None:
    """Run each kind of table as it comes, and with the option that its doubt names."""
    lines = []
    for title, draw, remedy in UNSOUND:
        for options in ({}, remedy):
            trials = pd.DataFrame(_trial(draw(np.random.default_rng(seed), **options)) for seed in range(SEEDS))
            kinds = trials.doubts.explode().dropna().value_counts()
            lines.append(
                {
                    "table": "" if options else title,
                    "option": ", ".join(f"`{name}=`" for name in options),
                    "doubts": ", ".join(f"`{kind}` {count}" for kind, count in kinds.items()) or "none",
                    '"Use it"': f"{trials.use.sum()} of {SEEDS}",
                    "saving stated": trials.promised.mean(),
                    "true saving": trials.true.mean(),
                }
            )
    fill(BENCHMARKS_PAGE, "doubts-unsound", markdown(pd.DataFrame(lines)))


def sound() -> None:
    """Count the raw tables that get a doubt. A mistake costs the inverse of its class's share."""
    names = [name for half in HALVES.values() for name in half]
    doubted = []
    for name in names:
        problem = raw_problem(name, 0)
        shares = np.bincount(problem.y_train) / len(problem.y_train)
        costs = {
            label: dict.fromkeys(set(range(len(shares))) - {label}, 1 / share) for label, share in enumerate(shares)
        }
        doubts = compare(problem.X_train, problem.y_train, costs, **QUICK).summary["doubts"]
        print(name, *(doubt["text"] for doubt in doubts), file=sys.stderr, flush=True)
        if doubts:
            doubted.append(f"{name} ({', '.join('`{kind}` on `{column}`'.format(**doubt) for doubt in doubts)})")
    fill(
        BENCHMARKS_PAGE,
        "doubts-sound",
        f"{len(doubted)} of {len(names)} tables get a doubt: {'; '.join(doubted) or 'none'}.",
    )


@contextmanager
def _timing(module: object, name: str, seconds: list[float]) -> Iterator[None]:
    function = getattr(module, name)

    def timed(*arguments: object) -> object:
        started = time.process_time()
        result = function(*arguments)
        seconds.append(time.process_time() - started)
        return result

    with patch.object(module, name, timed):
        yield


def cpu_time() -> None:
    """Time the checks on a table with a date and free text, within the default comparison and the quickest."""
    table = loans.loans(2500, with_text=True)
    compare(table[:300], "class", loans.COSTS, jobs=1, effort="low", folds=2, repeats=1)  # so that no import is timed
    lines = []
    for title, methods in [("the default methods", None), ("`min-risk-gbdt` alone", "min-risk-gbdt")]:
        seconds: list[float] = []
        started = time.process_time()
        with _timing(workflow, "find_doubts", seconds), _timing(inputs, "_find_doubts", seconds):
            compare(table, "class", loans.COSTS, methods=methods, jobs=1)
        rest = time.process_time() - started - sum(seconds)
        lines.append({"`compare` with": title, "CPU seconds": rest, "the checks add": f"{sum(seconds) / rest:.1%}"})
    fill(BENCHMARKS_PAGE, "doubts-time", markdown(pd.DataFrame(lines), ".1f"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"unsound": unsound, "sound": sound, "time": cpu_time}
    for part in sys.argv[1:] or parts:
        parts[part]()
