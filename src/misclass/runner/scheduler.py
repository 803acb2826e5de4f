"""Running the part of a plan whose results are missing. Only this process writes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import Event, Thread
from typing import NamedTuple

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


class _Missing(NamedTuple):
    """A unit, and those of its tasks that have no result yet, by their keys."""

    unit: Unit
    tasks: dict[str, Task]

    @property
    def load(self) -> Load:
        """The work in those tasks."""
        unit, tasks = self.unit, self.tasks.values()
        size = unit.size * len(tasks) / len(unit.work.tasks)
        return Load(size, kind=(unit.data.name, unit.purpose, *(task.method for task in tasks)))


def run(
    units: list[Unit],
    store: Store,
    execution: RunOptions,
    spread: Spread | None = None,
    after_unit: Callable[[Unit], None] | None = None,
    time_is_up: Callable[[], bool] | None = None,
    started_pool: Pool | None = None,
    replan: Callable[[], list[Unit]] | None = None,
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
    replan : callable, optional
        Is called between the stages. It gives the plan again, without any units and tasks that are no longer needed.
    """
    missing = _find_missing(units, store)
    seconds: dict[str, float] = {}

    with progress_bar(_loads(missing), len(units), has_time_limit=time_is_up is not None) as tally:
        if not missing:
            return
        may_run_inline = spread is None and time_is_up is None
        pool = started_pool or _open_pool(execution, _widest_stage(missing), may_run_inline)
        given_up = Event()

        def compute(name: str) -> None:
            started = time.monotonic()
            try:
                _compute(*missing[name], pool, store)
            except Exception:
                if not given_up.is_set():  # after the time limit, the closed pool raises errors that mean nothing
                    raise
            seconds[name] = time.monotonic() - started

        with closing(pool), _close_when_time_is_up(pool, time_is_up, given_up):
            for stage in sorted({unit.stage for unit, _ in missing.values()}):
                if replan is not None and seconds:
                    missing = _find_missing(replan(), store)
                    tally.replan(_loads(missing))
                loads = {name: part.load for name, part in missing.items() if part.unit.stage == stage}
                names = list(loads) if time_is_up else order_units(loads)
                for name in (spread or run_in_threads)(compute, names, pool.width):
                    if given_up.is_set():
                        continue
                    tally.advance(seconds.copy())  # with those that finished while `after_unit` was at work
                    if after_unit is not None:
                        after_unit(missing[name].unit)
                if given_up.is_set():
                    break


@contextmanager
def start_workers_early(units: list[Unit], store: Store, execution: RunOptions) -> Iterator[Pool | None]:
    """Start the worker processes that `run` will need, so that they load their libraries while the caller prepares."""
    n_at_once = _widest_stage(_find_missing(units, store))
    pool = _open_pool(execution, n_at_once, may_run_inline=True) if n_at_once and not execution.cluster else None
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


def _find_missing(units: list[Unit], store: Store) -> dict[str, _Missing]:
    """The unfinished units, by their names."""
    missing = {}
    for unit in units:
        if tasks := {key: task for key, task in zip(unit.keys, unit.work.tasks, strict=True) if key not in store}:
            missing[unit.name] = _Missing(unit, tasks)
    return missing


def _loads(missing: dict[str, _Missing]) -> dict[str, Load]:
    return {name: part.load for name, part in missing.items()}


def _widest_stage(missing: dict[str, _Missing]) -> int:
    """The most units that can run at once."""
    return max(Counter(unit.stage for unit, _ in missing.values()).values(), default=0)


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
