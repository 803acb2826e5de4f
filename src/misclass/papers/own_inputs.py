"""Hashes of the user's own files and classes, for the pipeline.

`params.yaml` names them in lists, where DVC cannot follow. So a stage that always runs writes their hashes to files,
and the stages that use them depend on those. Without any, it imports neither pandas nor scikit-learn.
"""

import json
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from misclass._utils.files import sha256, write_bytes
from misclass.papers.options import StudyRequest
from misclass.papers.own_names import is_address
from misclass.papers.sources import data_settings, table_files
from misclass.papers.variants import variants_of

if TYPE_CHECKING:
    from misclass.workflows.options import CompareSection


def write_hashes(requests: list[StudyRequest], folder: Path) -> None:
    """Write `tables.json`, on which `prepare` depends, and for each study's training `STUDY-methods.json`."""
    tables = {}
    for request in requests:
        variants = [variant.request for variant in variants_of(request)]
        tables[request.study] = _tables(variants)
        methods = [method for variant in variants for method in variant.settings.methods or []]
        _write_json(folder / f"{request.study}-methods.json", _method_hashes(methods))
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


def write_comparison_hashes(section: "CompareSection | None", path: Path) -> None:
    """Write all that the stage `compare` depends on. A file that is missing is left for that stage to report."""
    if section is None:
        _write_json(path, None)
        return
    named = [Path(name) for name in (section.table, section.costs) if name]
    files = [file for source in named for file in [source, *sorted(source.rglob("*"))] if file.is_file()]
    hashes = {file.as_posix(): _file_hash(file) for file in files}
    methods = _method_hashes(section.methods or [])
    _write_json(path, {"settings": section.model_dump(mode="json"), "files": hashes, "methods": methods})


def _method_hashes(methods: list[str]) -> dict[str, str]:
    """Hash each of the methods that is named as `module:Name`."""
    return dict(map(_name_and_hash, filter(is_address, dict.fromkeys(methods))))


def _name_and_hash(reference: str) -> tuple[str, str]:
    from misclass.runner.user_code import estimator_hash
    from misclass.runner.user_estimators import import_estimator

    name, estimator = import_estimator(reference)
    # What cannot be hashed may have changed, so it is trained every time.
    return name, estimator_hash(estimator) or uuid.uuid4().hex


def _write_json(path: Path, content: object) -> None:
    write_bytes(path, json.dumps(content, indent=1).encode())
