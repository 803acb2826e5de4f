"""Using this process's share of the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_share: ContextVar[int] = ContextVar("cores", default=0)


def cores() -> int:
    """This thread's share of OMP_NUM_THREADS, which the worker processes are given, or of all usable cores."""
    from loky import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return _share.get() or (limit.isdigit() and int(limit)) or cpu_count()


def threaded(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """Map a function that releases the interpreter lock."""
    workers = min(len(items), cores())
    if workers <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(workers, initializer=_share.set, initargs=(cores() // workers,)) as pool:
        return list(pool.map(function, items))
