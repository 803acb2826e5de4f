"""What the flows share: a server to report to, and their logging."""

import logging
import shlex
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from loky.process_executor import ShutdownExecutorError
from prefect.runtime import deployment, flow_run
from prefect.utilities.urls import url_for

from flows.failures import track_failure
from flows.stage import run_stage
from flows.temporary_server import ensure_server
from misclass._utils.spelling import Interface, spelling_for
from misclass.errors import MisclassError
from misclass.runner.progress import show_messages
from misclass.tracking.flow_run import FlowRun, enter_flow_run

_ERRORS_WITHOUT_TRACEBACK = (MisclassError, KeyboardInterrupt, CancelledError, ShutdownExecutorError)


def run_flow(step: Callable[..., object]) -> None:
    """Run a step that calls a flow as a DVC stage."""

    def step_with_a_server(*arguments: object) -> None:
        with ensure_server():
            step(*arguments)

    run_stage(step_with_a_server)


@contextmanager
def report_progress() -> Iterator[None]:
    """Decorate a flow: show its progress, name the flow run in what it logs to MLflow, and log its failure."""
    quieten()
    with spelling_for(Interface.SETTINGS):
        if flow_run.id is None:  # the flow's function was called by itself
            yield
            return

        name = f"Prefect deployment {flow_run.flow_name}" if deployment.id else _command()
        this_run = FlowRun(flow_run.id, flow_run.name, url_for("flow-run", obj_id=flow_run.id), name)
        with enter_flow_run(this_run), track_failure(flow_run.flow_name, flow_run.parameters):
            yield


def _command() -> str:
    """Give a stage's whole command. For any other program give only its name, since its arguments may be secret."""
    module = getattr(sys.modules["__main__"].__spec__, "name", "")
    return shlex.join(["python", "-m", module, *sys.argv[1:]]) if module.startswith("flows.") else sys.argv[0]


def quieten() -> None:
    """Print our own messages, but no traceback for a user's mistake, and not two lines for every unit."""
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_drop_needless_traceback)
    logging.getLogger("prefect.task_runs").setLevel(logging.WARNING)
    show_messages(keep_handlers=True)  # Prefect's sends them to the flow run's page


def _drop_needless_traceback(record: logging.LogRecord) -> bool:
    """A logging filter that lets every record through."""
    if record.exc_info:
        _, error, _ = record.exc_info
        if isinstance(error, _ERRORS_WITHOUT_TRACEBACK):
            record.exc_info = None
    return True
