"""Finding a saved model, on disk, in an object store or in MLflow."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.persistence.storage import fetch_model, model_folder
from misclass.tracking.registry import is_registered
from misclass.tracking.store import TrackingStore

MLFLOW_SCHEMES = ("models:/", "runs:/")
_REGISTERED = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>.+)|/(?P<number>\d+))")


class RegisteredVersion(NamedTuple):
    """A version of a registered model."""

    name: str
    number: str

    @property
    def address(self) -> str:
        """Its address, which unlike an alias's always leads to the same model."""
        return f"models:/{self.name}/{self.number}"


def find_version(source: str) -> RegisteredVersion | None:
    """Say which version an address in the registry names at this moment; None for any other source."""
    address = _REGISTERED.fullmatch(source)
    if address is None:
        return None
    if address["number"]:
        return RegisteredVersion(address["name"], address["number"])

    name = address["name"]
    store = TrackingStore()
    with store.session():
        aliases = store.client.get_registered_model(name).aliases if is_registered(store, name) else {}
    if address["alias"] not in aliases:
        raise MisclassError(
            f"No model is registered as {source}. Check the name, or run compare with {option('register_as')} first."
        )
    return RegisteredVersion(name, str(aliases[address["alias"]]))


@contextmanager
def locate_model(source: str) -> Iterator[Path]:
    """Yield the folder of a model's files. `source` is a path, or an address, which gives a temporary copy."""
    if not source.startswith(MLFLOW_SCHEMES):
        with fetch_model(source) as folder:
            yield folder
        return

    with tempfile.TemporaryDirectory() as temporary_folder:
        copy = TrackingStore().download(source, Path(temporary_folder))
        yield model_folder(copy)
