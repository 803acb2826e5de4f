"""What `predict` may write over: only an earlier table of decisions, and nothing in or among its inputs."""

import csv
import gzip
import io
import os
import posixpath
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa

from misclass._utils import size_limits
from misclass._utils.object_stores import explain_store_errors, locate_object
from misclass._utils.paths import FilePath
from misclass._utils.spelling import option
from misclass._utils.stored_objects import StoredObject
from misclass.errors import MisclassError, listing
from misclass.io.formats import parquet

_GZIP_SIGNATURE = b"\x1f\x8b"
_OF_A_MODEL = "MLmodel"
# The last columns of a table of decisions, each followed by a NUL. The kept columns come before them.
_DECISION_COLUMNS = re.compile(
    r"(?:^|\0)prediction\0expected_cost\0(?:probability_[^\0]*\0)+(?:cost_[^\0]*\0)+gain\0"
    r"(?:probability_[^\0]*_if_[^\0]*\0)*(?:propensity\0)?(?:reason_\d+\0)*\Z"
)
_UNREADABLE = (OSError, ValueError, EOFError, csv.Error, zlib.error, pa.ArrowException)


def is_stream(path: Path) -> bool:
    """Tell whether this is a pipe or a terminal, which is written to and not replaced."""
    return path.is_fifo() or path.is_char_device()


def require_apart(path: FilePath, inputs: Sequence[FilePath], option_field: str) -> None:
    """Refuse a path that is one of the inputs, or that lies in one of them or in any model's folder.

    `option_field` is the option that named it.
    """
    is_input, input_folder, model_folder = (
        _find_on_disk(path, inputs) if isinstance(path, Path) else _find_in_store(path, inputs)
    )
    if model_folder:
        raise MisclassError(f"{path} lies in the folder of a saved model. Choose a file outside {model_folder}.")
    if is_input:
        raise MisclassError(f"{option(option_field)} would overwrite the input {path}. Choose another file.")
    if input_folder:
        raise MisclassError(f"{path} lies in the input folder {input_folder}. Choose a file outside it.")


def _find_on_disk(path: Path, inputs: Sequence[FilePath]) -> tuple[bool, FilePath | None, object]:
    """Say whether a path is an input, and in which input's folder and which model's it lies."""
    sources = [source for source in inputs if isinstance(source, Path) and source.exists()]
    folders = [folder for folder in Path(os.path.realpath(path)).parents if folder.exists()]
    # A part of a folder may be a link to a file elsewhere.
    files = (file for source in sources for file in [source, *source.rglob("*")] if file.exists())
    return (
        path.exists() and any(map(path.samefile, files)),
        next((source for source in sources if any(map(source.samefile, folders))), None),
        next((folder for folder in folders if (folder / _OF_A_MODEL).is_file()), None),
    )


def _find_in_store(path: StoredObject, inputs: Sequence[FilePath]) -> tuple[bool, FilePath | None, object]:
    """Do the same for an object."""
    with explain_store_errors(path.address, "write"):
        filesystem, key = locate_object(path.address)
        model_folder = None
        for folder in map(str, PurePosixPath(key).parents):
            with suppress(PermissionError):  # the user's rights may end at a folder
                if folder != "." and filesystem.exists(posixpath.join(folder, _OF_A_MODEL)):
                    model_folder = folder
    place = _place_of(path)
    sources = {_place_of(source): source for source in inputs if isinstance(source, StoredObject)}
    return (
        place in sources,
        next((sources[folder] for folder in place.parents if folder in sources), None),
        model_folder,
    )


def _place_of(stored: StoredObject) -> PurePosixPath:
    """Give one spelling to all the addresses of an object, such as those with s3 and s3a."""
    with explain_store_errors(stored.address, "reach"):
        filesystem, key = locate_object(stored.address)
    return PurePosixPath(type(filesystem).__name__, key.strip("/"))


def require_replaceable(path: FilePath, is_of_the_input: Callable[[list[str]], bool]) -> None:
    """Refuse any file that exists but an empty one and an earlier table of decisions.

    `is_of_the_input` tells whether the columns in front of such a table could have been kept.
    """
    if not path.exists():
        return
    kept = None
    if path.is_file():
        with suppress(PermissionError), path.open("rb") as file:
            kept = _kept_columns(file)
    if kept is None:
        raise MisclassError(
            f"{path} exists, and is not a table of decisions as predict writes it. Delete it, or choose another name."
        )
    if kept and not is_of_the_input(kept):
        raise MisclassError(
            f"{path} has the columns {listing(kept)}, and the input does not have them all. They would be lost. "
            "Delete the file, or choose another name."
        )
    if isinstance(path, Path) and not os.access(path, os.W_OK):
        raise MisclassError(f"{path} is write-protected. Delete it, or choose another name.")


def _kept_columns(file: IO[bytes]) -> list[str] | None:
    """List the columns in front of a table of decisions. None for another file, or one with a column appended."""
    try:
        signature = file.read(len(parquet.SIGNATURE))
        if not signature:
            return []
        file.seek(0)
        if signature == parquet.SIGNATURE:
            from pyarrow.parquet import read_schema

            headers = [read_schema(file).names]
        else:
            unpacked = gzip.GzipFile(fileobj=file) if signature.startswith(_GZIP_SIGNATURE) else file
            with io.TextIOWrapper(unpacked, "utf-8", newline="") as text:
                start = text.read(size_limits.LINE)
            headers = [next(csv.reader(io.StringIO(start, newline=""), delimiter=mark), []) for mark in ",\t"]
    except MisclassError:  # the store is away
        raise
    except _UNREADABLE:
        return None
    for header in headers:
        if decisions := _DECISION_COLUMNS.search("".join(f"{name}\0" for name in header)):
            return list(filter(None, decisions.string[: decisions.start()].split("\0")))
    return None
