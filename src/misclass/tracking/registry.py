"""MLflow's model registry."""

import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING

from misclass.errors import MisclassError
from misclass.tracking.links import escape_markdown, runs_link
from misclass.tracking.model_copies import copy_to_registry
from misclass.tracking.store import REGISTRY_VARIABLE, TrackingStore, is_missing

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

CHAMPION = "champion"  # the alias of the version that is in use
_ORIGIN_PREFIX = "misclass.origin."
_LONGEST_NAME = 250
_LONGEST_DESCRIPTION = 5000  # characters that MLflow's database takes
_RESERVED_CHARACTERS = frozenset("/:@'\"?#%\\")  # they mean something in an address or in a search


def require_name(name: str) -> None:
    """Refuse a name that would break a `models:/` address, or that looks like another name without being it."""
    plain_spelling = unicodedata.normalize("NFC", " ".join(name.split()))
    is_plain = name.isprintable() and name == plain_spelling
    if not is_plain or not 0 < len(name) <= _LONGEST_NAME or _RESERVED_CHARACTERS.intersection(name):
        raise MisclassError(
            f"{name!r} cannot name a registered model. Use letters, digits, - and _, with single spaces between words."
        )


def require_registry(store: TrackingStore, name: str) -> None:
    """Refuse, before any training, a registry that could not take a champion of this name."""
    if store.registry_uri.partition(":")[0] == "databricks":
        raise MisclassError(
            f"{REGISTRY_VARIABLE} names the workspace registry of Databricks, which has no aliases and so no champion. "
            "Set it to databricks-uc."
        )
    if store.registry_is_unity_catalog and name.count(".") != 2:
        raise MisclassError(f"Unity Catalog cannot register {name!r}. Give a name of the form CATALOG.SCHEMA.MODEL.")
    if store.registry_is_another_server:
        TrackingStore(store.registry_uri).require_logged_models()
    is_registered(store, name)  # which fails if the registry is out of reach


def is_registered(store: TrackingStore, name: str) -> bool:
    """Say whether a registered model of this name exists."""
    with store.session():
        return not is_missing(store.client.get_registered_model, name)


def register(store: TrackingStore, name: str, run_id: str, model_uri: str) -> str:
    """Add a run's model to a registered model, unless it is there already.

    Parameters
    ----------
    store : TrackingStore
        Holds the run and the registry.
    name : str
        The registered model, which is created if it is new.
    run_id : str
        The run.
    model_uri : str
        The address of the run's model, from `Tracker.model_uri`.

    Returns
    -------
    str
        The number of the version.
    """
    require_name(name)
    client = store.client
    with store.session(), store.as_default():
        if not is_registered(store, name):
            client.create_registered_model(name)

        for version in list_versions(store, name):
            if version.run_id == run_id:
                return str(version.version)

        model_id = copy_to_registry(store, model_uri.removeprefix("models:/"))
        run_link = _link_from_registry(store, run_id)
        new_version = client.create_model_version(
            name, f"models:/{model_id}", run_id, None, run_link, model_id=model_id
        )
        return str(new_version.version)


def _link_from_registry(store: TrackingStore, run_id: str) -> str | None:
    """The run's page, for a registry whose own UI does not have it."""
    if store.server is None or not store.registry_is_another_server:
        return None
    return runs_link(store.server, store.client.get_run(run_id).info.experiment_id, run_id)


def describe(store: TrackingStore, name: str, version: str, tags: Mapping[str, object], markdown: str) -> None:
    """Say what a version is, in its description and in tags `misclass.origin.KEY`, unless that has been said.

    The description is `markdown`, so any text of the user's in it must have been through `escape_markdown`.
    """
    with store.session():
        earlier_tags = store.client.get_model_version(name, version).tags
        if not any(key.startswith(_tag_key(store, _ORIGIN_PREFIX)) for key in earlier_tags):
            _annotate(store, name, version, _ORIGIN_PREFIX, tags, markdown)


def find_champion(store: TrackingStore, name: str) -> "ModelVersion | None":
    """Find the version of a registered model that has the alias `champion`, if one has."""
    with store.session():
        version = store.client.get_registered_model(name).aliases.get(CHAMPION)
        if version is None:
            return None
        return store.client.get_model_version(name, str(version))


def list_versions(store: TrackingStore, name: str) -> "list[ModelVersion]":
    """List the versions of a registered model, the latest first."""
    with store.session():
        # Unity Catalog takes no other search or order.
        versions = store.client.search_model_versions(f"name = '{name}'")
    return sorted(versions, key=lambda version: int(version.version), reverse=True)


def record(store: TrackingStore, name: str, version: str, prefix: str, tags: Mapping[str, object], text: str) -> None:
    """Add tags to a version, and a paragraph to its description.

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
        Plain text, which is added to the description unless it is there already. If that grows too long, its start
        is cut.
    """
    _annotate(store, name, version, prefix, tags, escape_markdown(text))


def reword(store: TrackingStore, name: str, version: str, old_text: str, new_text: str) -> None:
    """Replace some plain text in a version's description."""
    with store.session():
        description = store.client.get_model_version(name, version).description or ""
        reworded = description.replace(escape_markdown(old_text), escape_markdown(new_text))
        if reworded != description:
            store.client.update_model_version(name, version, reworded[-_LONGEST_DESCRIPTION:])


def _annotate(
    store: TrackingStore, name: str, version: str, prefix: str, tags: Mapping[str, object], markdown: str
) -> None:
    client = store.client
    prefix = _tag_key(store, prefix)
    new_tags = {prefix + key: str(value) for key, value in tags.items() if value is not None}
    with store.session():
        current = client.get_model_version(name, version)
        for key in current.tags:
            if key.startswith(prefix) and key not in new_tags:
                client.delete_model_version_tag(name, version, key)
        for key, value in new_tags.items():
            client.set_model_version_tag(name, version, key, value)

        description = current.description or ""
        if markdown not in description:
            client.update_model_version(name, version, f"{description}\n\n{markdown}".strip()[-_LONGEST_DESCRIPTION:])


def set_tag(store: TrackingStore, name: str, version: str, key: str, value: str) -> None:
    """Set one tag of a version."""
    with store.session():
        store.client.set_model_version_tag(name, version, _tag_key(store, key), value)


def _tag_key(store: TrackingStore, key: str) -> str:
    return key.replace(".", "_") if store.registry_is_unity_catalog else key  # it refuses a dot


def set_champion(store: TrackingStore, name: str, version: str) -> None:
    """Give the alias `champion` to this version of a registered model."""
    with store.session():
        store.client.set_registered_model_alias(name, CHAMPION, version)
