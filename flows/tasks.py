"""The runner's units as Prefect tasks."""

from collections.abc import Callable, Iterator
from contextvars import copy_context
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from misclass.runner.scheduler import run_in_threads

_MOST_THREADS = 512


def threads() -> TaskRunner[Any]:
    """The task runner for a flow that uses `as_tasks`.

    Threads will do, since the tasks only wait on our own pool. Prefect's process runner is slow and hangs on Ctrl-C.
    """
    return ThreadPoolTaskRunner(max_workers=_MOST_THREADS)


def as_tasks(compute: Callable[[str], None], names: list[str], width: int) -> Iterator[str]:
    """The runner's `Spread` for a flow: run each unit as a Prefect task, and yield its name when it is done.

    Parameters
    ----------
    compute : callable
        Computes and stores the unit of a name.
    names : list of str
        The units, in the order to start them.
    width : int
        How many run at a time.
    """

    # Resuming is done from our own files, since Prefect's cache does not notice a change of the code.
    @task(name="unit", task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
    def unit(name: str) -> None:
        compute(name)

    flow_context = copy_context()  # a new thread would not know of the flow run

    def run_task(name: str) -> None:
        flow_context.copy().run(unit.submit, name).result()  # raises what the task raised

    return run_in_threads(run_task, names, width)  # so the workers go on while the caller logs to MLflow
