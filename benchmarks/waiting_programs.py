"""What `waiting.py` runs inside either version of misclass, in a folder of its files. Each prints its figures as JSON.

python waiting_programs.py NAME [ARGUMENT ...]
"""

import gc
import json
import sys
import time
import warnings
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import pandas as pd

import misclass

_ROWS_ALONE = 200


def compile_kernels() -> dict[str, float]:
    """Fit a method of each kind, so that no compiling is timed later."""
    X = pd.read_csv("german.csv", nrows=300)
    y = X.pop("class")
    for method in ("auto", "soft-ensemble", "adac2"):
        misclass.make_classifier(method, costs="costs.csv").fit(X, y).predict(X)
    return {}


def fit(effort: str, folder: str) -> dict[str, float]:
    """Fit `auto` and save it."""
    X = pd.read_csv("train.csv", parse_dates=["applied"])
    y = X.pop("class")
    start = time.process_time()
    model = misclass.make_classifier("auto", costs="costs.csv", random_state=0, effort=effort).fit(X, y)
    seconds = time.process_time() - start
    misclass.save(model, folder)
    return {"seconds": seconds}


def one_row(folder: str) -> dict[str, float]:
    """Time rows alone through a saved model, each with its date as text."""
    model = misclass.load(folder)
    return _one_by_one(model.predict)


def bare_lightgbm(work: str) -> dict[str, float]:
    """Do the same, or decide on the file, with pandas and LightGBM's defaults."""
    from lightgbm import LGBMClassifier

    train = pd.read_csv("train.csv")
    categories = {name: pd.CategoricalDtype(train[name].unique()) for name in ("region", "channel")}

    def features(rows: pd.DataFrame) -> pd.DataFrame:
        days = pd.to_datetime(rows.applied, format="ISO8601").astype("int64")
        return rows.drop(columns="class", errors="ignore").astype(categories).assign(applied=days)

    model = LGBMClassifier(verbosity=-1).fit(features(train), train["class"] == "bad")

    def decide(rows: pd.DataFrame) -> pd.DataFrame:
        risk = model.predict_proba(features(rows))[:, 1]
        return pd.DataFrame(
            {"prediction": pd.Series(5 * risk > 1 - risk).map({True: "bad", False: "good"}), "risk": risk}
        )

    if work == "one row":
        return _one_by_one(decide)
    start = time.process_time()
    decide(pd.read_csv("many.csv")).to_csv("decisions.csv", index=False)
    return {"seconds": time.process_time() - start}


def _one_by_one(predict: Callable[[pd.DataFrame], object]) -> dict[str, float]:
    table = pd.read_csv("many.csv", nrows=_ROWS_ALONE).drop(columns="class")
    rows = [table.iloc[[number]] for number in range(len(table))]
    predict(rows[0])
    gc.collect()  # or the one search among the imports' objects falls on some runs, and doubles their time
    start = time.process_time()
    for row in rows:
        predict(row)
    return {"seconds": (time.process_time() - start) / len(rows)}


def intake() -> dict[str, float]:
    """Time what `compare` does before it trains anything."""
    if find_spec("misclass.comparison"):
        import_module("misclass.starting").collect_garbage_less()  # as the command does
        from_files = import_module("misclass.comparison.intake").from_files
        settings = import_module("misclass.comparison.settings").TableComparison
    else:
        from_files = import_module("misclass.workflows.intake").from_files
        settings = import_module("misclass.experiments.settings").TableContest

    from_files(settings(table="train.csv", target="class", costs="costs.csv"))  # so that no import is timed
    start = time.process_time()
    from_files(settings(table="wide.csv", target="class", costs="costs.csv"))
    return {"seconds": time.process_time() - start}


def bare_reading() -> dict[str, float]:
    """Time pandas' reading of the same file."""
    start = time.process_time()
    pd.read_csv("wide.csv")
    return {"seconds": time.process_time() - start}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    name, *arguments = sys.argv[1:]
    programs = {
        program.__name__: program for program in (compile_kernels, fit, one_row, bare_lightgbm, intake, bare_reading)
    }
    print(json.dumps(programs[name](*arguments)))
