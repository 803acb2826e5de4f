"""Starting the server of a saved model, and its worker processes."""

import ipaddress
import multiprocessing
import os
import sys
from contextlib import ExitStack

import uvicorn
from starlette.applications import Starlette

from misclass._utils.processes import start_worker
from misclass._utils.spelling import Interface, option, spelling_for
from misclass.errors import MisclassError
from misclass.estimators.query import calibration_caveat
from misclass.persistence.storage import load
from misclass.serving.answers import redirect_warnings
from misclass.serving.app import is_loopback, make_app
from misclass.serving.connections import ImpatientProtocol
from misclass.serving.options import TOKEN_VARIABLE, ServeOptions
from misclass.tracking.model_addresses import locate_model
from misclass.tracking.servers import HOST, require_free

_OPTIONS_VARIABLE = "MISCLASS_SERVE_OPTIONS"  # tells each worker process what to serve
_SECONDS_FOR_A_WORKER_TO_ANSWER = 120  # or it is replaced; importing and loading take a while on a busy machine
_SECONDS_TO_FINISH = 2  # for the requests under way, once the server is told to stop

_for_the_life_of_the_worker = ExitStack()


def serve(options: ServeOptions) -> None:
    """Answer `POST /invocations` until interrupted."""
    warnings = check_access(options)
    with locate_model(options.model) as folder:
        model = load(folder, options.trust)  # a damaged model fails here, in our words
        model.policy_.exploring(options.explore)  # and so does a share that is none
        require_free(options.port, options.host)
        os.environ[_OPTIONS_VARIABLE] = options.model_copy(update={"model": str(folder.absolute())}).model_dump_json()

        for warning in filter(None, [calibration_caveat(model), *warnings]):
            print(f"Warning: {warning}", file=sys.stderr)
        del model  # each worker loads its own
        address = f"[{options.host}]" if ":" in options.host else options.host
        print(f"POST rows to http://{address}:{options.port}/invocations once /ping answers. Ctrl-C stops.", flush=True)
        uvicorn.run(
            f"{__name__}:{start_app.__name__}",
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


def start_app() -> Starlette:
    """Prepare the process that uvicorn calls this in, and make its application."""
    if parent := multiprocessing.parent_process():
        start_worker(parent.pid or 0)
        _for_the_life_of_the_worker.enter_context(spelling_for(Interface.COMMAND))
    options = ServeOptions.model_validate_json(os.environ[_OPTIONS_VARIABLE])
    model = load(options.model, options.trust)
    redirect_warnings()
    return make_app(model, options.max_request_mb, _read_token(), is_loopback(options.host), options.explore)


def _read_token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE, "").strip() or None  # a secret from a file may end with a line break
