"""Using this process's share of the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def cores() -> int:
    """OMP_NUM_THREADS, which the worker processes are given, or else all the usable cores."""
    from loky import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdigit() and int(limit) else cpu_count()


def threaded(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """Map a function that releases the interpreter lock."""
    workers = min(len(items), cores())
    if workers <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, items))
