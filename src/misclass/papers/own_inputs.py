"""Hashes of the user's own files and classes, for the pipeline.

`params.yaml` names them in lists, where DVC cannot follow. So a stage that always runs writes their hashes to files,
and the stages that use them depend on those. Without any, it imports neither pandas nor scikit-learn.
"""

import json
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from misclass._utils.files import sha256, write_bytes
from misclass._utils.hashes import digest
from misclass._utils.passwords import without_passwords
from misclass._utils.paths import FilePath, locate_file
from misclass.errors import MisclassError
from misclass.papers.options import StudyRequest
from misclass.papers.own_names import is_own_entry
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


def _file_hash(path: FilePath) -> str:
    from misclass.io.formats.detection import explain_read_errors

    with explain_read_errors(path):
        return sha256(path)


def write_comparison_hashes(section: "CompareSection | None", path: Path) -> None:
    """Write all that the stage `compare` depends on. What cannot be read is left for that stage to report."""
    if section is None:
        _write_json(path, None)
        return
    sources = {"table": (section.table, section.query), "costs": (section.costs, None)}
    hashes = {role: _source_hash(name, query) for role, (name, query) in sources.items() if name}
    if section.decisions:  # a log grows all the time, and so do its outcomes
        hashes["decisions"] = uuid.uuid4().hex

    # DVC keeps this file, and may push it to a remote.
    settings = {
        name: without_passwords(value) if isinstance(value, str) else value
        for name, value in section.model_dump(mode="json").items()
    }
    _write_json(path, {"settings": settings, "files": hashes, "methods": _method_hashes(section.methods or [])})


def _source_hash(name: str, query: str | None) -> str:
    """Hash a file, a folder or the rows of a query. What cannot be read may have changed, so it gets a new hash."""
    try:
        return _rows_hash(name, query) if query else _file_hash(locate_file(name))
    except MisclassError:
        return uuid.uuid4().hex


def _rows_hash(address: str, query: str) -> str:
    from pandas.util import hash_pandas_object

    from misclass.io.formats.detection import open_table
    from misclass.io.locations import locate_table

    with open_table(locate_table(address, query)) as source:
        chunks = (
            digest(list(chunk), list(map(str, chunk.dtypes)), hash_pandas_object(chunk).to_numpy())
            for chunk in source.chunks
        )
        return digest(*chunks)


def _method_hashes(methods: list[str]) -> dict[str, str]:
    """Hash each of the methods that is named as `module:Name`."""
    return dict(map(_name_and_hash, filter(is_own_entry, dict.fromkeys(methods))))


def _name_and_hash(reference: str) -> tuple[str, str]:
    from misclass.runner.user_code import estimator_hash
    from misclass.runner.user_estimators import import_estimator

    name, estimator = import_estimator(reference)
    # What cannot be hashed may have changed, so it is trained every time.
    return name, estimator_hash(estimator) or uuid.uuid4().hex


def _write_json(path: Path, content: object) -> None:
    write_bytes(path, json.dumps(content, indent=1).encode())
