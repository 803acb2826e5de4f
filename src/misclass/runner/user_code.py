"""The code behind a user's estimator, and a hash that changes when the estimator or that code does."""

import io
import pickle
import site
import sys
from functools import cache, reduce
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

import joblib
from sklearn.base import clone

from misclass._utils.aliases import Classifier
from misclass._utils.files import sha256
from misclass._utils.hashes import digest
from misclass._utils.imports import follow_imports, module_file
from misclass.runner.source_code import source_hash

# By the name of a user's module: its spec, and its file's hash when we first saw that spec. A reload makes a new spec.
_FIRST_SEEN: dict[str, tuple[ModuleSpec, str]] = {}


class _UnknownCodeError(Exception):
    """No file says what some code does."""


def estimator_hash(estimator: Classifier) -> str | None:
    """Hash all that the results of a user's estimator depend on.

    That is its parameters, with the fitted state of those that are frozen; the source of the user's modules that
    define it, and of those that they import; and the versions of the installed libraries among them.

    Parameters
    ----------
    estimator : classifier
        Fitted or not.

    Returns
    -------
    str or None
        None if that cannot be known: for a class from a notebook or a script, a lambda, or a file that was edited
        after this process imported it.
    """
    try:
        unfitted = clone(estimator)
        return digest(joblib.hash(unfitted), _code_versions(_defining_modules(unfitted)))
    except Exception:  # pickling runs the user's code. Without a hash the work is repeated, which is safe
        return None


def user_modules(estimator: Classifier) -> list[str]:
    """List the modules behind an estimator that are not installed. It is empty if they cannot be known."""
    try:
        files = follow_imports(_defining_modules(estimator), _source_file)
    except Exception:  # what pickle cannot walk, cloudpickle may still send
        return []
    return [name for name, file in files.items() if file and name in sys.modules]


def _defining_modules(estimator: Classifier) -> set[str]:
    finder = _ModuleFinder(io.BytesIO())
    finder.dump(estimator)
    return finder.modules


class _ModuleFinder(pickle.Pickler):
    """Walks an object as pickle does, and notes where its classes and functions are defined. Nothing is kept."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def persistent_id(self, value: Any) -> str | None:
        if not isinstance(value, type | FunctionType):
            return None
        ancestors = value.__mro__ if isinstance(value, type) else [value]
        self.modules.update(ancestor.__module__ for ancestor in ancestors)
        if value.__module__ != "builtins" and not _is_found_by_its_name(value):
            self.modules.add("__main__")  # a lambda or a local class, which like a notebook's code has no file to hash
        return value.__qualname__


def _is_found_by_its_name(definition: type | FunctionType) -> bool:
    module = sys.modules.get(definition.__module__)
    path = definition.__qualname__.split(".")
    return reduce(lambda owner, name: getattr(owner, name, None), path, module) is definition


def _code_versions(modules: set[str]) -> dict[str, str]:
    """Follow the imports of some modules. Gives the hash of each of the user's, and the version of each library."""
    versions = {}
    for name, file in follow_imports(modules, _source_file).items():
        package = name.partition(".")[0]
        if package == "misclass":  # `code_hash` covers ours
            continue
        if file:
            versions[name] = source_hash(file.read_bytes()) if file.suffix == ".py" else sha256(file)
            _require_unedited(name, versions[name])
        elif package != "__main__" and _is_installed(package):
            versions[package] = _library_version(package)
        elif name in modules:
            raise _UnknownCodeError
    return versions


def _require_unedited(name: str, file_hash: str) -> None:
    """Refuse a file that was edited after its import: this process still runs the old code."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None:
        return
    first_spec, first_hash = _FIRST_SEEN.get(name, (None, None))
    if first_spec is not spec:
        _FIRST_SEEN[name] = (spec, file_hash)
    elif first_hash != file_hash:
        raise _UnknownCodeError


def _spec(top_level_name: str) -> ModuleSpec | None:
    try:
        return find_spec(top_level_name)
    except ValueError:  # a module that was made in memory
        return None


def _is_installed(top_level_name: str) -> bool:
    """Say whether a package is Python's own or lies among the installed ones. An editable one does not."""
    spec = _spec(top_level_name)
    if spec is None:
        return False
    locations = [Path(location) for location in spec.submodule_search_locations or [spec.origin or ""]]
    if top_level_name in sys.stdlib_module_names:
        return not any(location.parent == Path.cwd() for location in locations)
    library_folders = [*site.getsitepackages(), site.getusersitepackages()]
    return any(location.is_relative_to(folder) for location in locations for folder in library_folders)


def _source_file(name: str) -> Path | None:
    """Find the file of one of the user's own modules without importing it. Any other name gives None."""
    package, _, inner_name = name.partition(".")
    spec = None if package in ("__main__", "misclass") else _spec(package)
    if spec is None or _is_installed(package):
        return None
    if not inner_name:
        return Path(spec.origin) if spec.origin and spec.has_location else None

    files = (module_file(inner_name, Path(folder)) for folder in spec.submodule_search_locations or [])
    return next(filter(None, files), None)


def _library_version(top_level_name: str) -> str:
    if top_level_name in sys.stdlib_module_names:
        return "Python's own"
    distributions = sorted(set(_distributions().get(top_level_name, [])))
    return ", ".join(f"{distribution} {metadata.version(distribution)}" for distribution in distributions)


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
