import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from misclass import CostMatrix, MisclassError, MisclassWarning, load, load_folds, save
from misclass._utils.storable import PARTS
from misclass.papers.evaluation import evaluate
from misclass.params import Params
from misclass.persistence.migrations import VERSION, migrate
from tests.helpers import COSTS, ROOT, light, mlflow_runs, payments, snapshot

SAMPLES = ROOT / "tests" / "samples" / "v1"
FORMATS = sorted(ROOT.glob("tests/samples/v*/models.zip"))
X, y = payments()


@pytest.fixture
def saved():
    save(light("bp", COSTS).fit(X, y), "model")
    return Path("model")


@pytest.mark.parametrize("folder", [path.parent for path in FORMATS], ids=lambda folder: folder.name)
def test_models_of_every_format_still_give_their_answers_also_when_saved_again(folder):
    expected = json.loads((folder / "expected.json").read_text())
    rows = pd.read_csv(folder / "rows.csv")
    models = [load(folder / "model"), *load_folds(folder / "models.zip")]
    for model, (answers, probabilities) in zip(models, expected, strict=True):
        save(model, "again")
        for same in (model, load("again")):
            assert list(same.predict(rows)) == answers
            np.testing.assert_allclose(same.predict_proba(rows), probabilities, atol=1e-5)


def test_a_migrated_model_has_all_that_a_new_one_has():
    for model in load_folds(SAMPLES / "models.zip"):
        labels = np.resize(model.classes_, len(X))
        assert vars(model).keys() == vars(clone(model).fit(X.head(40), labels[:40])).keys()


def test_a_model_saved_at_high_effort_is_refitted_at_normal_effort():
    [stored] = json.loads((SAMPLES.with_name("v2") / "model" / "model.json").read_text())["models"]
    stored["params"]["effort"] = "high"
    assert migrate(stored, 2)["params"]["effort"] == "normal"


def test_a_migrated_model_has_the_schema_of_its_columns():
    model = load(SAMPLES / "model")
    assert model.schema_ == replace(model.encoder_.schema(), is_settled=False)


def test_a_model_without_typical_values_says_that_it_has_no_reasons():
    with pytest.raises(MisclassError, match="knows no typical values"):
        load(SAMPLES / "model").decide(pd.read_csv(SAMPLES / "rows.csv"), reasons=1)


def test_a_migrated_model_reports_unseen_categories_but_not_gaps():
    with pytest.warns(MisclassWarning) as caught:
        load(SAMPLES / "model").predict(X.assign(channel="drone", risk=np.nan))
    [warning] = caught
    assert "'channel' has a category that the model has not seen" in str(warning.message)


def test_the_newest_sample_holds_every_stored_part():
    with zipfile.ZipFile(FORMATS[-1]) as archive:
        text = archive.read("model.json").decode()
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
    (saved / "model.json").write_text(
        (saved / "model.json").read_text().replace(f'"version": {VERSION}', '"version": 99')
    )
    with pytest.raises(MisclassError, match=r"version 99.*Upgrade"):
        load(saved)


def test_a_bare_estimator_is_refused_with_advice_and_the_old_model_stays(saved):
    before = snapshot(saved)
    with pytest.raises(MisclassError, match="joblib or skops"):
        save(GaussianNB(), saved)
    assert snapshot(saved) == before


def test_saving_never_replaces_other_files(saved):
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(MisclassError, match="holds other files"):
        save(load(saved), saved)
    assert (saved / "notes.txt").read_text() == "mine"
