"""MLflow's model registry."""

from typing import Any

from misclass.errors import MisclassError
from misclass.tracking.store import TrackingStore

CHAMPION = "champion"


def require_name(name: str) -> None:
    """Refuse a name that could not be used in a `models:/` address."""
    if not name.strip() or len(name) > 250 or set(name) & set("/:@'\"?#%\\"):
        raise MisclassError(f"{name!r} cannot name a registered model. Use letters, digits, spaces, - and _.")


def register(store: TrackingStore, name: str, run_id: str, model_uri: str) -> str:
    """The version under which a run's model is registered, which is added now if there is none."""
    client = store.client
    with store.session(), store.as_default():
        if not client.search_registered_models(f"name = '{name}'"):
            client.create_registered_model(name)
        found = client.search_model_versions(f"name = '{name}' and run_id = '{run_id}'")
        version = (
            found[0]
            if found
            else client.create_model_version(name, model_uri, run_id, model_id=model_uri.removeprefix("models:/"))
        )
        return str(version.version)


def champion(store: TrackingStore, name: str) -> Any:
    """The model version that has the alias, or None."""
    with store.session():
        version = store.client.get_registered_model(name).aliases.get(CHAMPION)
        return version and store.client.get_model_version(name, str(version))


def crown(store: TrackingStore, name: str, version: str) -> None:
    """Move the alias."""
    with store.session():
        store.client.set_registered_model_alias(name, CHAMPION, version)
