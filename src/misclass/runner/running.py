"""Running the part of a plan whose results are missing. Only this process writes."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace

from misclass.runner.pools import InlinePool, Pool, ProcessPool, WorkerDiedError
from misclass.runner.progress import progress_bar
from misclass.runner.results import Result, Store
from misclass.runner.units import Unit
from misclass.settings import Execution
from misclass.threads import cores

# Calls `compute` on each name, up to `width` at a time, and yields each name when it is done.
Spread = Callable[[Callable[[str], None], list[str], int], Iterator[str]]


def on_threads(compute: Callable[[str], None], names: list[str], width: int) -> Iterator[str]:
    """The plain `Spread`; the flows have one that makes each unit a Prefect task."""
    if width == 1:
        for name in names:
            compute(name)
            yield name
        return
    threads = ThreadPoolExecutor(width)
    try:
        futures = {threads.submit(compute, name): name for name in names}
        for future in as_completed(futures):
            future.result()
            yield futures[future]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def run(
    units: list[Unit],
    store: Store,
    execution: Execution,
    spread: Spread | None = None,
    after_unit: Callable[[Unit], None] = lambda _: None,
) -> None:
    """Fill the store. `after_unit` is called in this thread for each unit that had work left."""
    missing = {unit.name: [place for place, key in enumerate(unit.keys) if key not in store] for unit in units}
    todo = {unit.name: unit for unit in sorted(units, key=lambda unit: -unit.size) if missing[unit.name]}

    def compute(name: str) -> None:
        unit, places = todo[name], missing[name]
        try:
            results = pool.run(replace(unit.work, tasks=[unit.work.tasks[place] for place in places]), unit.data)
        except WorkerDiedError as error:
            if not unit.work.contest:
                raise
            results = [Result(failure=str(error))] * len(places)
        for place, result in zip(places, results, strict=True):
            store[unit.keys[place]] = result

    with progress_bar({name: unit.size for name, unit in todo.items()}, len(units)) as advance:
        if not todo:
            return
        with closing(_pool(execution, len(todo), may_inline=spread is None)) as pool:
            for name in (spread or on_threads)(compute, list(todo), pool.width):
                advance(name)
                after_unit(todo[name])


def _pool(execution: Execution, units: int, may_inline: bool) -> Pool:
    if execution.cluster:
        from misclass.runner.cluster import ClusterPool

        return ClusterPool(execution.cluster)
    jobs = execution.jobs or cores()
    if jobs == 1 and may_inline:
        return InlinePool()
    return ProcessPool(min(jobs, units), threads=max(1, min(jobs, cores()) // units))
