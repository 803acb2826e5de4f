import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from misclass import CostMatrix, MinimumRiskClassifier, MisclassError, load, load_folds, save
from misclass.methods.packing import PARTS
from misclass.params import Params
from misclass.studies.evaluating import evaluate
from tests.helpers import COSTS, ROOT, light, mlflow_runs, payments, snapshot

SAMPLES = ROOT / "tests" / "samples" / "v1"
X, y = payments()


@pytest.fixture
def saved():
    save(light("bp", COSTS).fit(X, y), "model")
    return Path("model")


def test_models_of_format_1_still_give_their_answers():
    expected, rows = json.loads((SAMPLES / "expected.json").read_text()), pd.read_csv(SAMPLES / "rows.csv")
    models = [load(SAMPLES / "model"), *load_folds(SAMPLES / "models.zip")]
    for model, (answers, probabilities) in zip(models, expected, strict=True):
        assert list(model.predict(rows)) == answers
        np.testing.assert_allclose(model.predict_proba(rows), probabilities, atol=1e-5)


def test_the_samples_hold_every_stored_part():
    import zipfile

    text = zipfile.ZipFile(SAMPLES / "models.zip").read("model.json").decode()
    assert [tag for tag in PARTS if f'"part": "{tag}"' not in text] == []


def test_settings_costs_and_results_of_format_1_still_open():
    assert Params.read(SAMPLES / "params.yaml").boosting.rounds == 20
    assert CostMatrix.read(SAMPLES / "costs.yaml") == CostMatrix.read(SAMPLES / "costs.csv")
    evaluate(SAMPLES / "results", Path("out"))
    pd.testing.assert_frame_equal(pd.read_csv("out/scores.csv"), pd.read_csv(SAMPLES / "scores.csv"))


def test_a_store_of_format_1_still_opens_in_a_new_place():
    from misclass.tracking.store import TrackingStore

    shutil.unpack_archive(SAMPLES / "mlruns.tar.xz", filter="data")
    [run] = mlflow_runs("networks")
    logged = pd.read_csv(TrackingStore().download(f"runs:/{run.info.run_id}/predictions.csv", Path("file")), dtype=str)
    model = load(TrackingStore().download(run.data.tags["misclass.model_uri"], Path("model")))
    assert list(model.predict(logged)) == list(logged.prediction)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("arrays.npz", lambda content: content[:-20]),
        ("model.json", lambda content: content[:-20]),
        ("model.json", lambda content: content.replace(b"5.0", b"6.0")),
        ("model.json", lambda _: b"[]"),
    ],
)
def test_a_damaged_model_says_so(saved, name, spoil):
    (saved / name).write_bytes(spoil((saved / name).read_bytes()))
    with pytest.raises(MisclassError, match="damaged"):
        load(saved)


def test_a_newer_model_asks_for_an_upgrade(saved):
    (saved / "model.json").write_text((saved / "model.json").read_text().replace('"version": 1', '"version": 99'))
    with pytest.raises(MisclassError, match=r"version 99.*Upgrade"):
        load(saved)


def test_a_users_estimator_is_refused_with_advice_and_the_old_model_stays(saved):
    before = snapshot(saved)
    for model in (MinimumRiskClassifier(GaussianNB()).fit(X, y), GaussianNB()):
        with pytest.raises(MisclassError, match="joblib or skops"):
            save(model, saved)
    assert snapshot(saved) == before


def test_saving_never_replaces_other_files(saved):
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(MisclassError, match="holds other files"):
        save(load(saved), saved)
    assert (saved / "notes.txt").read_text() == "mine"
