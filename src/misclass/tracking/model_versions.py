"""A model's version as text, which served answers and the decision log carry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from misclass._utils.files import sha256
from misclass.tracking.model_addresses import MLFLOW_SCHEMES, find_version, locate_model

_BY_CONTENT = "sha256:"
_DIGITS = 12


class LocatedVersion(NamedTuple):
    """The folder of a model's files, and the version that they are."""

    folder: Path
    version: str


@contextmanager
def locate_version(source: str) -> Iterator[LocatedVersion]:
    """Do as `locate_model` does, and name the version.

    A model of the registry is ``models:/NAME/3``, even if `source` is an alias. Any other has its `folder_version`.
    """
    registered = find_version(source)  # before the download, during which an alias may move
    with locate_model(registered.address if registered else source) as folder:
        yield LocatedVersion(folder, registered.address if registered else folder_version(folder))


def folder_version(folder: Path) -> str:
    """Name a saved model by its content, as ``sha256:3f9a61c0d2e4``. `model.json` has the other file's checksum."""
    return _BY_CONTENT + sha256(folder / "model.json")[:_DIGITS]


def is_by_content(version: str) -> bool:
    """Tell a `folder_version` from a version of the registry."""
    return version.startswith(_BY_CONTENT)


def can_change(source: str) -> bool:
    """Say whether a source may lead to another model later: an alias or a folder, but not a number or a run."""
    return "@" in source or not source.startswith(MLFLOW_SCHEMES)
