"""Hashes of the user's own files and classes, for the pipeline.

`params.yaml` names them in lists, where DVC cannot follow. So a stage that always runs writes their hashes to files,
and the stages that use them depend on those.
"""

import json
import uuid
from pathlib import Path

from misclass.files import sha256, write_bytes
from misclass.reading.formats import explaining_read_errors
from misclass.runner.importing import is_reference, named_estimator
from misclass.runner.user_code import estimator_hash
from misclass.studies.data import table_files
from misclass.studies.settings import Request

# `dvc.yaml` cannot list these for `prepare`, since DVC refuses a `params.yaml` that leaves one of them out.
_TABLE_SETTINGS = {"drop", "positive", "decimal", "dates", "encoding", "no_header"}


def write_hashes(requests: list[Request], folder: Path) -> None:
    """Write `tables.json`, on which `prepare` depends, and for each study's training `STUDY-methods.json`."""
    _write_json(folder / "tables.json", {request.study: _tables(request) for request in requests})
    for request in requests:
        write_method_hashes(request.settings.methods, folder / f"{request.study}-methods.json")


def _tables(request: Request) -> dict[str, object]:
    hashes = {}
    for address, file in table_files(request).items():
        with explaining_read_errors(file.path):
            hashes[address] = sha256(file.path)

    # The user's tables are checked against the number of folds.
    settings = _TABLE_SETTINGS | {"folds"} if hashes else _TABLE_SETTINGS
    return {"files": hashes, "settings": request.settings.model_dump(include=settings)}


def write_method_hashes(methods: list[str] | None, path: Path) -> None:
    """Write a hash of each of the methods that is named as `module:Name`."""
    hashes = {}
    for reference in filter(is_reference, methods or []):
        name, estimator = named_estimator(reference)
        # What cannot be hashed may have changed, so it is trained every time.
        hashes[name] = estimator_hash(estimator) or uuid.uuid4().hex
    _write_json(path, hashes)


def _write_json(path: Path, content: object) -> None:
    write_bytes(path, json.dumps(content, indent=1).encode())
