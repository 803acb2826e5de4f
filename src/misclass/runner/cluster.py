"""Units on a Dask cluster, whose workers share no disk with us."""

import pickle
import platform
import sys
import threading
import uuid
import warnings
from concurrent.futures import CancelledError
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from misclass._utils.spelling import option
from misclass.data.dataset import Dataset
from misclass.engines.networks.engine import require_device
from misclass.errors import MisclassError, listing
from misclass.runner.fingerprints import code_hash
from misclass.runner.pools import WorkerDiedError
from misclass.runner.results import Result
from misclass.runner.units import Work
from misclass.runner.user_code import user_modules
from misclass.runner.worker import run_work

if TYPE_CHECKING:
    from distributed import Client, Future

_CONNECT_SECONDS = 15  # for the scheduler, and again for its first worker
_CLOSE_SECONDS = 5
_UNITS_PER_THREAD = 2  # one runs and one waits, so that no worker waits for us


class ClusterPool:
    """The `Pool` of a Dask cluster.

    Each table is sent once. The scheduler keeps it, and hands it out again if its workers die.

    Parameters
    ----------
    address : str
        The address of the scheduler, which must have a worker.
    device : str, default="cpu"
        What every worker must have.
    """

    def __init__(self, address: str, device: str = "cpu") -> None:
        self._address = address
        self._client = _connect(address)
        try:
            _require_equipped(self._client, device)
        except MisclassError:
            self.close()
            raise
        self._lock = threading.Lock()
        self._sent_tables: dict[str, Future] = {}
        self.width = _UNITS_PER_THREAD * sum(self._client.nthreads().values())

    def run(self, work: Work, data: Dataset) -> list[Result]:
        """Wait for a unit's results."""
        from distributed import KilledWorker

        try:
            return self._submit(work, data).result()
        except KilledWorker as error:
            raise WorkerDiedError from error
        except Exception as error:
            disconnected = self._client.status != "running" or isinstance(error, CancelledError | OSError)
            if not disconnected:
                raise
            raise MisclassError(
                f"The cluster at {self._address} went away. The same command keeps what is finished."
            ) from error

    def close(self) -> None:
        """Give up our units; the cluster itself stays."""
        self._client.close(timeout=_CLOSE_SECONDS)

    def _submit(self, work: Work, data: Dataset) -> "Future":
        with self._lock, warnings.catch_warnings(action="ignore"):  # Dask warns of large messages
            if data.key not in self._sent_tables:
                # As a task, since Dask can repeat a task but loses scattered data with the worker that held it.
                table = self._client.submit(pickle.loads, pickle.dumps(data), key=_unique_key("table"))
                self._sent_tables[data.key] = table
            table = self._sent_tables[data.key]
            return self._client.submit(
                _run_on_one_thread, _pickle_with_user_code(work), table, code_hash(), key=_unique_key("unit")
            )


def _pickle_with_user_code(work: Work) -> bytes:
    """Pickle work together with the code of the user's own modules, which the cluster's workers may lack."""
    import cloudpickle

    estimators = [task.estimator for task in work.tasks if task.estimator is not None]
    names = {name for estimator in estimators for name in user_modules(estimator)}
    with ExitStack() as stack:
        for name in names - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return cloudpickle.dumps(work)


def _connect(address: str) -> "Client":
    """A client of a cluster that has at least one worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise MisclassError("A cluster needs Dask. Install misclass with its cluster extra.") from error

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise MisclassError(
            f"No Dask scheduler answers at {address}. Start one, or leave out {option('cluster')}."
        ) from error

    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError as error:
        client.close(timeout=_CLOSE_SECONDS)
        raise MisclassError(f"The cluster at {address} has no workers. Start one: dask worker {address}") from error
    return client


def _require_equipped(client: "Client", device: str) -> None:
    """Refuse a cluster whose scheduler or workers lack this package, or whose workers lack the device."""
    # Only a name is sent at first, since a function of ours could not even be unpickled there.
    specs = client.run(find_spec, "misclass") | {"the scheduler": client.run_on_scheduler(find_spec, "misclass")}
    if lacking := [place for place, spec in specs.items() if spec is None]:
        raise MisclassError(f"misclass is not installed on {listing(lacking)}. Install this same version there.")

    for worker, outcome in client.run(require_device, device, on_error="return").items():
        if isinstance(outcome, Exception):
            raise MisclassError(f"On the worker {worker}: {outcome}") from outcome


def _unique_key(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex}"


def _run_on_one_thread(pickled_work: bytes, data: Dataset, expected_code_hash: str) -> list[Result]:
    try:
        with threadpool_limits(1):
            return run_work(pickle.loads(pickled_work), data, expected_code_hash)
    except OSError as error:  # the client would take it for a fault of its own disk or its connection
        raise MisclassError(
            f"A worker on {platform.node()} failed: {error}. Put that right there; the same command keeps what is "
            "finished."
        ) from error
