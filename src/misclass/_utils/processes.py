"""How our own processes start. This imports nothing heavy, so that it can come before the imports."""

import atexit
import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_PARENT_CHECK_SECONDS = 0.5


def collect_garbage_less() -> None:
    """Run the garbage collector less often. The libraries create many lasting objects, which slow start and exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def defer_interrupts() -> Iterator[None]:
    """Block Ctrl-C in this thread, and so in the processes that it starts.

    A worker that got Ctrl-C before `start_worker` has run would print a traceback.
    """
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it unblocks the signal, so do it before loky does
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def start_worker(parent_pid: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    collect_garbage_less()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_orphaned, args=(parent_pid,), daemon=True).start()


def _exit_when_orphaned(parent_pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_pid)
        # `getppid` would not do: on Windows it never changes. A killed process is a zombie until it is waited for.
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)
