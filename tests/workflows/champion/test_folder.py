import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from misclass import compare, load
from misclass._utils.files import sha256
from misclass.workflows.champion.folder import challenge_folder
from misclass.workflows.compare.mlflow_runs import as_challenger
from tests.helpers import COSTS, payments

X, y = payments(300, seed=1, signal=3)
TABLES = {"old": payments(200, signal=3), "new": (X.assign(risk=-X.risk), y), "unchanged": (X, y)}


@pytest.fixture(scope="module")
def comparisons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparisons")
    options = {"methods": "min-risk-logistic", "effort": "low", "folds": 2, "repeats": 1, "jobs": 1}
    results = {name: compare(*table, COSTS, out=folder / name, **options) for name, table in TABLES.items()}
    return folder, {name: as_challenger(result) for name, result in results.items()}


@pytest.fixture
def challengers(comparisons):
    """Each table's comparison is in `runs/NAME`, and the old one is in use."""
    folder, challengers = comparisons
    shutil.copytree(folder, "runs")
    shutil.copytree("runs/old", "watched")
    shutil.copytree("runs/old/model", "bare")
    return challengers


def model_in(folder):
    return sha256(Path(folder))


@pytest.mark.parametrize(
    ("watched", "model", "kept"),
    [
        ("watched", "watched/model", "watched/earlier/1"),
        ("watched/model", "watched/model", "watched/earlier/1"),
        ("bare", "bare", "runs/earlier/1"),
    ],
)
def test_a_cheaper_winner_replaces_the_model_which_is_kept(challengers, watched, model, kept):
    said = challenge_folder(Path(watched), Path("runs/new"), challengers["new"])
    assert (model_in(model), model_in(f"{kept}/model")) == (model_in("runs/new/model"), model_in("runs/old/model"))
    assert f"kept in {Path(kept)}." in said


def test_the_report_beside_the_model_describes_the_new_one(challengers):
    challenge_folder(Path("watched"), Path("runs/new"), challengers["new"])
    assert json.loads(Path("watched/summary.json").read_text())["winner_cost"] == load("watched").promise_.cost


@pytest.mark.parametrize(("table", "doubts"), [("unchanged", []), ("new", ["A column may leak."])])
def test_a_winner_that_is_no_better_or_in_doubt_replaces_nothing(challengers, table, doubts):
    said = challenge_folder(Path("watched"), Path("runs", table), replace(challengers[table], doubts=doubts))
    assert "stays" in said
    assert model_in("watched/model") == model_in("runs/old/model")


def test_an_old_table_does_not_bring_the_replaced_model_back(challengers):
    for table in ("new", "old"):
        challenge_folder(Path("watched"), Path("runs", table), challengers[table])
    assert model_in("watched/model") == model_in("runs/new/model")
