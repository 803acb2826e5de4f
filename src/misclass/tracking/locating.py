"""Finding a saved model, on disk or in MLflow."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from misclass.methods.storage import model_folder
from misclass.tracking.store import TrackingStore

_MLFLOW_SCHEMES = ("models:/", "runs:/")


@contextmanager
def located(source: str) -> Iterator[Path]:
    """Yield the folder of a model's files. `source` is a path, or an MLflow address, which gives a temporary copy."""
    if not source.startswith(_MLFLOW_SCHEMES):
        yield model_folder(source)
        return

    with tempfile.TemporaryDirectory() as temporary_folder:
        copy = TrackingStore().download(source, Path(temporary_folder))
        yield model_folder(copy)
