"""Saved models: `model.json` and `arrays.npz`, in a folder or, for the models of several folds, in one zip."""

from __future__ import annotations

import hashlib
import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass import __version__
from misclass._utils.aliases import PathLike
from misclass._utils.arrays import Array
from misclass._utils.files import replace_atomically
from misclass._utils.messages import warn_caller
from misclass._utils.object_stores import is_object_store
from misclass._utils.paths import FilePath, locate_file
from misclass._utils.stored_folders import LEFTOVERS, StoredFolder, output_folder
from misclass._utils.stored_objects import StoredObject
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier
from misclass.estimators.external.trial_rows import TrialRows
from misclass.learners.user_estimators import describe_error
from misclass.persistence import skops_archives
from misclass.persistence.disclosure import describe_disclosure
from misclass.persistence.migrations import VERSION, migrate
from misclass.persistence.packing import Json, Packer, UnsavableError, sealed_estimators, unpack
from misclass.persistence.skops_archives import Sealed, TrustLike, UnopenedError
from misclass.persistence.skops_migration import migrate_archive

_FORMAT = "misclass model"
_JSON = "model.json"
_ARRAYS = "arrays.npz"
MODEL_FILES = (_ARRAYS, _JSON)  # all that `load` reads; the last has the checksum
_MLMODEL = "MLmodel"
_FILES = (_JSON, _ARRAYS, _MLMODEL)
# With this the folder is also an MLflow model. Stored models name the module, so it must never move.
# MLflow passes on only the `params` that a signature declares.
_MLMODEL_TEXT = """\
flavors:
  python_function:
    loader_module: misclass.tracking.loader
signature:
  inputs: null
  outputs: null
  params: '[{"name": "reasons", "type": "long", "default": 0, "shape": null}]'
"""
_DAMAGE = (OSError, ValueError, LookupError, TypeError, RecursionError, zipfile.BadZipFile, zlib.error)


class _TooNewError(MisclassError):
    """A later release wrote the model."""


class _Stored(NamedTuple):
    """The content of a model's files, checked and brought up to the present format."""

    packed: Json
    arrays: dict[str, Array]
    foreign: list[Sealed]
    library_versions: dict[str, str]


def save(model: CostClassifier, path: PathLike) -> None:
    """Write a fitted model to a folder, in a format without pickle that later releases will open.

    Your own estimator inside it is written with skops, and is first tried to load back to the same answers.
    A warning says if it is seen to hold training rows or rare values, which our own parts never do.

    Parameters
    ----------
    model : classifier
        One of this package's estimators, fitted.
    path : str or path
        The folder, or an address such as ``"s3://bucket/model"``. An older model there is replaced whole; anything
        else is refused.

    Examples
    --------
    >>> from misclass import load, load_dataset, make_classifier, save
    >>> X, y = load_dataset("hepatitis")
    >>> save(make_classifier("bp").fit(X, y), "my-model")
    >>> type(load("my-model")).__name__
    'BPClassifier'
    """
    require_replaceable(StoredObject(str(path)) if is_object_store(path) else Path(path))
    files = _files([model], warns_of_rows=True) | {_MLMODEL: _MLMODEL_TEXT.encode()}
    with output_folder(path, _FILES, require_replaceable) as folder, replace_atomically(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def require_replaceable(folder: FilePath) -> None:
    """Refuse a path that holds something other than a saved model."""
    ours = {*_FILES, *LEFTOVERS, ".DS_Store"}
    holds_others = folder.is_dir() and any(entry.name not in ours for entry in folder.iterdir())
    if folder.is_file() or holds_others:
        raise MisclassError(f"{folder} holds other files than a saved model. Move them, or choose a new folder.")


def load(path: PathLike, trust: TrustLike | None = None) -> CostClassifier:
    """Open a model that this release or any earlier one saved.

    Parameters
    ----------
    path : str or path
        The model's folder, or the output folder of `compare`. Either may be an address such as ``"s3://bucket/out"``.
    trust : list of str, optional
        The foreign types that may be loaded, such as ``["mylab.MyModel"]``; loading runs their code. Only a model
        around your own estimator needs any, and the refusal lists them.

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
    with fetch_model(path) as folder:
        origin = StoredObject(str(path)) if is_object_store(path) else folder
        return _models(lambda name: (folder / name).read_bytes(), origin, trust)[0]


def types_to_trust(path: PathLike) -> list[str]:
    """List the foreign types that `load` must be told to trust for a saved model."""
    with fetch_model(path) as folder, _explain_damage(folder):
        stored = _read(lambda name: (folder / name).read_bytes(), folder)
        return skops_archives.types_to_trust(stored.foreign)


@contextmanager
def fetch_model(path: PathLike) -> Iterator[Path]:
    """Yield the folder of a model's files. Of a model in an object store, that is a temporary copy."""
    location = locate_file(path)
    if isinstance(location, Path):
        yield model_folder(location)
        return

    with tempfile.TemporaryDirectory() as copy:
        StoredFolder(location.address, [*_FILES, *(f"model/{name}" for name in _FILES)]).download(Path(copy))
        yield model_folder(copy, location)


def model_folder(path: PathLike, origin: object = None) -> Path:
    """Find the folder that holds the model's files: the path itself, or its `model`. A copy has an `origin`."""
    for folder in (Path(path), Path(path) / "model"):
        if (folder / _JSON).is_file():
            return folder
    raise MisclassError(f"There is no saved model at {origin or path}: expected a folder that holds {_JSON}.")


def pack_folds(models: Sequence[CostClassifier]) -> bytes:
    """Write several models as one zip archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in _files(models).items():
            compression = zipfile.ZIP_DEFLATED if name == _JSON else zipfile.ZIP_STORED  # the arrays are already
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()


def load_folds(source: PathLike | bytes, trust: TrustLike | None = None) -> list[CostClassifier]:
    """Open the models of one repeat of a study.

    Parameters
    ----------
    source : str, path or bytes
        One of the files ``folds/repeat-N.zip`` of a study's MLflow run, or its content.
    trust : list of str, optional
        The foreign types that may be loaded, such as ``["mylab.MyModel"]``; loading runs their code. Only a model
        around your own estimator needs any, and the refusal lists them.

    Returns
    -------
    list of classifier
        The fitted models, in the order of the folds.

    Examples
    --------
    >>> from misclass import BPClassifier, load_dataset, load_folds
    >>> from misclass.persistence.storage import pack_folds
    >>> archive = pack_folds([BPClassifier().fit(*load_dataset("hepatitis"))])  # as a study writes it
    >>> load_folds(archive)
    [BPClassifier()]
    """
    origin = "the archive" if isinstance(source, bytes) else source
    return _models(partial(_archived_file, source), origin, trust)


def first_fold_to_save(archive: bytes) -> CostClassifier:
    """Give the first model of an archive, only to be saved again: a user's estimator in it stays sealed."""
    with _explain_damage("the archive"):
        stored = _read(partial(_archived_file, archive), "the archive")
        return unpack(stored.packed[0], stored.arrays, stored.foreign)


def _archived_file(source: PathLike | bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
        return archive.read(name)


def _checksum(packed: Json, arrays: bytes) -> str:
    return hashlib.sha256(json.dumps(packed, sort_keys=True, check_circular=False).encode() + arrays).hexdigest()


def _files(models: Sequence[CostClassifier], warns_of_rows: bool = False) -> dict[str, bytes]:
    for model in models:
        if not isinstance(model, CostClassifier):
            raise UnsavableError(
                "save(model, path) takes misclass's own estimators, which may hold yours: MinimumRiskClassifier takes "
                "a fitted one in a FrozenEstimator, and a comparison saves its winner. Store others with joblib or "
                "skops."
            )
        model._require_fitted()

    packer = Packer()
    packed = packer.pack(list(models))
    arrays = packer.arrays()
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    content = buffer.getvalue()
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "sha256": _checksum(packed, content),
        "models": packed,
    }
    if packer.foreign:
        type_names = skops_archives.types_to_trust(packer.foreign)
        document["libraries"] = skops_archives.library_versions(type_names)
        if packer.wrote_foreign:
            _require_same_when_loaded(models, packed, arrays, type_names)
            if warns_of_rows and (disclosure := describe_disclosure(models[0], _trial_rows(models[0]), packer.foreign)):
                warn_caller([disclosure])
    return {_JSON: json.dumps(document, check_circular=False).encode(), _ARRAYS: content}


def _require_same_when_loaded(
    models: Sequence[CostClassifier], packed: Json, arrays: dict[str, Array], type_names: list[str]
) -> None:
    """Load what was just packed. skops writes a lambda or a local class by its name, which leads nowhere."""
    try:
        foreign = skops_archives.build_unchecked(sealed_estimators(arrays), type_names)
        copies = unpack(json.loads(json.dumps(packed)), arrays, foreign)
        all_same = all(_answer_alike(model, copy) for model, copy in zip(models, copies, strict=True))
    except Exception as error:
        raise UnsavableError.because(f"It does not load back: {describe_error(error)}") from error
    if not all_same:
        raise UnsavableError.because("It gives other answers when it is loaded back, so some of its state is lost.")

    if in_script := [name for name in type_names if name.startswith("__main__.")]:
        warning = (
            f"The model holds {listing(in_script)} from this script or notebook, so no other program can load it. "
            "Move that into a module, and import it from there."
        )
        warn_caller([warning])


def _trial_rows(model: CostClassifier) -> pd.DataFrame | None:
    return getattr(model, "_trial_rows", TrialRows()).frame


def _answer_alike(model: CostClassifier, copy: CostClassifier) -> bool:
    rows = _trial_rows(model)
    if rows is None:  # it was loaded or unpickled itself
        return True
    same_answers = np.array_equal(model.predict(rows), copy.predict(rows))
    return same_answers and np.allclose(model.predict_proba(rows), copy.predict_proba(rows), equal_nan=True)


def _models(read: Callable[[str], bytes], origin: object, trust: TrustLike | None) -> list[CostClassifier]:
    trusted = skops_archives.as_type_names(trust)
    with _explain_damage(origin):
        stored = _read(read, origin)
        foreign = skops_archives.open_trusted(stored.foreign, trusted, stored.library_versions, origin)
        return unpack(stored.packed, stored.arrays, foreign)


def _read(read: Callable[[str], bytes], origin: object) -> _Stored:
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
    version = document["version"]
    foreign = [migrate_archive(sealed, version) for sealed in sealed_estimators(arrays)]
    return _Stored(migrate(document["models"], version), arrays, foreign, dict(document.get("libraries", {})))


@contextmanager
def _explain_damage(origin: object) -> Iterator[None]:
    try:
        yield
    except (_TooNewError, UnopenedError):
        raise
    except _DAMAGE as error:
        raise MisclassError(
            f"The model at {origin} is damaged or incomplete ({error}). Copy it again, or fit and save it again."
        ) from error
