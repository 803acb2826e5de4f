"""Starting the server of a saved model, and its worker processes."""

import ipaddress
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette

from misclass._utils.processes import start_worker
from misclass._utils.spelling import Interface, option, spelling_for
from misclass.errors import MisclassError
from misclass.estimators.query import calibration_caveat
from misclass.io.decision_log.writing import DecisionLog
from misclass.serving.answers import redirect_warnings
from misclass.serving.app import is_loopback, make_app
from misclass.serving.connections import ImpatientProtocol
from misclass.serving.following import Shelf, follow_source
from misclass.serving.metrics import Metrics
from misclass.serving.options import TOKEN_VARIABLE, ServeOptions
from misclass.serving.recorder import IdColumn
from misclass.tracking.model_versions import can_change
from misclass.tracking.servers import HOST, require_free

_OPTIONS_VARIABLE = "MISCLASS_SERVE_OPTIONS"  # tells each worker process how to serve
_FOLDER_VARIABLE = "MISCLASS_SERVE_FOLDER"  # and where the shelf and the metrics are
_METRICS = "metrics"
_SECONDS_FOR_A_WORKER_TO_ANSWER = 120  # or it is replaced; importing and loading take a while on a busy machine
_SECONDS_TO_FINISH = 2  # for the requests under way, once the server is told to stop

_for_the_life_of_the_worker = ExitStack()


def serve(options: ServeOptions) -> None:
    """Answer `POST /invocations` until interrupted."""
    warnings = check_access(options)
    if not can_change(options.model):
        options = options.model_copy(update={"reload_seconds": 0})

    with tempfile.TemporaryDirectory(prefix="misclass-serve-") as folder:
        shelf = Shelf(Path(folder))
        warnings += _fetch_first_model(shelf, options)
        require_free(options.port, options.host)
        if options.log:
            DecisionLog(options.log).close()  # a bad log is refused here
        for warning in warnings:
            print(f"Warning: {warning}", file=sys.stderr)

        address = f"[{options.host}]" if ":" in options.host else options.host
        print(f"POST rows to http://{address}:{options.port}/invocations once /ping answers. Ctrl-C stops.", flush=True)
        app: str | Callable[[], Starlette]
        if options.workers == 1:
            metrics = Metrics()
            app = partial(_start_app, shelf, options, metrics)
        else:
            metrics = Metrics(Path(folder, _METRICS))
            app = f"{__name__}:{start_worker_app.__name__}"
            os.environ.update({_OPTIONS_VARIABLE: options.model_dump_json(), _FOLDER_VARIABLE: folder})

        with follow_source(shelf, options, metrics):
            uvicorn.run(
                app,
                factory=True,
                host=options.host,
                port=options.port,
                workers=options.workers,
                http=ImpatientProtocol,
                ws="none",
                lifespan="on",  # its end gives cancelled requests the turn in which they are answered
                timeout_graceful_shutdown=_SECONDS_TO_FINISH,
                timeout_worker_healthcheck=_SECONDS_FOR_A_WORKER_TO_ANSWER,
                log_level="warning",
            )


def _fetch_first_model(shelf: Shelf, options: ServeOptions) -> list[str]:
    """Put the model on the shelf, from which each worker loads its own. Give the warnings about it."""
    model = shelf.fetch(options)
    assert model is not None
    warnings = list(filter(None, [calibration_caveat(model)]))
    if options.log and IdColumn.of(model, options.id).name is None:
        warnings.append(f"The log will have no ids to join outcomes by. Name their column with {option('id')}.")
    return warnings


def check_access(options: ServeOptions) -> list[str]:
    """Refuse to open a model to other machines without a token, unless the user says so. Give the warnings."""
    host = options.host
    if is_loopback(host):
        return []
    try:
        ipaddress.ip_address(host)
    except ValueError:
        raise MisclassError(f"The host {host!r} is no IP address. Give one such as {HOST} or 0.0.0.0.") from None

    if _read_token():
        return ["This server has no encryption. Keep it on a network that you trust, or behind a proxy with TLS."]
    if not options.no_auth:
        raise MisclassError(
            f"Whoever can reach {host} could use the model. Set {TOKEN_VARIABLE} to a secret that clients must send "
            f"as a bearer token, or give {option('no_auth', True)} if something else checks who asks."
        )
    return [f"This server has no authentication and no encryption. Whoever can reach {host} can use the model."]


def start_worker_app() -> Starlette:
    """Prepare one of several worker processes, in which uvicorn calls this, and make its application."""
    if parent := multiprocessing.parent_process():
        start_worker(parent.pid or 0)
    _for_the_life_of_the_worker.enter_context(spelling_for(Interface.COMMAND))
    options = ServeOptions.model_validate_json(os.environ[_OPTIONS_VARIABLE])
    folder = Path(os.environ[_FOLDER_VARIABLE])
    return _start_app(Shelf(folder), options, Metrics(folder / _METRICS))


def _start_app(shelf: Shelf, options: ServeOptions, metrics: Metrics) -> Starlette:
    redirect_warnings()
    return make_app(shelf, options, _read_token(), metrics)


def _read_token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE, "").strip() or None  # a secret from a file may end with a line break
