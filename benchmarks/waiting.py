"""What a user waits for, in CPU time on one thread.

    python -m benchmarks.waiting [--only compare|predict] [--against CHECKOUT] [--turns N]

`compare` is measured beside another checkout of misclass, and predicting beside pandas with a default LightGBM model.
"""

import argparse
import compileall
import gc
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits

import misclass
from benchmarks.docs import BENCHMARKS_PAGE, ROOT, fill, markdown, provenance
from benchmarks.loans import COST_FILE, COSTS, TRAINING_ROWS, loans

_MANY_ROWS = 500_000
_SINGLE_ROWS = 200
_TURNS = 3
_COMPARED_ROWS = 10_000
_NEW_ROWS = 100_000
_EFFORTS = ("normal", "low")
_COLUMNS = ["work", "default effort", "low effort", "pandas and LightGBM"]


class Measurement(NamedTuple):
    """CPU seconds, and the cost per row: what `compare` stated, and what was paid on new rows."""

    seconds: float
    stated: float | None = None
    paid: float | None = None

    def __str__(self) -> str:
        duration = f"{self.seconds:.3g} s" if self.seconds > 0.1 else f"{1000 * self.seconds:.3g} ms"
        costs = {"stated": self.stated, "cost": self.paid}
        return ", ".join([duration, *(f"{name} {cost:.4f}" for name, cost in costs.items() if cost is not None)])


class PlainLightGBM:
    """The peer: LightGBM with its defaults, followed by the minimum-risk rule."""

    def __init__(self, X: pd.DataFrame, y: pd.Series) -> None:
        self._categories = {name: pd.CategoricalDtype(X[name].unique()) for name in ("region", "channel")}
        self._model = LGBMClassifier(verbosity=-1, n_jobs=1).fit(self._encode(X), y == "bad")

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        """Give each row's answer and its probability of being bad."""
        risk = self._model.predict_proba(self._encode(X))[:, 1]
        is_called_bad = COSTS["bad"]["good"] * risk > COSTS["good"]["bad"] * (1 - risk)
        return pd.DataFrame({"prediction": np.where(is_called_bad, "bad", "good"), "risk": risk})

    def _encode(self, X: pd.DataFrame) -> pd.DataFrame:
        days = pd.to_datetime(X.applied, format="ISO8601").astype("int64")
        return X.drop(columns="class", errors="ignore").astype(self._categories).assign(applied=days)


def time_compare(table: str, new_rows: str | None, effort: str, checkout: Path = ROOT) -> Measurement:
    """Run `misclass compare` once, read the cost that it states, and price its winner on any new rows."""
    options = ["--target", "class", "--costs", "costs.csv", "--no-track", "--jobs", "1", "--effort", effort]
    with tempfile.TemporaryDirectory() as out:
        seconds = _time_command(checkout, "compare", table, *options, "--out", out)
        stated = json.loads(Path(out, "summary.json").read_text())["winner_cost"]
        if new_rows is None:
            return Measurement(seconds, stated)
        _run_module(checkout, "misclass", "predict", f"{out}/model", new_rows, "--out", f"{out}/decisions.csv")
        return Measurement(seconds, stated, _cost_paid(new_rows, f"{out}/decisions.csv"))


def time_predict(model_folder: str) -> Measurement:
    """Run `misclass predict` once."""
    seconds = _time_command(ROOT, "predict", model_folder, "many.csv", "--out", "decisions.csv")
    return Measurement(seconds, paid=_cost_paid("many.csv", "decisions.csv"))


def time_peer_on_file(peer: PlainLightGBM) -> Measurement:
    """Read the same file, decide its rows and write them, with the peer."""
    start = time.process_time()
    peer.predict(pd.read_csv("many.csv")).to_csv("peer.csv", index=False)
    return Measurement(time.process_time() - start, paid=_cost_paid("many.csv", "peer.csv"))


def time_single_rows(predict: Callable[[pd.DataFrame], object]) -> Measurement:
    """Give the mean time to decide a table of one row."""
    table = pd.read_csv("many.csv", nrows=_SINGLE_ROWS).drop(columns="class")
    rows = [table.iloc[[number]] for number in range(len(table))]
    predict(rows[0])
    gc.collect()  # a full collection inside the loop would double its time
    start = time.process_time()
    for row in rows:
        predict(row)
    return Measurement((time.process_time() - start) / len(rows))


def _time_command(checkout: Path, *arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _run_module(checkout, "misclass", *arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _run_module(checkout: Path, *arguments: str) -> None:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(checkout / "src")}
    subprocess.run([sys.executable, "-m", *arguments], env=environment, stdout=subprocess.PIPE, check=True)


def _cost_paid(table: str, decisions: str) -> float:
    is_bad = pd.read_csv(table, usecols=["class"])["class"] == "bad"
    is_called_bad = pd.read_csv(decisions, usecols=["prediction"]).prediction == "bad"
    costs = COSTS["bad"]["good"] * (is_bad & ~is_called_bad) + COSTS["good"]["bad"] * (is_called_bad & ~is_bad)
    return float(costs.mean())


def _medians(timers: list[Callable[[], Measurement]], n_turns: int) -> list[Measurement]:
    """Run the timers in turns, so that other load on the machine affects all alike."""
    turns = [[timer() for timer in timers] for _ in range(n_turns)]
    return [median_low(measurements) for measurements in zip(*turns, strict=True)]


def measure_comparing(other_checkout: Path | None, n_turns: int) -> pd.DataFrame:
    """Write the tables into the working folder, and time the default `compare` on each."""
    Path("costs.csv").write_text(COST_FILE)
    X, y = misclass.load_dataset("german", "symbolic")
    X.assign(**{"class": y}).to_csv("german.csv", index=False)
    loans(_COMPARED_ROWS).to_csv("loans.csv", index=False)
    loans(_NEW_ROWS, seed=1).to_csv("new.csv", index=False)
    tables = {"german, 1,000 rows": ("german.csv", None), f"loans, {_COMPARED_ROWS:,} rows": ("loans.csv", "new.csv")}

    contestants = {"default effort": ("normal", ROOT), "low effort": ("low", ROOT)}
    if other_checkout:
        contestants[f"commit {_commit_of(other_checkout)}"] = ("normal", other_checkout)
    for checkout in {checkout for _, checkout in contestants.values()}:  # as `make` does when it installs
        compileall.compile_dir(checkout / "src", quiet=1)
        _run_module(checkout, "misclass.precompile")

    lines = []
    for title, files in tables.items():
        medians = _medians([partial(time_compare, *files, *how) for how in contestants.values()], n_turns)
        speed_up = {"× that commit": medians[-1].seconds / medians[0].seconds} if other_checkout else {}
        lines.append({"table": title} | dict(zip(contestants, map(str, medians), strict=True)) | speed_up)
    return pd.DataFrame(lines)


def _commit_of(checkout: Path) -> str:
    return subprocess.check_output(["git", "-C", checkout, "rev-parse", "--short", "HEAD"], text=True).strip()


def measure_predicting(n_turns: int) -> pd.DataFrame:
    """Write the rows and the models into the working folder, and time their decisions."""
    loans(_MANY_ROWS, seed=1).to_csv("many.csv", index=False)
    X = loans(TRAINING_ROWS).astype({"applied": "datetime64[s]"})
    y = X.pop("class")
    peer = PlainLightGBM(X, y)
    for effort in _EFFORTS:
        misclass.save(misclass.AutoClassifier(costs=COSTS, effort=effort, random_state=0).fit(X, y), effort)
    models = [*map(misclass.load, _EFFORTS), peer]

    on_a_file = [*(partial(time_predict, effort) for effort in _EFFORTS), partial(time_peer_on_file, peer)]
    on_one_row = [partial(time_single_rows, model.predict) for model in models]
    lines = [
        [f"`predict` with `auto`, {_MANY_ROWS:,} rows", *map(str, _medians(on_a_file, n_turns))],
        ["one row through `auto`, its date as text", *map(str, _medians(on_one_row, n_turns))],
    ]
    return pd.DataFrame(lines, columns=_COLUMNS)


def main() -> None:
    """Measure, and write the tables into the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["compare", "predict"], help="measure one of the two tables")
    parser.add_argument("--against", type=Path, help="another Git checkout, whose `compare` is timed too")
    parser.add_argument("--turns", type=int, default=_TURNS, help="runs of which each time is the median")
    arguments = parser.parse_args()
    other_checkout, n_turns = arguments.against and arguments.against.resolve(), arguments.turns
    method = "Single runs." if n_turns == 1 else f"Medians of {n_turns} runs."

    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), threadpool_limits(1):
        if arguments.only != "predict":
            table = measure_comparing(other_checkout, n_turns)
            fill(BENCHMARKS_PAGE, "waiting-compare", f"{markdown(table)}\n\n{method} {provenance()}")
        if arguments.only != "compare":
            fill(BENCHMARKS_PAGE, "waiting", f"{markdown(measure_predicting(n_turns))}\n\n{method} {provenance()}")


if __name__ == "__main__":
    main()
