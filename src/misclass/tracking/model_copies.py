"""Copying a model to the registry's own server. An MLflow server registers only the models that it holds itself."""

import tempfile
from pathlib import Path

from misclass.tracking.store import TrackingStore, is_missing

_EXPERIMENT = "registered"  # on the registry's server


def copy_to_registry(store: TrackingStore, model_id: str) -> str:
    """Give the id by which the registry knows a logged model: that of a new copy, if it cannot see the original."""
    if not store.registry_is_another_server:
        return model_id

    server = TrackingStore(store.registry_uri)
    if _holds(server, model_id):  # two servers may share a database
        return model_id

    with store.session():
        original = store.client.get_logged_model(model_id)
    with server.session(), tempfile.TemporaryDirectory() as folder:
        files = store.download(f"models:/{model_id}", Path(folder))
        experiment = server.experiment(_EXPERIMENT)
        copy = server.client.create_logged_model(experiment, original.name, tags=original.tags, params=original.params)
        server.upload(files, copy.artifact_location)
        server.client.finalize_logged_model(copy.model_id, "READY")
    return copy.model_id


def _holds(server: TrackingStore, model_id: str) -> bool:
    with server.session():
        return not is_missing(server.client.get_logged_model, model_id)
