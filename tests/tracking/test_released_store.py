"""What the released code left of `misclass compare --register loans`, unpacked in another place.

`tests/samples/make_registered.py` says what the sample holds.
"""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from misclass.tracking import registry
from misclass.tracking.store import TrackingStore
from tests.helpers import ROOT, payments, succeeds

CHAMPION = "models:/loans@champion"


@pytest.fixture(autouse=True)
def _with_the_sample(_in_an_empty_folder):
    shutil.unpack_archive(ROOT / "tests/samples/v1/registered.tar.xz", filter="data")


def assert_released_answers(answers):
    released = pd.read_csv("answers.csv")
    assert set(released.prediction) == {"legit", "fraud"}
    leading_columns = answers.iloc[:, : released.shape[1]]  # later releases may add columns after these
    pd.testing.assert_frame_equal(leading_columns, released, check_dtype=False, rtol=1e-9, atol=0)


def challenge(table):
    """Compare again, into the released output folder. Returns what was said of the champion."""
    inputs = [table, "--target", "label", "--costs", "costs.csv"]
    quick = ["--methods", "min-risk-logistic", "--folds", 3, "--repeats", 1, "--jobs", 1]
    return succeeds("compare", *inputs, *quick, "--register", "loans", "--out", "out").err


def champion_version():
    return str(registry.find_champion(TrackingStore(), "loans").version)


@pytest.mark.parametrize("model", [CHAMPION, "models:/loans/1", "out", "out/model"])
def test_predict_gives_the_released_answers(model):
    printed = succeeds("predict", model, "new.csv").out
    assert_released_answers(pd.read_csv(io.StringIO(printed)))


@pytest.mark.parametrize("model", [CHAMPION, "out/model"])
def test_mlflow_loads_the_model_and_gives_the_released_answers(model):
    import mlflow

    with TrackingStore().as_default():
        pyfunc_model = mlflow.pyfunc.load_model(model)
    assert_released_answers(pyfunc_model.predict(pd.read_csv("new.csv")))


def test_the_champion_knows_its_training_rows_and_yields_to_a_cheaper_challenger():
    assert "only 0 tested rows are new" in challenge("table.csv")
    assert champion_version() == "1"

    X, y = payments(600, seed=2, signal=3)
    drifted = X.assign(risk=X.risk - 6, label=y)
    Path("more.csv").write_text(Path("table.csv").read_text() + drifted.to_csv(index=False, header=False))
    assert "It is now the champion: on 600 new rows" in challenge("more.csv")
    assert champion_version() == "3"
    assert json.loads(Path("out/summary.json").read_text())["rows"] == 800

    printed = succeeds("predict", "models:/loans/1", "new.csv").out
    assert_released_answers(pd.read_csv(io.StringIO(printed)))
