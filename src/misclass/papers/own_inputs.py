"""Hashes of the user's own files and classes, for the pipeline.

`params.yaml` names them in lists, where DVC cannot follow. So a stage that always runs writes their hashes to files,
and the stages that use them depend on those. Without any, it imports neither pandas nor scikit-learn.
"""

import json
import uuid
from pathlib import Path

from misclass._utils.files import sha256, write_bytes
from misclass.papers.options import StudyRequest
from misclass.papers.own_names import is_address
from misclass.papers.sources import data_settings, table_files
from misclass.papers.variants import variants_of


def write_hashes(requests: list[StudyRequest], folder: Path) -> None:
    """Write `tables.json`, on which `prepare` depends, and for each study's training `STUDY-methods.json`."""
    tables = {}
    for request in requests:
        variants = [variant.request for variant in variants_of(request)]
        tables[request.study] = _tables(variants)
        methods = [method for variant in variants for method in variant.settings.methods or []]
        write_method_hashes(list(dict.fromkeys(methods)), folder / f"{request.study}-methods.json")
    _write_json(folder / "tables.json", tables)


def _tables(variants: list[StudyRequest]) -> dict[str, object]:
    files = {address: file for variant in variants for address, file in table_files(variant).items()}
    hashes = {address: _file_hash(file.path) for address, file in files.items()}
    # `dvc.yaml` cannot list the settings for `prepare`, since DVC refuses a `params.yaml` that leaves one of them out.
    return {"files": hashes, "settings": list(map(data_settings, variants))}


def _file_hash(path: Path) -> str:
    from misclass.io.formats.detection import explain_read_errors

    with explain_read_errors(path):
        return sha256(path)


def write_method_hashes(methods: list[str] | None, path: Path) -> None:
    """Write a hash of each of the methods that is named as `module:Name`."""
    references = filter(is_address, methods or [])
    _write_json(path, dict(map(_name_and_hash, references)))


def _name_and_hash(reference: str) -> tuple[str, str]:
    from misclass.runner.user_code import estimator_hash
    from misclass.runner.user_estimators import import_estimator

    name, estimator = import_estimator(reference)
    # What cannot be hashed may have changed, so it is trained every time.
    return name, estimator_hash(estimator) or uuid.uuid4().hex


def _write_json(path: Path, content: object) -> None:
    write_bytes(path, json.dumps(content, indent=1).encode())
