"""Running the deployments' flow runs, so that Ctrl-C cancels the one under way as the button in Prefect's UI does."""

import asyncio
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import cast
from uuid import UUID

from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner

from flows.leftovers import clear_leftovers
from misclass._utils.processes import defer_interrupts

_SECONDS_BETWEEN_POLLS = 3  # for runs that are due
_SECONDS_BETWEEN_CHECKS = 0.1


def prepare_runner(deployments: list[RunnerDeployment]) -> Runner:
    """Make a runner that takes one flow run at a time."""
    runner = Runner(limit=1, pause_on_shutdown=False, query_seconds=_SECONDS_BETWEEN_POLLS)
    clear_leftovers([cast(UUID, runner.add_deployment(deployment)) for deployment in deployments])
    return runner


def run_until_interrupted(runner: Runner) -> None:
    """Start the flow runs that are due until Ctrl-C, and then cancel the one under way.

    Under Prefect's `serve` a flow run gets the terminal's Ctrl-C, and then SIGTERM while it is cleaning up.
    So the runner has a thread in which Ctrl-C is blocked, and its flow runs inherit that.
    """

    def run() -> None:
        with defer_interrupts():
            asyncio.run(runner.start())

    thread = ThreadPoolExecutor(1)
    running = thread.submit(copy_context().run, run)  # Prefect keeps its settings in the context
    try:
        running.result()
    except KeyboardInterrupt:
        print("\nStopping.", flush=True)
        while not (runner.started or running.done()):
            wait([running], _SECONDS_BETWEEN_CHECKS)
        if not running.done():
            runner.execute_in_background(runner.astop)
        running.result()
