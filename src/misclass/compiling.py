"""Compiling kernels with numba, with a cache on disk that never serves old code.

A compiled kernel holds copies of the functions that it calls and of the constants that it reads, but numba checks
only the kernel's own file. So the name of a kernel's cache files also holds a digest of all that its module imports
from this package, directly or not.
"""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, overload

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_DIGEST_LENGTH = 12


@overload
def kernel(function: Function, /) -> Function: ...


@overload
def kernel(*, allocates: bool = True, **options: object) -> Callable[[Function], Function]: ...


def kernel(
    function: Callable[..., Any] | None = None, /, *, allocates: bool = True, **options: object
) -> Callable[..., Any]:
    """Compile a function on its first call, keep the result on disk, and run it without the interpreter lock.

    Write `@kernel`, or with options `@kernel(boundscheck=True)`.

    Parameters
    ----------
    function : callable
        A function that `numba.njit` can compile, defined in a module of a package.
    allocates : bool, default=True
        False for a function that neither makes nor returns an array, nor calls one that does. It is spared counting
        the references to its arrays, which in a short loop can take longer than the work.
    **options
        Passed to `numba.njit`.

    Returns
    -------
    callable
        The compiled function or, if only options are given, a decorator.
    """
    if function is None:
        return partial(kernel, allocates=allocates, **options)
    options["_nrt"] = allocates

    # numba names the cache files after `__qualname__`. Under a new name it never opens the old files, which it
    # would unpickle before checking them, and fail if they mention a class that has since been renamed.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no folder can be written, neither the package's nor the user's: each process compiles
        return njit(nogil=True, **options)(function)


@cache
def _source_digest(module: str) -> str:
    """A digest of a module's source and of all that it imports from its top-level package, directly or not."""
    top_package = module.partition(".")[0]
    top_folder = Path(sys.modules[top_package].__path__[0])

    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        first_name, *inner_names = name.split(".")
        if first_name != top_package or name in sources:
            continue

        path = top_folder.joinpath(*inner_names)
        if path.is_dir():
            file = path / "__init__.py"
            package = name
        else:
            file = path.with_suffix(".py")
            package = name.rpartition(".")[0]

        if file.is_file():
            sources[name] = file.read_bytes()
            waiting.extend(_imported_names(sources[name], package))

    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:_DIGEST_LENGTH]


@cache
def _imported_names(source: bytes, package: str) -> tuple[str, ...]:
    """The full names of all that a module of `package` imports. Not all of them are modules."""
    names: list[str] = []
    for node in _statements(ast.parse(source)):
        if isinstance(node, ast.Import):
            names.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names.append(origin)
            names.extend(f"{origin}.{alias.name}" for alias in node.names)
    return tuple(names)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a tree without its expressions, which are most of it and hold no import."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)
