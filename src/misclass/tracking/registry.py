"""MLflow's model registry."""

import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING

from misclass.errors import MisclassError
from misclass.tracking.links import escape_markdown
from misclass.tracking.store import TrackingStore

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


def is_registered(store: TrackingStore, name: str) -> bool:
    """Say whether a registered model of this name exists."""
    from mlflow.exceptions import MlflowException

    with store.session():
        try:
            store.client.get_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return False
    return True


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

        versions_of_run = client.search_model_versions(f"name = '{name}' and run_id = '{run_id}'")
        if versions_of_run:
            return str(versions_of_run[0].version)

        model_id = model_uri.removeprefix("models:/")
        new_version = client.create_model_version(name, model_uri, run_id, model_id=model_id)
        return str(new_version.version)


def describe(store: TrackingStore, name: str, version: str, tags: Mapping[str, object], markdown: str) -> None:
    """Say what a version is, in its description and in tags `misclass.origin.KEY`, unless that has been said.

    The description is `markdown`, so any text of the user's in it must have been through `escape_markdown`.
    """
    with store.session():
        earlier_tags = store.client.get_model_version(name, version).tags
        if not any(key.startswith(_ORIGIN_PREFIX) for key in earlier_tags):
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
        return list(store.client.search_model_versions(f"name = '{name}'", order_by=["version_number DESC"]))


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


def set_champion(store: TrackingStore, name: str, version: str) -> None:
    """Give the alias `champion` to this version of a registered model."""
    with store.session():
        store.client.set_registered_model_alias(name, CHAMPION, version)
