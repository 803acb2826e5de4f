import os
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from misclass import load, make_classifier
from misclass.tracking import registry
from misclass.tracking.runs import Run, Tracker
from misclass.tracking.store import TrackingError, TrackingStore


def test_a_deleted_experiment_is_brought_back(store):
    experiment_id = store.experiment("trials")
    store.client.delete_experiment(experiment_id)

    assert store.experiment("trials") == experiment_id
    assert store.client.get_experiment(experiment_id).lifecycle_stage == "active"


def test_a_failure_says_what_to_do_and_shows_no_password(store):
    store.uri = "postgresql://ann:secret@127.0.0.1/runs"
    with pytest.raises(TrackingError, match="Finished work is kept") as caught, store.session():
        raise OSError(f"No answer from {store.uri}")

    assert "secret" not in str(caught.value)
    assert str(caught.value).count("ann:***@127.0.0.1") == 2


def test_the_environment_names_the_store_only_for_as_long_as_is_needed(store):
    with store.as_default():
        with store.as_default():
            pass
        assert os.environ["MLFLOW_TRACKING_URI"] == store.uri
    assert "MLFLOW_TRACKING_URI" not in os.environ


def test_a_store_works_in_a_folder_whose_name_means_something_in_an_address(monkeypatch):
    Path("why? 100%20 #1").mkdir()
    monkeypatch.chdir("why? 100%20 #1")
    store = TrackingStore()
    model = make_classifier("constant").fit([[0], [1]], [0, 1])
    tracker = Tracker(store, "trials")
    run_id = tracker.log("key", lambda: Run("a run", {}, {}, [], model=model))
    assert load(store.download(tracker.model_uri(run_id, model), Path("copy"))).predict([[0]]) == model.predict([[0]])
    assert os.listdir("..") == ["why? 100%20 #1"]


@pytest.mark.parametrize(("prefix", "name"), [("risk", "risk-trials"), ("/Shared/risk/", "/Shared/risk/trials")])
def test_the_environment_puts_a_prefix_before_an_experiments_name(store, monkeypatch, prefix, name):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", prefix)
    experiment = store.client.get_experiment(store.experiment("trials"))
    assert experiment.name == name
    assert experiment.artifact_location.startswith(Path("mlruns/artifacts").absolute().as_uri())


def test_models_are_registered_where_the_environment_says(store, empty_mlruns, monkeypatch):
    shutil.copy(empty_mlruns / "mlflow.db", "registry.db")
    monkeypatch.setenv("MLFLOW_REGISTRY_URI", f"sqlite:///{Path('registry.db').absolute()}")
    apart = TrackingStore()
    model = make_classifier("constant").fit([[0], [1]], [0, 1])
    tracker = Tracker(apart, "trials")
    run_id = tracker.log("key", lambda: Run("a run", {}, {}, [], model=model))
    registry.register(apart, "loans", run_id, tracker.model_uri(run_id, model))
    assert not store.client.search_registered_models()
    assert load(apart.download("models:/loans/1", Path("copy"))).predict([[0]]) == model.predict([[0]])


def test_an_artifact_stores_own_error_says_what_to_do(store, monkeypatch):
    class NoCredentialsError(Exception):
        """As botocore's, which derives from nothing else."""

    refusal = Mock(side_effect=NoCredentialsError("Unable to locate them"))
    monkeypatch.setattr("mlflow.store.artifact.local_artifact_repo.LocalArtifactRepository.log_artifacts", refusal)
    with pytest.raises(TrackingError, match="Unable to locate them\nFinished work is kept"):
        Tracker(store, "trials").log("key", lambda: Run("a run", {}, {}, []))
