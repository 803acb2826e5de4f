"""Whole commands: with more workers, with more rows, and under time limits. Each runs in a process of its own."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from sklearn.datasets import make_classification

from benchmarks.docs import markdown
from benchmarks.loans import ACTION_FILE, COST_FILE, loans

TABLE_ROWS = (10_000, 100_000, 1_000_000)
BUSINESS_ROWS = (3_000, 30_000, 300_000)
LONG_TABLES = {True: (450_000,), False: (450_000, 3_000_000)}  # by whether they have a note
_ROWS_A_PART = 500_000
_SECONDS_BETWEEN_LOOKS = 0.1

_COMPARE = ["compare", "--target", "class", "--costs", "costs.csv"]
# Saves the model in a folder that is named for the method.
_FIT_PROGRAM = """
import sys, pandas, misclass

table, method = sys.argv[1:]
X = pandas.read_parquet(table)
y = X.pop("class")
model = misclass.make_classifier(method, costs="costs.csv", random_state=0)
misclass.save(model.fit(X, y), method)
"""


class Usage(NamedTuple):
    """How long a command took, and the most memory that one of its processes held."""

    seconds: float
    megabytes: float


def more_workers() -> str:
    """Time a study with one worker and with two, from start to report."""
    study = ["study", "boosting", "--datasets", "satellite,phoneme", "--repeats", "2", "--no-track"]
    with tempfile.TemporaryDirectory() as folder:
        with_one = _run_misclass(folder, *study, "--jobs", "1", "--out", "one").seconds
        with_two = _run_misclass(folder, *study, "--jobs", "2", "--out", "two").seconds
    return (
        f"`misclass {' '.join(study)}` takes {with_one:.0f} s with `--jobs 1` and {with_two:.0f} s with `--jobs 2`: "
        f"{with_one / with_two:.2f} times as fast."
    )


def more_rows() -> str:
    """Measure fitting on ten times the rows, twice."""
    with tempfile.TemporaryDirectory() as folder:
        tables = [_write_problem(folder, n_rows) for n_rows in TABLE_ROWS]
        usages = {
            f"fit `{method}`": [_fit(folder, table, method) for table in tables]
            for method in ("auto", "soft-ensemble", "adac2")
        }
    return _growth_table(usages, TABLE_ROWS)


def more_rows_of_a_business() -> str:
    """Measure the commands with the default methods, free text and a limit. `compare` stops at the second size."""
    compare = ["compare", "--target", "class", "--costs", "actions.csv", "--limit", "review=5%", "--no-track"]
    usages = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "actions.csv").write_text(ACTION_FILE)
        tables = [f"{n_rows}.csv" for n_rows in BUSINESS_ROWS]
        for table, n_rows in zip(tables, BUSINESS_ROWS, strict=True):
            loans(n_rows, seed=n_rows, with_text=True).to_csv(Path(folder, table), index=False)

        usages["`compare`"] = [_run_misclass(folder, *compare, table, "--out", f"on {table}") for table in tables[:2]]
        model = f"on {tables[0]}"
        commands = {
            "`predict`": ["predict", model],
            "`predict --limit`": ["predict", model, "--limit", "review=3%"],
        }
        for work, command in commands.items():
            usages[work] = [_run_misclass(folder, *command, table) for table in tables]

    return _growth_table(usages, BUSINESS_ROWS)


def evaluate_on_long_tables() -> str:
    """Measure the memory of `evaluate`, with all that makes it keep rows: ids, times, groups, actions and an audit."""
    roles = ["--target", "class", "--id", "id", "--drop", "customer,taken"]
    quick = ["--methods", "min-risk-logistic", "--folds", "2", "--repeats", "1", "--jobs", "1", "--no-track"]
    asked = ["--target", "class", "--time", "applied", "--group", "customer", "--taken", "taken", "--audit", "region"]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "actions.csv").write_text(ACTION_FILE)
        for with_text, sizes in LONG_TABLES.items():
            model, past = f"model {with_text}", _write_loans(folder, 3_000, with_text)
            _run_misclass(folder, "compare", past, "--costs", "actions.csv", *roles, *quick, "--out", model)
            for n_rows in sizes:
                usage = _run_misclass(
                    folder, "evaluate", model, _write_loans(folder, n_rows, with_text), *asked, "--out", "out"
                )
                summary = json.loads(Path(folder, "out", "summary.json").read_text())
                low, high = summary["interval"]
                rows.append(
                    {
                        "table": "with a ten-word note" if with_text else "plain",
                        "rows": f"{summary['rows']:,}",
                        "sampled": f"{summary['sampled_rows']:,}",
                        "peak memory": f"{usage.megabytes:,.0f} MB",
                        "margin of the cost paid": f"{(high - low) / 2 / summary['cost']:.1%}",
                    }
                )
    return markdown(pd.DataFrame(rows))


def _write_loans(folder: str, n_rows: int, with_text: bool) -> str:
    """Write a log of loans in parts, and give its folder's name. Tables of different lengths share no row."""
    name = f"{n_rows} {with_text}.parquet"
    Path(folder, name).mkdir()
    for start in range(0, n_rows, _ROWS_A_PART):
        part = loans(min(_ROWS_A_PART, n_rows - start), seed=n_rows + start, with_text=with_text)
        ids = n_rows + start + part.index
        part = part.assign(id=ids, customer=ids // 3, taken=np.where(part.x0 > 1.5, "decline", "approve"))
        if with_text:
            part["note"] += " by " + part.channel
        part.to_parquet(Path(folder, name, f"{start:09}.parquet"))
    return name


def within_time_limits() -> str:
    """Time `compare` with its defaults, MLflow included, under limits near or below what it needs."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        large_table = _write_problem(folder, 100_000)
        _run_misclass(folder, "data", "export", "german", "german.parquet", "--variant", "symbolic")
        for title, table, limit in [
            ("german", "german.parquet", 20),
            ("german", "german.parquet", 30),
            ("100,000 × 30", large_table, 60),
        ]:
            out = f"{table} in {limit}"
            seconds, _ = _run_misclass(folder, *_COMPARE, table, "--time-limit", str(limit), "--out", out)
            n_methods = len(pd.read_csv(Path(folder, out, "leaderboard.csv")))
            rows.append({"table": title, "limit, s": limit, "taken, s": seconds, "methods on the board": n_methods})
    return markdown(pd.DataFrame(rows), ".1f")


def _growth_table(usages: dict[str, list[Usage]], sizes: tuple[int, ...]) -> str:
    return markdown(pd.DataFrame([_growth(work, by_size, sizes) for work, by_size in usages.items()]), ".1f")


def _growth(work: str, usages: list[Usage], sizes: tuple[int, ...]) -> dict[str, str | float]:
    """Give the usage at each size, and the most by which it grows from one size to the next."""
    row: dict[str, str | float] = {"work": work}
    for n_rows, usage in zip_longest(sizes, usages):
        row[f"{n_rows:,} rows"] = f"{usage.seconds:.1f} s, {usage.megabytes:,.0f} MB" if usage else "–"
    row["worst step: time"] = max(large.seconds / small.seconds for small, large in pairwise(usages))
    row["worst step: memory"] = max(large.megabytes / small.megabytes for small, large in pairwise(usages))
    return row


def _write_problem(folder: str, n_rows: int) -> str:
    """Write a generated table and its cost file, and give the table's file name."""
    x, y = make_classification(
        n_rows, n_features=30, n_informative=15, n_clusters_per_class=4, weights=[0.9], flip_y=0.03, random_state=0
    )
    table = pd.DataFrame(x).add_prefix("x")
    table["class"] = pd.Categorical.from_codes(y, ["good", "bad"])

    file_name = f"{n_rows}.parquet"
    table.to_parquet(Path(folder, file_name), row_group_size=50_000)
    Path(folder, "costs.csv").write_text(COST_FILE)
    return file_name


def _fit(folder: str, table: str, method: str) -> Usage:
    return _run_python(folder, "-c", _FIT_PROGRAM, table, method)


def _run_misclass(folder: str, *arguments: str) -> Usage:
    return _run_python(folder, "-m", "misclass", *arguments)


def _run_python(folder: str, *arguments: str) -> Usage:
    start = time.perf_counter()
    process = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)

    most_bytes = 0
    while process.poll() is None:
        # A process may end while it is looked at.
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                most_bytes = max(most_bytes, member.memory_info().rss)
        time.sleep(_SECONDS_BETWEEN_LOOKS)

    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return Usage(time.perf_counter() - start, most_bytes / 1e6)
