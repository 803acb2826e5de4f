"""Where units run on this machine: in this process, or in worker processes."""

import os
import queue
import signal
import threading
import time
import warnings
from concurrent.futures import CancelledError
from typing import Protocol

import loky
from loky.process_executor import BrokenProcessPool

from misclass.errors import MisclassError
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Result
from misclass.runner.units import Data, Work
from misclass.runner.worker import run_work

_ATTEMPTS = 3
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class WorkerDiedError(MisclassError):
    """A unit ended its worker again and again."""

    def __init__(self) -> None:
        super().__init__(
            "The worker died each time it was given this work, perhaps for lack of memory. Try fewer --jobs; "
            "the same command keeps what is finished."
        )


class Pool(Protocol):
    """Runs up to `width` units at a time, each asked for from a thread of its own."""

    width: int

    def run(self, work: Work, data: Data) -> list[Result]:
        """Wait for a unit's results."""

    def close(self) -> None:
        """Stop at once, whatever is running."""


class InlinePool:
    """This process."""

    width = 1

    def run(self, work: Work, data: Data) -> list[Result]:
        """Wait for a unit's results."""
        return run_work(work, data, code_hash())

    def close(self) -> None:
        """There is nothing to stop."""


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class ProcessPool:
    """Worker processes, each in an executor of its own, so that one's death costs only its own unit."""

    def __init__(self, workers: int, threads: int) -> None:
        warnings.filterwarnings("ignore", "A worker stopped while")  # loky renews workers that have grown
        self.width, self._threads = workers, threads
        self._lock, self._closed = threading.Lock(), False
        self._executors: dict[int, loky.ProcessPoolExecutor] = {}
        self._free: queue.SimpleQueue[int] = queue.SimpleQueue()
        for slot in range(workers):
            self._free.put(slot)

    def run(self, work: Work, data: Data) -> list[Result]:
        """Wait for a unit's results, on a new worker if one dies."""
        slot = self._free.get()
        try:
            for _ in range(_ATTEMPTS):
                try:
                    return self._submit(slot, work, data).result()
                except BrokenProcessPool:
                    with self._lock:
                        self._executors.pop(slot, None)
            raise WorkerDiedError
        finally:
            self._free.put(slot)

    def _submit(self, slot: int, work: Work, data: Data) -> loky.Future:
        with self._lock:
            if self._closed:
                raise CancelledError
            if slot not in self._executors:
                env = dict.fromkeys(_THREAD_SETTINGS, str(self._threads))
                self._executors[slot] = loky.ProcessPoolExecutor(
                    1, initializer=_start_worker, initargs=(os.getpid(),), env=env
                )
            return self._executors[slot].submit(run_work, work, data, code_hash())

    def close(self) -> None:
        """Stop at once, whatever is running."""
        with self._lock:
            self._closed, executors = True, list(self._executors.values())
        for executor in executors:
            executor.shutdown(kill_workers=True)
