"""Compiling kernels with numba, with a cache on disk that never serves old code.

A compiled kernel holds copies of the functions that it calls and of the constants that it reads, but numba checks
only the kernel's own file. So the name of a kernel's cache files also holds a digest of all that its module imports
from this package, directly or not.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, overload

from numba import njit

from misclass._utils.imports import package_files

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
        False for a function that neither makes nor returns an array, nor calls one that does. It is compiled
        without reference counting, which in a short loop can take longer than the work.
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

    # numba names the cache files after `__qualname__`, so with a new digest it never opens the old files.
    # That matters: it unpickles a file before checking it, and fails if a class in it has been renamed.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no cache folder can be written, so each process compiles for itself
        return njit(nogil=True, **options)(function)


@cache
def _source_digest(module: str) -> str:
    """A digest of a module's source and of all that it imports from its top-level package, directly or not."""
    package = sys.modules[module.partition(".")[0]]
    files = package_files(module, Path(package.__path__[0]).parent)
    sources = sorted((name, file.read_bytes()) for name, file in files.items())
    return hashlib.sha256(repr(sources).encode()).hexdigest()[:_DIGEST_LENGTH]
