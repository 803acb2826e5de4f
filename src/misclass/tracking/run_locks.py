"""Telling a run whose command is still at work from one whose command was killed.

A command holds a file lock for as long as its run lasts. The system frees that lock however the process ends.
"""

import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

import filelock

from misclass.tracking.store import TrackingStore

if TYPE_CHECKING:
    from mlflow.entities import RunInfo


class RunLock:
    """A process's hold on a run. Use it inside a session of the store.

    Parameters
    ----------
    store : TrackingStore
        Holds the run.
    run_id : str
        The run.
    """

    def __init__(self, store: TrackingStore, run_id: str) -> None:
        self._folder = store.lock_file.with_suffix(".running") / run_id
        self._lock = filelock.FileLock(self._folder / "lock", blocking=False)

    def take(self) -> None:
        """Hold a new run."""
        self._folder.mkdir(parents=True)
        self._lock.acquire()

    def take_if_abandoned(self) -> bool:
        """Hold the run if it was locked on this machine, and nobody holds it any more. Says whether that was so."""
        try:
            return self._folder.is_dir() and bool(self._lock.acquire())
        except (filelock.Timeout, PermissionError):  # it is still at work, or another user's
            return False

    def abandon(self) -> None:
        """Let go of the run, so that the next command ends it."""
        self._lock.release()

    def remove(self) -> None:
        """Leave no trace, now that the run has ended."""
        self._lock.release()
        shutil.rmtree(self._folder, ignore_errors=True)


def abandoned_runs(store: TrackingStore, experiment: str) -> "Iterator[RunInfo]":
    """Yield the runs of an experiment that a command on this machine left running. The caller ends each."""
    for run in store.client.search_runs([experiment], "attributes.status = 'RUNNING'"):
        lock = RunLock(store, run.info.run_id)
        if lock.take_if_abandoned():
            yield run.info
            lock.remove()
