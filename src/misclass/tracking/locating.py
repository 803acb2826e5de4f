"""Finding a saved model, on disk or in MLflow."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from misclass.errors import MisclassError
from misclass.methods.storage import model_folder
from misclass.tracking.registry import require_name
from misclass.tracking.store import TrackingStore

_MLFLOW_SCHEMES = ("models:/", "runs:/")
_REGISTERED = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>.+)|/(?P<number>\d+))")


class Version(NamedTuple):
    """A version of a registered model."""

    name: str
    number: str

    @property
    def address(self) -> str:
        """Its address, which unlike an alias's always leads to the same model."""
        return f"models:/{self.name}/{self.number}"


def registered(source: str) -> Version | None:
    """Say which version an address in the registry names at this moment; None for any other source."""
    address = _REGISTERED.fullmatch(source)
    if address is None:
        return None
    if address["number"]:
        return Version(address["name"], address["number"])

    name = address["name"]
    require_name(name)
    store = TrackingStore()
    with store.session():
        is_known = store.client.search_registered_models(f"name = '{name}'")
        aliases = store.client.get_registered_model(name).aliases if is_known else {}
    if address["alias"] not in aliases:
        raise MisclassError(
            f"No model is registered as {source}. Check the name, or run compare with --register first."
        )
    return Version(name, str(aliases[address["alias"]]))


@contextmanager
def located(source: str) -> Iterator[Path]:
    """Yield the folder of a model's files. `source` is a path, or an MLflow address, which gives a temporary copy."""
    if not source.startswith(_MLFLOW_SCHEMES):
        yield model_folder(source)
        return

    with tempfile.TemporaryDirectory() as temporary_folder:
        copy = TrackingStore().download(source, Path(temporary_folder))
        yield model_folder(copy)
