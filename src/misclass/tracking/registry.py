"""MLflow's model registry."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from misclass.errors import MisclassError
from misclass.tracking.store import TrackingStore

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

CHAMPION = "champion"  # the alias of the version that is in use
_ORIGIN_PREFIX = "misclass.origin."
_LONGEST_NAME = 250
_LONGEST_DESCRIPTION = 5000  # characters that MLflow's database takes
_RESERVED_CHARACTERS = frozenset("/:@'\"?#%\\")  # they mean something in an address or in a search


def require_name(name: str) -> None:
    """Refuse a name that could not be used in a `models:/` address."""
    if not name.strip() or len(name) > _LONGEST_NAME or _RESERVED_CHARACTERS.intersection(name):
        raise MisclassError(f"{name!r} cannot name a registered model. Use letters, digits, spaces, - and _.")


def register(store: TrackingStore, name: str, run_id: str, model_uri: str) -> str:
    """Add a run's model to a registered model, unless it is there already.

    Parameters
    ----------
    store : TrackingStore
        Holds the run and the registry.
    name : str
        The registered model, which is created if it is new. It must have passed `require_name`.
    run_id : str
        The run.
    model_uri : str
        The address of the run's model, from `Tracker.model_uri`.

    Returns
    -------
    str
        The number of the version.
    """
    client = store.client
    with store.session(), store.as_default():
        if not client.search_registered_models(f"name = '{name}'"):
            client.create_registered_model(name)

        versions_of_run = client.search_model_versions(f"name = '{name}' and run_id = '{run_id}'")
        if versions_of_run:
            return str(versions_of_run[0].version)

        model_id = model_uri.removeprefix("models:/")
        new_version = client.create_model_version(name, model_uri, run_id, model_id=model_id)
        return str(new_version.version)


def describe(store: TrackingStore, name: str, version: str, tags: Mapping[str, object], text: str) -> None:
    """Say what a version is, in its description and in tags `misclass.origin.KEY`, unless that has been said."""
    with store.session():
        earlier_tags = store.client.get_model_version(name, version).tags
        if not any(key.startswith(_ORIGIN_PREFIX) for key in earlier_tags):
            record(store, name, version, _ORIGIN_PREFIX, tags, text)


def champion(store: TrackingStore, name: str) -> "ModelVersion | None":
    """The version of a registered model that has the alias `champion`, if one has."""
    with store.session():
        version = store.client.get_registered_model(name).aliases.get(CHAMPION)
        if version is None:
            return None
        return store.client.get_model_version(name, str(version))


def record(store: TrackingStore, name: str, version: str, prefix: str, tags: Mapping[str, object], text: str) -> None:
    """Write on a version.

    Parameters
    ----------
    store : TrackingStore
        Holds the registry.
    name, version : str
        The version.
    prefix : str
        Goes before the name of each tag. Earlier tags with it are removed.
    tags : mapping
        Those that are None are left out.
    text : str
        Added to the description, unless it is there already. If that grows too long, its start is cut.
    """
    client = store.client
    new_tags = {prefix + key: str(value) for key, value in tags.items() if value is not None}
    with store.session():
        current = client.get_model_version(name, version)
        for key in current.tags:
            if key.startswith(prefix) and key not in new_tags:
                client.delete_model_version_tag(name, version, key)
        for key, value in new_tags.items():
            client.set_model_version_tag(name, version, key, value)

        description = current.description or ""
        if text not in description:
            client.update_model_version(name, version, f"{description}\n\n{text}".strip()[-_LONGEST_DESCRIPTION:])


def crown(store: TrackingStore, name: str, version: str) -> None:
    """Give the alias `champion` to this version of a registered model."""
    with store.session():
        store.client.set_registered_model_alias(name, CHAMPION, version)
