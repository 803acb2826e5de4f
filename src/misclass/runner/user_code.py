"""The code behind a user's estimator, and a hash that changes when the estimator or that code does."""

import hashlib
import io
import pickle
import site
import sys
from functools import cache, reduce
from importlib import metadata
from importlib.machinery import ModuleSpec, all_suffixes
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

import joblib
from sklearn.base import clone

from misclass.aliases import Classifier
from misclass.runner.fingerprints import digest
from misclass.runner.source_code import Outline

# Each imported module of the user's, with the hash that its file had when we first met it. A reload makes a new spec.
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
    except Exception:  # pickling runs the user's code, and running the work again is always right
        return None


def user_modules(estimator: Classifier) -> list[str]:
    """List the modules behind an estimator that are not installed. It is empty if they cannot be known."""
    try:
        versions = _code_versions(_defining_modules(estimator), must_be_known=False)
    except Exception:  # what pickle cannot walk, cloudpickle may still send
        return []
    return [name for name in versions if name in sys.modules and _source_file(name)]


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
            self.modules.add("__main__")  # as unknown as a notebook's code
        return value.__qualname__


def _is_found_by_its_name(definition: type | FunctionType) -> bool:
    module = sys.modules.get(definition.__module__)
    path = definition.__qualname__.split(".")
    return reduce(lambda owner, name: getattr(owner, name, None), path, module) is definition


def _code_versions(modules: set[str], must_be_known: bool = True) -> dict[str, str]:
    """Follow the imports of the user's modules. Gives the hash of each, and the version of each library."""
    if must_be_known and "__main__" in modules:
        raise _UnknownCodeError
    versions = {}
    visited = {"__main__"}
    pending = list(modules)
    while pending:
        name = pending.pop()
        top_level_name, _, _ = name.partition(".")
        if name in visited or top_level_name == "misclass":  # `code_hash` has ours
            continue
        visited.add(name)

        if _is_installed(top_level_name):
            versions[top_level_name] = _library_version(top_level_name)
        elif path := _source_file(name):
            versions[name], imported_names = _read_module(name, path)
            pending.extend(imported_names)
            if must_be_known:
                _require_unedited(name, versions[name])
        elif must_be_known and name in modules:
            raise _UnknownCodeError
    return versions


def _read_module(name: str, path: Path) -> tuple[str, list[str]]:
    """Give a module's hash, and the names that importing it imports."""
    parent, _, _ = name.rpartition(".")
    packages = [parent] if parent else []
    if path.suffix != ".py":  # compiled
        return hashlib.sha256(path.read_bytes()).hexdigest(), packages
    file_hash, imported_names = _outlined(path.read_bytes(), package=name if path.stem == "__init__" else parent)
    return file_hash, [*imported_names, *packages]


@cache  # every estimator of a comparison asks for the same modules
def _outlined(source: bytes, package: str) -> tuple[str, list[str]]:
    outline = Outline(source, package)
    return outline.hash(), outline.imported_names


def _require_unedited(name: str, file_hash: str) -> None:
    """Keep the results of old code, which this process still runs, from being stored as those of the new."""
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
    """Find the file of a user's module without importing it. A name that is imported from a module has none."""
    top_level_name, *inner_names = name.split(".")
    spec = _spec(top_level_name)
    if spec is None or _is_installed(top_level_name):
        return None
    if not inner_names:
        return Path(spec.origin) if spec.origin and spec.has_location else None

    for folder in spec.submodule_search_locations or []:
        stem = Path(folder, *inner_names)
        for path in [stem / "__init__.py", *(stem.with_suffix(suffix) for suffix in all_suffixes())]:
            if path.is_file():
                return path
    return None


def _library_version(top_level_name: str) -> str:
    if top_level_name in sys.stdlib_module_names:
        return "Python's own"
    distributions = sorted(set(_distributions().get(top_level_name, [])))
    return ", ".join(f"{distribution} {metadata.version(distribution)}" for distribution in distributions)


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
