"""Saved models: `model.json` and `arrays.npz`, in a folder or, for the models of several folds, in one zip."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from misclass import __version__
from misclass.aliases import PathLike
from misclass.errors import MisclassError
from misclass.files import replacing
from misclass.methods.base import CostClassifier
from misclass.methods.migrations import VERSION, migrated
from misclass.methods.packing import Json, Packer, UnsavableError, unpack

_FORMAT = "misclass model"
_JSON = "model.json"
_ARRAYS = "arrays.npz"
_MLMODEL = "MLmodel"
# With this the folder is also an MLflow model. Stored models name the module, so it must never move.
_MLMODEL_TEXT = "flavors:\n  python_function:\n    loader_module: misclass.tracking.loader\n"
_DAMAGE = (OSError, ValueError, LookupError, TypeError, RecursionError, zipfile.BadZipFile, zlib.error)


class _TooNewError(MisclassError):
    """A later release wrote the model."""


def save(model: CostClassifier, path: PathLike) -> None:
    """Write a fitted model to a folder, in a format without pickle that later releases will open.

    Parameters
    ----------
    model : classifier
        One of this package's estimators, fitted.
    path : str or path
        The folder. An older model there is replaced whole; anything else is refused.

    Examples
    --------
    >>> from misclass import load, load_dataset, make_classifier, save
    >>> X, y = load_dataset("hepatitis")
    >>> save(make_classifier("bp").fit(X, y), "my-model")
    >>> type(load("my-model")).__name__
    'BPClassifier'
    """
    folder = Path(path)
    files = _files([model]) | {_MLMODEL: _MLMODEL_TEXT.encode()}
    require_replaceable(folder)
    with replacing(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def require_replaceable(folder: Path) -> None:
    """Refuse a path that holds something other than a saved model."""
    ours = {_JSON, _ARRAYS, _MLMODEL, ".DS_Store"}
    holds_others = folder.is_dir() and any(entry.name not in ours for entry in folder.iterdir())
    if folder.is_file() or holds_others:
        raise MisclassError(f"{folder} holds other files than a saved model. Move them, or choose a new folder.")


def load(path: PathLike) -> CostClassifier:
    """Open a model that this release or any earlier one saved.

    Parameters
    ----------
    path : str or path
        The model's folder, or the output folder of `compare`.

    Returns
    -------
    classifier
        The fitted model, which gives the answers that it gave when it was saved.

    Examples
    --------
    >>> from misclass import ConstantClassifier, load, save
    >>> save(ConstantClassifier().fit([[1], [2], [3]], ["a", "b", "b"]), "my-model")
    >>> load("my-model").predict([[4]]).tolist()
    ['b']
    """
    folder = model_folder(path)
    return _models(lambda name: (folder / name).read_bytes(), folder)[0]


def model_folder(path: PathLike) -> Path:
    """Find the folder that holds the model's files: the path itself, or its `model`."""
    for folder in (Path(path), Path(path) / "model"):
        if (folder / _JSON).is_file():
            return folder
    raise MisclassError(f"There is no saved model at {path}: expected a folder that holds {_JSON}.")


def pack_folds(models: Sequence[CostClassifier]) -> bytes:
    """Write several models as one zip archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in _files(models).items():
            compression = zipfile.ZIP_DEFLATED if name == _JSON else zipfile.ZIP_STORED  # the arrays are already
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()


def load_folds(source: PathLike | bytes) -> list[CostClassifier]:
    """Open the models of one repeat of a study.

    Parameters
    ----------
    source : str, path or bytes
        One of the files ``folds/repeat-N.zip`` of a study's MLflow run, or its content.

    Returns
    -------
    list of classifier
        The fitted models, in the order of the folds.

    Examples
    --------
    >>> from misclass import BPClassifier, load_dataset, load_folds
    >>> from misclass.methods.storage import pack_folds
    >>> archive = pack_folds([BPClassifier().fit(*load_dataset("hepatitis"))])  # as a study writes it
    >>> load_folds(archive)
    [BPClassifier()]
    """

    def read(name: str) -> bytes:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            return archive.read(name)

    return _models(read, "the archive" if isinstance(source, bytes) else source)


def _checksum(packed: Json, arrays: bytes) -> str:
    return hashlib.sha256(json.dumps(packed, sort_keys=True).encode() + arrays).hexdigest()


def _files(models: Sequence[CostClassifier]) -> dict[str, bytes]:
    if not all(isinstance(model, CostClassifier) for model in models):
        raise UnsavableError("save(model, path) takes misclass's own estimators. Store others with joblib or skops.")
    packer = Packer()
    packed = packer.pack(list(models))
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **packer.arrays())
    arrays = buffer.getvalue()
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "sha256": _checksum(packed, arrays),
        "models": packed,
    }
    return {_JSON: json.dumps(document).encode(), _ARRAYS: arrays}


def _models(read: Callable[[str], bytes], origin: object) -> list[CostClassifier]:
    try:
        document = json.loads(read(_JSON))
        if document["format"] != _FORMAT:
            raise ValueError("it is another program's")
        if document["version"] > VERSION:
            raise _TooNewError(
                f"The model at {origin} has format version {document['version']}, which is newer than this misclass "
                f"reads ({VERSION}). Upgrade misclass."
            )
        content = read(_ARRAYS)
        if _checksum(document["models"], content) != document["sha256"]:
            raise ValueError("its checksum does not match")
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
        return unpack(migrated(document["models"], document["version"]), arrays)
    except _TooNewError:
        raise
    except _DAMAGE as error:
        raise MisclassError(
            f"The model at {origin} is damaged or incomplete ({error}). Copy it again, or fit and save it again."
        ) from error
