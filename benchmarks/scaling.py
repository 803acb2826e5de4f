"""Whole commands: with more workers, and with more rows. Each runs in a process of its own."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from sklearn.datasets import make_classification

from benchmarks.docs import markdown

SIZES = (10_000, 100_000, 1_000_000)
_FIT = (
    "import sys, pandas, misclass; X = pandas.read_parquet(sys.argv[1]); y = X.pop('class');"
    "misclass.save(misclass.make_classifier(sys.argv[2], 'costs.csv', 0).fit(X, y), sys.argv[2])"
)


def measured(folder: str, *arguments: str) -> tuple[float, float]:
    """The seconds of a Python command, and the most megabytes that one of its processes held."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *(own.memory_info().rss for own in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 1e6


def workers() -> str:
    """A study with one worker and with two, from start to report."""
    study = ["-m", "misclass", "study", "boosting", "--datasets", "satellite,phoneme", "--repeats", "2", "--no-track"]
    with tempfile.TemporaryDirectory() as folder:
        one, two = (measured(folder, *study, "--jobs", jobs, "--out", jobs)[0] for jobs in "12")
    times = f"{one:.0f} s with `--jobs 1` and {two:.0f} s with `--jobs 2`"
    return f"`misclass {' '.join(study[2:])}` takes {times}: {one / two:.2f} times as fast."


def _write_table(folder: str, rows: int) -> str:
    x, y = make_classification(
        rows, 30, n_informative=15, n_clusters_per_class=4, weights=[0.9], flip_y=0.03, random_state=0
    )
    table = pd.DataFrame(x).add_prefix("x").assign(**{"class": pd.Categorical.from_codes(y, ["good", "bad"])})
    table.to_parquet(Path(folder, f"{rows}.parquet"), row_group_size=50_000)
    Path(folder, "costs.csv").write_text("actual,good,bad\ngood,0,1\nbad,5,0\n")
    return f"{rows}.parquet"


def rows() -> str:
    """Ten times the rows, twice. `predict` uses the model of the smallest table throughout."""
    found: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        tables = [_write_table(folder, size) for size in SIZES]
        for method in ("auto", "soft-ensemble", "adac2"):
            found[f"fit `{method}`"] = [measured(folder, "-c", _FIT, table, method) for table in tables[::-1]][::-1]
        compare = ["-m", "misclass", "compare", "--target", "class", "--costs", "costs.csv", "--no-track"]
        compare += ["--methods", "min-risk-logistic"]
        found["`compare`"] = [measured(folder, *compare, table, "--out", f"on {table}") for table in tables]
        found["`predict`"] = [measured(folder, "-m", "misclass", "predict", "auto", table) for table in tables]
    table = [
        {"work": work}
        | {
            f"{size:,} rows": f"{seconds:.1f} s, {memory:,.0f} MB"
            for size, (seconds, memory) in zip(SIZES, own, strict=True)
        }
        | {
            f"worst step: {what}": max(own[1][i] / own[0][i], own[2][i] / own[1][i])
            for i, what in enumerate(["time", "memory"])
        }
        for work, own in found.items()
    ]
    return markdown(pd.DataFrame(table), ".1f")


def defaults() -> str:
    """`compare` with its defaults, MLflow included, and `auto` on a small table."""
    compare = ["-m", "misclass", "compare", "--target", "class", "--costs", "costs.csv"]
    with tempfile.TemporaryDirectory() as folder:
        large = _write_table(folder, 100_000)
        measured(folder, "-m", "misclass", "data", "export", "german", "german.parquet", "--variant", "symbolic")
        commands = {
            "fit `auto`, german (1,000 rows)": ["-c", _FIT, "german.parquet", "auto"],
            "`compare`, german": [*compare, "german.parquet", "--out", "small"],
            "`compare`, 100,000 × 30": [*compare, large, "--out", "large"],
        }
        table = [(work, *measured(folder, *command)) for work, command in commands.items()]
    return markdown(pd.DataFrame(table, columns=["work", "seconds", "MB"]), ".0f")
