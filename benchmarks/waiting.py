"""What a user waits for, in CPU time on one thread, beside pandas with a default LightGBM model.

python -m benchmarks.waiting
"""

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
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown, provenance
from benchmarks.loans import COST_FILE, COSTS, TRAINING_ROWS, loans

_MANY_ROWS = 500_000
_SINGLE_ROWS = 200
_TURNS = 3
_EFFORTS = ("normal", "low")
_COLUMNS = ["work", "default effort", "low effort", "pandas and LightGBM"]


class Measurement(NamedTuple):
    """CPU seconds, and the cost per row of what was decided in them."""

    seconds: float
    cost: float | None = None

    def __str__(self) -> str:
        duration = f"{self.seconds:.3g} s" if self.seconds > 0.1 else f"{1000 * self.seconds:.3g} ms"
        return duration if self.cost is None else f"{duration}, cost {self.cost:.4f}"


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


def time_compare(effort: str) -> Measurement:
    """Run `misclass compare` once, and read the cost that it states."""
    options = ["--target", "class", "--costs", "costs.csv", "--no-track", "--jobs", "1", "--effort", effort]
    with tempfile.TemporaryDirectory() as out:
        seconds = _time_command("compare", "german.csv", *options, "--out", out)
        return Measurement(seconds, json.loads(Path(out, "summary.json").read_text())["winner_cost"])


def time_predict(model_folder: str) -> Measurement:
    """Run `misclass predict` once."""
    seconds = _time_command("predict", model_folder, "many.csv", "--out", "decisions.csv")
    return Measurement(seconds, _cost_paid("decisions.csv"))


def time_peer_on_file(peer: PlainLightGBM) -> Measurement:
    """Read the same file, decide its rows and write them, with the peer."""
    start = time.process_time()
    peer.predict(pd.read_csv("many.csv")).to_csv("peer.csv", index=False)
    return Measurement(time.process_time() - start, _cost_paid("peer.csv"))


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


def _time_command(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-m", "misclass", *arguments], env=one_thread, stdout=subprocess.PIPE, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _cost_paid(decisions: str) -> float:
    is_bad = pd.read_csv("many.csv", usecols=["class"])["class"] == "bad"
    is_called_bad = pd.read_csv(decisions, usecols=["prediction"]).prediction == "bad"
    costs = COSTS["bad"]["good"] * (is_bad & ~is_called_bad) + COSTS["good"]["bad"] * (is_called_bad & ~is_bad)
    return float(costs.mean())


def _medians(*timers: Callable[[], Measurement]) -> list[str]:
    """Run the timers in turns, so that other load on the machine affects all alike."""
    turns = [[timer() for timer in timers] for _ in range(_TURNS)]
    return [str(median_low(measurements)) for measurements in zip(*turns, strict=True)]


def measure() -> pd.DataFrame:
    """Write the tables and the models into the working folder, and time each piece of work."""
    Path("costs.csv").write_text(COST_FILE)
    X, y = misclass.load_dataset("german", "symbolic")
    X.assign(**{"class": y}).to_csv("german.csv", index=False)
    loans(_MANY_ROWS, seed=1).to_csv("many.csv", index=False)

    X = loans(TRAINING_ROWS).astype({"applied": "datetime64[s]"})
    y = X.pop("class")
    peer = PlainLightGBM(X, y)
    for effort in _EFFORTS:
        misclass.save(misclass.AutoClassifier(costs=COSTS, effort=effort, random_state=0).fit(X, y), effort)
    models = [*map(misclass.load, _EFFORTS), peer]

    comparing = _medians(*(partial(time_compare, effort) for effort in _EFFORTS))
    many_rows = _medians(*(partial(time_predict, effort) for effort in _EFFORTS), partial(time_peer_on_file, peer))
    one_row = _medians(*(partial(time_single_rows, model.predict) for model in models))
    lines = [
        ["`compare` on german, 1,000 rows", *comparing, None],
        [f"`predict` with `auto`, {_MANY_ROWS:,} rows", *many_rows],
        ["one row through `auto`, its date as text", *one_row],
    ]
    return pd.DataFrame(lines, columns=_COLUMNS)


def main() -> None:
    """Measure, and write the table into the docs."""
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), threadpool_limits(1):
        table = measure()
    fill(BENCHMARKS_PAGE, "waiting", f"{markdown(table)}\n\n{provenance()}")


if __name__ == "__main__":
    main()
