"""Saved models: `model.json` and `arrays.npz`, in a folder or, for the models of several folds, in one zip."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from misclass import __version__
from misclass.errors import MisclassError
from misclass.files import replacing
from misclass.methods.base import CostClassifier
from misclass.methods.packing import Packer, UnsavableError, unpack

VERSION = 1
_FORMAT = "misclass model"
_JSON, _ARRAYS = "model.json", "arrays.npz"
# With this file the folder is also an MLflow model. Stored models name the module, so it must never move.
_MLMODEL = "flavors:\n  python_function:\n    loader_module: misclass.tracking.loader\n"


def save(model: CostClassifier, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to a folder. An older model there is replaced whole; anything else is refused."""
    files, folder = _files([model]) | {"MLmodel": _MLMODEL.encode()}, Path(path)
    require_replaceable(folder)
    with replacing(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def require_replaceable(folder: Path) -> None:
    """Refuse a path that holds something other than a saved model."""
    ours = {_JSON, _ARRAYS, "MLmodel", ".DS_Store"}
    if folder.is_file() or (folder.is_dir() and not {entry.name for entry in folder.iterdir()} <= ours):
        raise MisclassError(f"{folder} holds other files than a saved model. Move them, or choose a new folder.")


def load(path: str | os.PathLike[str]) -> CostClassifier:
    """Open a saved model: its folder, or the output folder of `compare`."""
    folder = model_folder(path)
    return _models(lambda name: (folder / name).read_bytes(), folder)[0]


def model_folder(path: str | os.PathLike[str]) -> Path:
    """The folder that holds the model's files."""
    for folder in (Path(path), Path(path) / "model"):
        if (folder / _JSON).is_file():
            return folder
    raise MisclassError(f"There is no saved model at {path}: expected a folder that holds {_JSON}.")


def pack_folds(models: Sequence[CostClassifier]) -> bytes:
    """Several models as one zip archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in _files(models).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED if name == _JSON else None)
    return buffer.getvalue()


def load_folds(source: str | os.PathLike[str] | bytes) -> list[CostClassifier]:
    """The models of one repeat of a study, in the order of the folds, from a run's `folds/*.zip`."""

    def read(name: str) -> bytes:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            return archive.read(name)

    return _models(read, "the archive" if isinstance(source, bytes) else source)


def _checksum(models: Any, arrays: bytes) -> str:
    return hashlib.sha256(json.dumps(models, sort_keys=True).encode() + arrays).hexdigest()


def _files(models: Sequence[CostClassifier]) -> dict[str, bytes]:
    if not all(isinstance(model, CostClassifier) for model in models):
        raise UnsavableError("save(model, path) takes misclass's own estimators. Store others with joblib or skops.")
    packer, buffer = Packer(), io.BytesIO()
    packed = packer.pack(list(models))
    np.savez_compressed(buffer, allow_pickle=False, **packer.arrays())
    head = {"format": _FORMAT, "version": VERSION, "written_by": __version__}
    document = head | {"sha256": _checksum(packed, buffer.getvalue()), "models": packed}
    return {_JSON: json.dumps(document).encode(), _ARRAYS: buffer.getvalue()}


def _models(read: Callable[[str], bytes], origin: object) -> list[CostClassifier]:
    try:
        document = json.loads(read(_JSON))
        if document["format"] != _FORMAT:
            raise ValueError("it is another program's")
        if document["version"] <= VERSION:
            if _checksum(document["models"], arrays := read(_ARRAYS)) != document["sha256"]:
                raise ValueError("its checksum does not match")
            return unpack(document["models"], dict(np.load(io.BytesIO(arrays), allow_pickle=False)))
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        RecursionError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise MisclassError(
            f"The model at {origin} is damaged or incomplete ({error}). Copy it again, or fit and save it again."
        ) from error
    raise MisclassError(
        f"The model at {origin} has format version {document['version']}, which is newer than this misclass "
        f"reads ({VERSION}). Upgrade misclass."
    )
