"""Following imports through source files, without running them. An import inside a function counts too."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.machinery import all_suffixes
from importlib.util import resolve_name
from pathlib import Path


def follow_imports(modules: Iterable[str], find_file: Callable[[str], Path | None]) -> dict[str, Path | None]:
    """Find all that some modules import, directly or not.

    Parameters
    ----------
    modules : iterable of str
        The dotted names to start from.
    find_file : callable
        Gives the file of a dotted name, or None if that name is not to be followed.

    Returns
    -------
    dict
        From each name that was met to what `find_file` gave. Not every name is a module: ``from a import b`` yields
        ``a.b`` whatever `b` is.
    """
    files: dict[str, Path | None] = {}
    pending = list(modules)
    while pending:
        name = pending.pop()
        if name in files:
            continue
        files[name] = file = find_file(name)
        if file is None:
            continue

        parent = name.rpartition(".")[0]
        if parent:
            pending.append(parent)  # importing a module runs its package's `__init__.py`
        if file.suffix == ".py":
            pending += _imported_names(file.read_bytes(), package=name if file.stem == "__init__" else parent)
    return files


def package_files(module: str, source_folder: Path) -> dict[str, Path]:
    """Find the files of a module and of all that it imports from its own top-level package.

    Parameters
    ----------
    module : str
        The dotted name to start from.
    source_folder : Path
        The folder that holds the top-level package.
    """
    package = module.partition(".")[0]

    def find_file(name: str) -> Path | None:
        # Our modules are in lower case. A file system that ignores case would take the class `Rows` for `rows.py`.
        is_ours = name.partition(".")[0] == package and name.islower()
        return module_file(name, source_folder) if is_ours else None

    return {name: file for name, file in follow_imports([module], find_file).items() if file}


def module_file(name: str, folder: Path) -> Path | None:
    """Find the file that a dotted name stands for under a folder."""
    stem = folder.joinpath(*name.split("."))
    candidates = [stem / "__init__.py", *map(stem.with_suffix, all_suffixes())]
    return next(filter(Path.is_file, candidates), None)


def is_type_checking_block(node: object) -> bool:
    """Say whether a statement is ``if TYPE_CHECKING:``, which never runs."""
    return isinstance(node, ast.If) and getattr(node.test, "id", None) == "TYPE_CHECKING" and not node.orelse


@cache
def _imported_names(source: bytes, package: str) -> tuple[str, ...]:
    names: list[str] = []
    for node in _statements(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return tuple(names)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Walk the statements that can run. Expressions are skipped: they are most of a tree, and hold no import."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr) and not is_type_checking_block(child):
            yield from _statements(child)
