"""Where units run on this machine: in this process, or in worker processes."""

import os
import queue
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Protocol

import loky
from loky.process_executor import BrokenProcessPool

from misclass._utils.processes import defer_interrupts, start_worker
from misclass._utils.spelling import option
from misclass.data.dataset import Dataset
from misclass.errors import MisclassError
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Result
from misclass.runner.units import Work
from misclass.runner.worker import run_work

_ATTEMPTS = 3  # workers that may die on one unit
_MOST_GROWTH = 1e9  # bytes; loky renews a worker that grows by more, which takes seconds
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class WorkerDiedError(MisclassError):
    """A unit ended its worker again and again."""

    def __init__(self) -> None:
        super().__init__(
            "The worker died each time it was given this work, perhaps for lack of memory. "
            f"Ask for fewer workers with {option('jobs')}. The same command keeps what is finished."
        )


class Pool(Protocol):
    """Runs up to `width` units at a time, each asked for from a thread of its own."""

    width: int

    def run(self, work: Work, data: Dataset) -> list[Result]:
        """Wait for a unit's results."""

    def close(self) -> None:
        """Stop at once, whatever is running."""


class InlinePool:
    """The `Pool` of this process alone."""

    width = 1

    def run(self, work: Work, data: Dataset) -> list[Result]:
        """Compute a unit's results."""
        return run_work(work, data, code_hash())

    def close(self) -> None:
        """Do nothing, since nothing runs in the background."""


class ProcessPool:
    """The `Pool` of worker processes.

    A worker's death breaks its whole executor. So each worker has an executor, or slot, to itself, and its death
    costs only the unit that it was running.

    Parameters
    ----------
    workers : int
        The number of processes. Each starts when it is first needed, or by `start`.
    threads : int
        The number of threads that each may use.
    """

    def __init__(self, workers: int, threads: int) -> None:
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while")  # loky renews those that grow
        self.width = workers
        self._environment = dict.fromkeys(_THREAD_VARIABLES, str(threads))
        self._environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = os.environ.get("LOKY_MAX_MEMORY_LEAK_SIZE", str(_MOST_GROWTH))

        self._lock = threading.Lock()  # guards the next two
        self._closed = False
        self._executor_of_slot: dict[int, loky.ProcessPoolExecutor] = {}

        self._free_slots: queue.SimpleQueue[int] = queue.SimpleQueue()
        for slot in range(workers):
            self._free_slots.put(slot)

    def start(self) -> None:
        """Have the workers load their libraries now, without waiting for them."""
        for slot in range(self.width):
            self._submit(slot, code_hash)

    def run(self, work: Work, data: Dataset) -> list[Result]:
        """Wait for a unit's results, on a new worker if one dies."""
        slot = self._free_slots.get()
        try:
            for _ in range(_ATTEMPTS):
                try:
                    return self._submit(slot, run_work, work, data, code_hash()).result()
                except BrokenProcessPool:
                    with self._lock:
                        self._executor_of_slot.pop(slot, None)
            raise WorkerDiedError
        finally:
            self._free_slots.put(slot)

    def close(self) -> None:
        """Stop at once, whatever is running."""
        with self._lock:
            self._closed = True
            executors = list(self._executor_of_slot.values())
        for executor in executors:
            executor.shutdown(kill_workers=True)

    def _submit(self, slot: int, function: Callable[..., object], *arguments: object) -> loky.Future:
        with self._lock:
            if self._closed:
                raise CancelledError
            if slot not in self._executor_of_slot:
                self._executor_of_slot[slot] = loky.ProcessPoolExecutor(
                    max_workers=1, initializer=start_worker, initargs=(os.getpid(),), env=self._environment
                )
            with defer_interrupts():
                return self._executor_of_slot[slot].submit(function, *arguments)
