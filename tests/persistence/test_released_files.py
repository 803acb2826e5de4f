"""What release b23bfb3 wrote still opens, and gives its answers. `tests/samples/make_release.py` says what that is."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import load_folds
from misclass.papers.evaluation import evaluate
from misclass.persistence.storage import pack_folds
from tests.helpers import ROOT, succeeds

CHAMPION = "models:/loans@champion"
ROLES = ["--target", "label", "--id", "key", "--time", "day"]


@pytest.fixture(autouse=True)
def _with_the_sample(_in_an_empty_folder):
    shutil.unpack_archive(ROOT / "tests/samples/released/b23bfb3.tar.xz", filter="data")


def read_json(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize("archive", ["models", "skops"])
def test_a_model_of_each_kind_gives_its_answers_also_when_saved_again(archive):
    expected = read_json("expected.json")
    rows = pd.read_csv("rows.csv")
    models = load_folds(f"{archive}.zip", trust=expected["trust"])
    saved_again = load_folds(pack_folds(models), trust=expected["trust"])

    for copies in (models, saved_again):
        for model, (answers, probabilities) in zip(copies, expected[archive], strict=True):
            assert list(model.predict(rows)) == answers, model
            np.testing.assert_allclose(model.predict_proba(rows), probabilities, atol=1e-5)


@pytest.mark.parametrize("model", [CHAMPION, "out"])
def test_the_winner_gives_its_decisions_and_reasons(model):
    released = pd.read_csv("answers.csv")
    answers = pd.read_csv(io.StringIO(succeeds("predict", model, "later.csv", "--reasons", 1).out))
    assert set(released.prediction) == {"pass", "review"}
    pd.testing.assert_frame_equal(answers[released.columns], released, rtol=1e-6)


def test_the_winner_knows_its_promise_and_its_training_rows():
    succeeds("evaluate", CHAMPION, "later.csv", *ROLES, "--out", "again", "--track-as", "loans")
    released, today = read_json("check/summary.json"), read_json("again/summary.json")
    for key in ("rows", "cost", "promised_cost", "expected_cost"):
        assert today[key] == pytest.approx(released[key]), key


def test_the_results_of_a_study_give_its_scores():
    released = pd.read_csv("study/scores.csv")
    Path("study/scores.csv").unlink()
    evaluate(Path("study/results"), Path("study"))
    pd.testing.assert_frame_equal(pd.read_csv("study/scores.csv")[released.columns], released)
