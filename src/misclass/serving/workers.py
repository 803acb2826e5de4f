"""Where the model works on the chunks of `predict`: in worker processes, or on a Dask cluster.

Only the process of the command reads the table. Workers are sent the model and the rows, and never a path, so they
need no shared disk and no password, and cannot read another table of the same name.
"""

import pickle
import sys
import tempfile
import uuid
import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cloudpickle
from loky.process_executor import BrokenProcessPool
from threadpoolctl import threadpool_limits

from misclass._utils.hashes import digest
from misclass._utils.spelling import Interface, current_interface, option, spelling_in_this_thread
from misclass._utils.threads import cores
from misclass.errors import MisclassError
from misclass.persistence.skops_archives import as_type_names, library_versions
from misclass.runner.cluster import ClusterPool
from misclass.runner.fingerprints import code_hash
from misclass.runner.pools import ProcessPool
from misclass.runner.source_code import source_hash
from misclass.runner.user_code import user_modules
from misclass.serving import decider
from misclass.serving.decider import Assessor

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNKS_PER_PROCESS = 2  # one is worked on and one waits, so that no worker waits for us
_OTHER_VERSION = (
    "A worker has another version of misclass, or of a library that it computes with. Install the same versions "
    "everywhere, such as those of requirements.txt."
)


class _Call(NamedTuple):
    """A method of `Assessor` with its arguments, and whom its errors are worded for."""

    method: Callable[..., Any]
    arguments: tuple
    interface: Interface

    def run(self, assessor: Assessor) -> Any:
        try:
            with spelling_in_this_thread(self.interface):
                return self.method(assessor, *self.arguments)
        except MisclassError as error:  # some of its subclasses cannot be unpickled
            raise MisclassError(str(error)) from None


class Workers(ABC):
    """Copies of one `Assessor` in other processes."""

    _most_calls: int  # that are under way at once

    def map(self, method: Callable[..., Result], calls: Iterable[tuple[Item, tuple]]) -> Iterator[tuple[Item, Result]]:
        """Call a method of the assessor many times, and give the results in the order of the calls.

        Only a few calls are under way at once, which bounds the memory.

        Parameters
        ----------
        method : callable
            Of `Assessor`.
        calls : iterable of tuple
            For each call an item, which stays here and is given back with the result, and the arguments.
        """
        pending: deque[tuple[Item, Any]] = deque()

        def take_oldest() -> tuple[Item, Result]:
            item, future = pending.popleft()
            with self._explain_failures():
                return item, future.result()

        for item, arguments in calls:
            with self._explain_failures():
                pending.append((item, self._start(_Call(method, arguments, current_interface()))))
            if len(pending) >= self._most_calls:
                yield take_oldest()
        while pending:
            yield take_oldest()

    @abstractmethod
    def _start(self, call: _Call) -> Any:
        """Give a future of the call's result."""

    @abstractmethod
    def _explain_failures(self) -> AbstractContextManager[None]:
        """Turn the loss of a worker into an error that says what to do."""


@contextmanager
def start_workers(assessor: Assessor, jobs: int, cluster: str | None, trust: Sequence[str]) -> Iterator[Workers]:
    """Use the cluster if one is named, and else so many processes. `trust` names the model's foreign types."""
    pickled = _pickle_with_user_code(assessor)
    if cluster:
        with closing(_ClusterWorkers(cluster)) as on_cluster:
            on_cluster.send(pickled, library_versions(as_type_names(trust)))
            yield on_cluster
        return
    with tempfile.TemporaryDirectory() as folder:  # which only its owner can open
        file = Path(folder, "assessor")
        file.write_bytes(pickled)
        with closing(_ProcessWorkers(jobs, file)) as processes:
            yield processes


class _ProcessWorkers(ProcessPool, Workers):
    """Processes that take turns. Each reads the assessor from a file, also when loky has renewed it."""

    def __init__(self, jobs: int, file: Path) -> None:
        super().__init__(jobs, threads=max(1, cores() // jobs))
        self._file = file
        self._slots = cycle(range(jobs))
        self._most_calls = _CHUNKS_PER_PROCESS * jobs

    def _start(self, call: _Call) -> Any:
        return self._submit(next(self._slots), _run_in_process, call, self._file)

    @contextmanager
    def _explain_failures(self) -> Iterator[None]:
        try:
            yield
        except BrokenProcessPool as error:
            raise MisclassError(
                f"A worker died, perhaps for lack of memory. Ask for fewer workers with {option('jobs')}."
            ) from error


def _run_in_process(call: _Call, file: Path) -> Any:
    return call.run(_read_assessor(file))


@cache
def _read_assessor(file: Path) -> Assessor:
    return pickle.loads(file.read_bytes())


class _ClusterWorkers(ClusterPool, Workers):
    """The workers of a Dask cluster. If one dies, the scheduler gives its chunks to the others."""

    def send(self, pickled: bytes, versions: dict[str, str]) -> None:
        """Hand over the assessor, with the versions of the libraries that a user's estimator in it needs."""
        self._most_calls = self.width
        self._versions = versions
        with self._explain_failures():
            if set(self._client.run(code_hash).values()) != {code_hash()}:  # an older one could not even run a call
                raise MisclassError(_OTHER_VERSION)
            # As a task, since Dask can repeat a task but loses scattered data with the worker that held it.
            self._assessor = self._submit_task(pickle.loads, pickled)

    def _start(self, call: _Call) -> Any:
        # As bytes, so that the scheduler passes the rows on without looking into them.
        return self._submit_task(_run_on_cluster, pickle.dumps(call), self._assessor, _code_hash(), self._versions)

    def _submit_task(self, function: Callable[..., object], *arguments: object) -> Any:
        with warnings.catch_warnings(action="ignore"):  # Dask warns of large messages
            return self._client.submit(function, *arguments, key=f"predict-{uuid.uuid4().hex}")

    @contextmanager
    def _explain_failures(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            raise MisclassError(
                "Workers of the cluster died again and again on the same rows, perhaps for lack of memory. Give them "
                "more, or fewer threads."
            ) from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise MisclassError(f"The cluster at {self._address} went away. Run the same command again.") from error


def _run_on_cluster(call: bytes, assessor: Assessor, code: str, versions: dict[str, str]) -> Any:
    """Check the versions with each call, since a worker may join the cluster at any time."""
    if code != _code_hash() or versions | library_versions(versions) != versions:
        raise MisclassError(_OTHER_VERSION)
    with threadpool_limits(1):
        return pickle.loads(call).run(assessor)


@cache
def _code_hash() -> str:
    """Hash all that an `Assessor` runs: its own module, and else only code that training runs too."""
    return digest(code_hash(), source_hash(Path(decider.__file__).read_bytes()))


def _pickle_with_user_code(assessor: Assessor) -> bytes:
    """Include the code of the user's own modules, which a worker may lack or have in another version."""
    with ExitStack() as stack:
        for name in set(user_modules(assessor.model)) - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return cloudpickle.dumps(assessor)
