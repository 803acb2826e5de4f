"""Giving a failed flow run an execution in MLflow, even if it failed before its work began."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from misclass._utils.options import Options
from misclass.params import Params
from misclass.tracking.executions import log_failure


@contextmanager
def track_failure(flow_name: str, parameters: Mapping[str, object]) -> Iterator[None]:
    """Log the block's error as a failed execution, unless the flow's parameters switch tracking off."""
    started = time.time()
    try:
        yield
    except Exception as error:
        if _tracks(parameters):
            log_failure(flow_name, _asked_for(parameters), error, started)
        raise


def _tracks(parameters: Mapping[str, object]) -> bool:
    """A flow takes the switch by itself, in its `run`, or in the whole of `params.yaml`."""
    params = parameters.get("params")
    run = params.run if isinstance(params, Params) else parameters.get("run")
    return bool(getattr(run, "track", parameters.get("track", True)))


def _asked_for(parameters: Mapping[str, object]) -> dict[str, object]:
    """The flow's plain parameters, and those in its section `settings`."""
    plain: dict[str, object] = {name: value for name, value in parameters.items() if not isinstance(value, Options)}
    settings = parameters.get("settings")
    return plain | settings.as_text(type(settings)) if isinstance(settings, Options) else plain
