"""Nothing in an output folder is lost."""

import json
from pathlib import Path

import pandas as pd
import pytest

from misclass import MisclassError, compare, evaluate, load
from tests.helpers import COSTS, payments, snapshot

X, y = payments(60)
QUICK = {"methods": "constant", "folds": 2, "repeats": 1, "jobs": 1}


@pytest.fixture(scope="module")
def first():
    return compare(X, y, COSTS, **QUICK)


@pytest.fixture(scope="module")
def second():
    return compare(X, "channel", **QUICK)


def test_a_replaced_model_is_kept_and_its_place_is_said(first, second):
    first.save("out")
    second.save("out")
    kept = json.loads(Path("out/summary.json").read_text())["earlier_model"]
    assert list(load(Path("out", kept)).classes_) == ["fraud", "legit"]
    assert list(load("out").classes_) == ["phone", "shop", "web"]
    assert f"kept there, in {kept}." in repr(second)


def test_each_model_is_kept_once(first, second):
    for comparison in (first, first, second, first, second):
        comparison.save("out")
    assert sorted(path.name for path in Path("out/earlier").iterdir()) == ["1", "2"]


@pytest.mark.parametrize("name", ["report.html", "summary.json", "leaderboard.csv"])
def test_a_users_file_of_the_same_name_is_not_replaced(name):
    Path("out").mkdir()
    Path("out", name).write_text('{"mine": 1}')
    with pytest.raises(MisclassError, match="misclass did not write it"):
        compare(X, y, COSTS, out="out", **QUICK)
    assert snapshot("out") == {Path(name): b'{"mine": 1}'}


def test_nor_a_leaderboard_with_a_column_of_the_users(first):
    first.save("out")
    pd.read_csv("out/leaderboard.csv").assign(note="mine").to_csv("out/leaderboard.csv", index=False)
    with pytest.raises(MisclassError, match="misclass did not write it"):
        first.save("out")
    with pytest.raises(MisclassError, match="is a saved model"):
        first.save("out/model")


@pytest.mark.parametrize("name", ["report.html", "summary.json"])
def test_nor_by_an_evaluation(first, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    with pytest.raises(MisclassError, match="misclass did not write it"):
        evaluate(first.model, *payments(60, seed=1), out="out")
