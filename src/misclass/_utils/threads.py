"""Using this process's share of the cores."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Set in the threads of `map_in_threads`, so that the work inside them does not ask for all the cores again.
_cores_of_this_thread: ContextVar[int | None] = ContextVar("cores", default=None)


def cores() -> int:
    """Count the cores that the caller may use.

    Inside `map_in_threads`, that is the thread's share. Elsewhere it is ``OMP_NUM_THREADS``, which the worker
    processes are given, or else all the usable cores.
    """
    from loky import cpu_count

    thread_share = _cores_of_this_thread.get()
    if thread_share:
        return thread_share

    process_share = os.environ.get("OMP_NUM_THREADS", "")
    if process_share.isdigit() and int(process_share) > 0:
        return int(process_share)
    return cpu_count()


def openmp_cores() -> int:
    """Count the cores for LightGBM. On macOS it and PyTorch each bring an OpenMP, and a second thread crashes them."""
    return 1 if sys.platform == "darwin" and "torch" in sys.modules else cores()


def map_in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Call a function on each item, in threads that share the caller's cores.

    Parameters
    ----------
    function : callable
        It gains only if it releases the interpreter lock, as NumPy, LightGBM and our kernels do.
    items : sequence
        The argument of each call.

    Returns
    -------
    list
        The results, in the order of `items`.
    """
    thread_count = min(len(items), cores())
    if thread_count <= 1:
        return [function(item) for item in items]

    context = copy_context()
    context.run(_cores_of_this_thread.set, cores() // thread_count)
    with ThreadPoolExecutor(thread_count) as pool:
        return list(pool.map(lambda item: context.copy().run(function, item), items))
