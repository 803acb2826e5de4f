"""The package's own source, read as what it does: without comments, docstrings or layout.

Nothing is imported to find this out, so a module that is only imported inside a function counts too.
"""

import ast
import hashlib
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

# Fields of the syntax tree that say how code was spelled, or that follow from a node's position.
_IGNORED_FIELDS = frozenset({"kind", "type_comment", "ctx"})


def module_hashes(root_module: str, source_folder: Path) -> dict[str, str]:
    """Hash a module and every module of the same top-level package that it imports, directly or not.

    Parameters
    ----------
    root_module : str
        The dotted name to start from.
    source_folder : Path
        The folder that holds the top-level package.

    Returns
    -------
    dict of str to str
        The hash of each module, by its dotted name.
    """
    top_level_package = _top_level(root_module)
    hashes: dict[str, str] = {}
    visited = set()
    pending = [root_module]
    while pending:
        name = pending.pop()
        if name in visited or _top_level(name) != top_level_package:
            continue
        visited.add(name)

        path = _source_file(name, source_folder)
        if path is None:  # a function, class or constant imported from a module
            continue
        parent = name.rpartition(".")[0]
        outline = Outline(path.read_bytes(), package=name if path.stem == "__init__" else parent)
        hashes[name] = outline.hash()

        pending.extend(outline.imported_names)
        if parent:
            pending.append(parent)  # importing a module runs its package's `__init__.py`
    return hashes


def _top_level(module: str) -> str:
    return module.partition(".")[0]


def _source_file(module: str, source_folder: Path) -> Path | None:
    if not module.islower():  # a file system that ignores case would take the class `Rows` for `rows.py`
        return None
    stem = source_folder.joinpath(*module.split("."))
    for path in (stem / "__init__.py", stem.with_suffix(".py")):
        if path.is_file():
            return path
    return None


class Outline:
    """A module's syntax tree as a flat list of words, and the names that it imports.

    `ast.dump` and `ast.unparse` would do, but their text differs between versions of Python. Here a field that
    a newer version adds is left out for as long as it is empty.

    Parameters
    ----------
    source : bytes
        The module's file.
    package : str
        What its relative imports start from.
    """

    def __init__(self, source: bytes, package: str) -> None:
        self._package = package
        self._words: list[str] = []
        self.imported_names: list[str] = []
        self._add(ast.parse(source))

    def hash(self) -> str:
        """Give a hash of what the module does."""
        return hashlib.sha256("\n".join(self._words).encode()).hexdigest()

    def _add(self, node: object) -> None:
        if not isinstance(node, ast.AST):  # a name, or a constant's value
            self._words.append(ascii(node))
            return
        if isinstance(node, ast.Import | ast.ImportFrom):
            self.imported_names.extend(self._names_imported_by(node))

        self._words.append(type(node).__name__)
        for field in node._fields:
            value = getattr(node, field, None)
            if value is None or field in _IGNORED_FIELDS:
                continue
            children = [child for child in value if _has_effect(child)] if isinstance(value, list) else [value]
            if children:
                self._words.append(f"{field}:")
                for child in children:
                    self._add(child)
        self._words.append("end")

    def _names_imported_by(self, statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
            return
        module = resolve_name("." * statement.level + (statement.module or ""), self._package)
        yield module
        yield from (f"{module}.{alias.name}" for alias in statement.names)


def _has_effect(node: object) -> bool:
    """False for a docstring, `...`, `pass`, and a block that only a type checker reads."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    if isinstance(node, ast.If) and isinstance(node.test, ast.Name) and not node.orelse:
        return node.test.id != "TYPE_CHECKING"
    return not isinstance(node, ast.Pass)
