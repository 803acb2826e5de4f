"""Running the part of a plan whose results are missing. Only this process writes."""

import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import Event, Thread

from misclass._utils.options import RunOptions
from misclass._utils.threads import cores
from misclass.runner.cluster import ClusterPool
from misclass.runner.pools import InlinePool, Pool, ProcessPool, WorkerDiedError
from misclass.runner.progress import Load, order_units, progress_bar
from misclass.runner.results import Result, Store
from misclass.runner.units import Task, Unit

# `spread(compute, names, width)` calls `compute` on each name, up to `width` at a time, and yields each name when it
# is done. `run_in_threads` is the plain one; the flows have one that makes each unit a Prefect task.
Spread = Callable[[Callable[[str], None], list[str], int], Iterator[str]]

_POLL_SECONDS = 0.1


def run(
    units: list[Unit],
    store: Store,
    execution: RunOptions,
    spread: Spread | None = None,
    after_unit: Callable[[Unit], None] | None = None,
    time_is_up: Callable[[], bool] | None = None,
    started_pool: Pool | None = None,
) -> None:
    """Compute the results that the store lacks, and put them in it.

    Parameters
    ----------
    units : list of Unit
        The plan. The units' names must differ.
    store : Store
        Where the results go, each as soon as its unit is done.
    execution : RunOptions
        Says whether they are computed in this process, in worker processes or on a cluster.
    spread : Spread, optional
        How to wait for several units at once; by default `run_in_threads`.
    after_unit : callable, optional
        Called in this thread with each unit that had work left, once its results are stored.
    time_is_up : callable, optional
        Is polled. Once it returns True, all unfinished units are given up. With it, the units start in their given
        order.
    started_pool : Pool, optional
        What `start_workers_early` gave.
    """
    missing_tasks = {unit.name: _missing_tasks(unit, store) for unit in units}
    unfinished = {unit.name: unit for unit in units if missing_tasks[unit.name]}
    loads = {name: _load(unit, missing_tasks[name].values()) for name, unit in unfinished.items()}
    seconds: dict[str, float] = {}

    with progress_bar(loads, len(units), has_time_limit=time_is_up is not None) as advance:
        if not unfinished:
            return
        may_run_inline = spread is None and time_is_up is None
        pool = started_pool or _open_pool(execution, len(unfinished), may_run_inline)
        given_up = Event()

        def compute(name: str) -> None:
            started = time.monotonic()
            try:
                _compute(unfinished[name], missing_tasks[name], pool, store)
            except Exception:
                if not given_up.is_set():  # after the time limit, the closed pool raises errors that mean nothing
                    raise
            seconds[name] = time.monotonic() - started

        names = list(unfinished) if time_is_up else order_units(loads)
        with closing(pool), _close_when_time_is_up(pool, time_is_up, given_up):
            for name in (spread or run_in_threads)(compute, names, pool.width):
                if given_up.is_set():
                    continue
                advance(seconds.copy())  # with those that finished while `after_unit` was at work
                if after_unit is not None:
                    after_unit(unfinished[name])


@contextmanager
def start_workers_early(units: list[Unit], store: Store, execution: RunOptions) -> Iterator[Pool | None]:
    """Start the worker processes that `run` will need, so that they load their libraries while the caller prepares."""
    n_unfinished = sum(any(key not in store for key in unit.keys) for unit in units)
    pool = _open_pool(execution, n_unfinished, may_run_inline=True) if n_unfinished and not execution.cluster else None
    if not isinstance(pool, ProcessPool):
        yield None
        return
    with closing(pool):
        pool.start()
        yield pool


@contextmanager
def _close_when_time_is_up(pool: Pool, time_is_up: Callable[[], bool] | None, given_up: Event) -> Iterator[None]:
    """Poll `time_is_up` in a thread, and then close the pool, which ends every wait for a unit."""
    if time_is_up is None:
        yield
        return
    finished = Event()

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if time_is_up():
                given_up.set()
                pool.close()
                return

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def run_in_threads(compute: Callable[[str], None], names: list[str], width: int) -> Iterator[str]:
    """Call `compute` on each name, up to `width` at a time, and yield each name when it is done."""
    if width == 1:  # in this thread, where Ctrl-C can interrupt it
        for name in names:
            compute(name)
            yield name
        return

    threads = ThreadPoolExecutor(width)
    try:
        name_of_future = {threads.submit(compute, name): name for name in names}
        for future in as_completed(name_of_future):
            future.result()  # raises what `compute` raised
            yield name_of_future[future]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _missing_tasks(unit: Unit, store: Store) -> dict[str, Task]:
    """The unit's tasks that have no result yet, by their keys."""
    return {key: task for key, task in zip(unit.keys, unit.work.tasks, strict=True) if key not in store}


def _load(unit: Unit, tasks: Collection[Task]) -> Load:
    """The work in some of a unit's tasks."""
    size = unit.size * len(tasks) / len(unit.work.tasks)
    return Load(size, kind=(unit.data.name, unit.purpose, *(task.method for task in tasks)))


def _compute(unit: Unit, tasks: dict[str, Task], pool: Pool, store: Store) -> None:
    """Run some of a unit's tasks, and store each result under its task's key."""
    work = replace(unit.work, tasks=list(tasks.values()))
    try:
        results = pool.run(work, unit.data)
    except WorkerDiedError as error:
        if not work.tolerate_failures:
            raise
        results = [Result(failure=str(error)) for _ in tasks]

    for key, result in zip(tasks, results, strict=True):
        store[key] = result


def _open_pool(execution: RunOptions, unit_count: int, may_run_inline: bool) -> Pool:
    if execution.cluster:
        return ClusterPool(execution.cluster, execution.device)

    jobs = execution.jobs or cores()
    if jobs == 1 and may_run_inline:
        return InlinePool()

    # With fewer units than cores, each worker gets the threads of those that are not started.
    usable_cores = min(jobs, cores())
    return ProcessPool(workers=min(jobs, unit_count), threads=max(1, usable_cores // unit_count))
