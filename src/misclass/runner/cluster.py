"""Units on a Dask cluster, whose workers share no disk with us."""

import pickle
import threading
import uuid
import warnings
from concurrent.futures import CancelledError
from typing import Any

from threadpoolctl import threadpool_limits

from misclass.errors import MisclassError
from misclass.runner.fingerprints import code_hash
from misclass.runner.pools import WorkerDiedError
from misclass.runner.results import Result
from misclass.runner.units import Data, Work
from misclass.runner.worker import run_work

_PATIENCE = 15  # seconds, for the scheduler and again for its first worker


def _run(work: Work, data: Data, code: str) -> list[Result]:
    with threadpool_limits(1):
        return run_work(work, data, code)


class ClusterPool:
    """Each table is sent once. The scheduler keeps it, and hands it out again if its workers die."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise MisclassError("A cluster needs Dask. Install misclass with its cluster extra.") from error
        self._address, self._lock, self._tables = address, threading.Lock(), dict[str, Any]()
        try:
            self._client = Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise MisclassError(
                f"No Dask scheduler answers at {address}. Start one, or leave out the cluster."
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            self.close()
            raise MisclassError(f"The cluster at {address} has no workers. Start one: dask worker {address}") from error
        self.width = 2 * sum(self._client.nthreads().values())  # so that no worker waits for us

    def run(self, work: Work, data: Data) -> list[Result]:
        """Wait for a unit's results."""
        from distributed import KilledWorker

        try:
            with self._lock, warnings.catch_warnings(action="ignore"):  # Dask warns of large messages
                if data.key not in self._tables:
                    key = f"table-{uuid.uuid4().hex}"
                    self._tables[data.key] = self._client.submit(pickle.loads, pickle.dumps(data), key=key)
                key = f"unit-{uuid.uuid4().hex}"
                future = self._client.submit(_run, work, self._tables[data.key], code_hash(), key=key)
            return future.result()
        except KilledWorker as error:
            raise WorkerDiedError from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise MisclassError(
                f"The cluster at {self._address} went away. The same command keeps what is finished."
            ) from error

    def close(self) -> None:
        """Give up our units; the cluster itself stays."""
        self._client.close(timeout=5)
