"""Serving a saved model over HTTP, with MLflow's scoring server."""

import ipaddress
import os
import sys
from functools import partial
from pathlib import Path

from misclass import size_limits
from misclass.errors import MisclassError
from misclass.methods.asking import calibration_caveat
from misclass.methods.foreign_storage import TRUST_VARIABLE
from misclass.methods.storage import load, mlflow_signature
from misclass.serving.request_size import SizeLimited
from misclass.starting import collect_garbage_less
from misclass.tracking.loader import read_csv_request
from misclass.tracking.locating import located
from misclass.tracking.servers import HOST, require_free
from misclass.tracking.store import configure

# Each worker process makes its own application, and learns from these what to serve.
_FOLDER_VARIABLE = "MISCLASS_SERVED_FOLDER"
_MEGABYTES_VARIABLE = "MISCLASS_SERVED_MEGABYTES"
_SECONDS_FOR_A_WORKER_TO_ANSWER = 120  # or it is replaced; importing and loading take a while on a busy machine


def serve(
    source: str,
    port: int,
    trust: str | None = None,
    max_request_mb: int = size_limits.REQUEST_MEGABYTES,
    host: str = HOST,
    workers: int = 1,
) -> None:
    """Answer `POST /invocations` until interrupted.

    Parameters
    ----------
    source : str
        A saved model's folder, or its address in MLflow.
    port : int
        The port to listen on.
    trust : str, optional
        The foreign types that may be loaded, between commas.
    max_request_mb : int, default=16
        A larger request is refused with status 413.
    host : str, default="127.0.0.1"
        The address to listen on.
    workers : int, default=1
        The number of processes, each with its own copy of the model.
    """
    import uvicorn

    exposure = exposure_warning(host)
    with located(source) as folder:
        model = load(folder, trust)  # a damaged model fails here, in our words
        require_free(port, host)
        os.environ[TRUST_VARIABLE] = trust or ""  # MLflow loads it again
        os.environ[_FOLDER_VARIABLE] = str(folder.absolute())
        os.environ[_MEGABYTES_VARIABLE] = str(max_request_mb)

        for warning in filter(None, [calibration_caveat(model), exposure]):
            print(f"Warning: {warning}", file=sys.stderr)
        address = f"[{host}]" if ":" in host else host
        print(f"POST rows to http://{address}:{port}/invocations once /ping answers. Ctrl-C stops.", flush=True)
        uvicorn.run(
            f"{__name__}:{application.__name__}",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            timeout_worker_healthcheck=_SECONDS_FOR_A_WORKER_TO_ANSWER,
            log_level="warning",
        )


def exposure_warning(host: str) -> str | None:
    """Say that anyone may use a server on this address, unless only this machine can reach it."""
    try:
        is_loopback = host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        raise MisclassError(f"The host {host!r} is no IP address. Give one such as {HOST} or 0.0.0.0.") from None
    if is_loopback:
        return None
    return (
        f"This server has no authentication and no encryption. Whoever can reach {host} can use the model. "
        "Keep it on a network that you trust, or behind a proxy that checks who asks."
    )


def application() -> SizeLimited:
    """Make a worker's ASGI application."""
    collect_garbage_less()
    configure()
    from mlflow.models import ModelSignature
    from mlflow.pyfunc import load_model, scoring_server

    model = load_model(Path(os.environ[_FOLDER_VARIABLE]).as_uri(), suppress_warnings=True)
    model.metadata.signature = ModelSignature.from_dict(mlflow_signature())  # folders of format 1 have none
    scoring_server.parse_csv_input = partial(read_csv_request, model.get_raw_model())
    return SizeLimited(scoring_server.init(model), int(os.environ[_MEGABYTES_VARIABLE]))
