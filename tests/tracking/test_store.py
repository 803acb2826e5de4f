import os
from pathlib import Path

import pytest

from misclass import MisclassError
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


def test_a_folder_that_no_address_can_name_is_refused(monkeypatch):
    Path("why?").mkdir()
    monkeypatch.chdir("why?")
    with pytest.raises(MisclassError, match="Work elsewhere"):
        TrackingStore()
