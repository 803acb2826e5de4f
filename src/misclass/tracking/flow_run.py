"""The current Prefect flow run. The flows set it here, because the package never imports Prefect."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class FlowRun(NamedTuple):
    """A flow run of Prefect: its id, its name, its page, and the command or deployment that started it."""

    id: str
    name: str
    url: str | None
    command: str


_flow_run: ContextVar[FlowRun | None] = ContextVar("flow_run", default=None)


@contextmanager
def enter_flow_run(flow_run: FlowRun) -> Iterator[None]:
    """Credit the runs that the block logs to this flow run."""
    token = _flow_run.set(flow_run)
    try:
        yield
    finally:
        _flow_run.reset(token)


def current_flow_run() -> FlowRun | None:
    """Give the flow run that the caller is part of, if any."""
    return _flow_run.get()
