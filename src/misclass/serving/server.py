"""Serving a saved model over HTTP, with MLflow's scoring server."""

import os
import sys
from functools import partial
from pathlib import Path

from misclass import size_limits
from misclass.methods.asking import calibration_caveat
from misclass.methods.foreign_storage import TRUST_VARIABLE
from misclass.methods.storage import load, mlflow_signature
from misclass.serving.request_size import SizeLimited
from misclass.tracking.loader import read_csv_request
from misclass.tracking.locating import located
from misclass.tracking.servers import HOST, require_free
from misclass.tracking.store import configure


def serve(
    source: str, port: int, trust: str | None = None, max_request_mb: int = size_limits.REQUEST_MEGABYTES
) -> None:
    """Answer `POST /invocations` on loopback until interrupted.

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
    """
    with located(source) as folder:
        model = load(folder, trust)  # a damaged model fails here, in our words
        if caveat := calibration_caveat(model):
            print(f"Warning: {caveat}", file=sys.stderr)
        os.environ[TRUST_VARIABLE] = trust or ""  # MLflow loads it again
        require_free(port)
        print(f"POST rows to http://{HOST}:{port}/invocations once /ping answers. Ctrl-C stops.", flush=True)
        _run_scoring_server(folder, port, max_request_mb)


def _run_scoring_server(folder: Path, port: int, max_request_mb: int) -> None:
    configure()
    import uvicorn
    from mlflow.models import ModelSignature
    from mlflow.pyfunc import load_model, scoring_server

    model = load_model(folder.absolute().as_uri(), suppress_warnings=True)
    model.metadata.signature = ModelSignature.from_dict(mlflow_signature())  # folders of format 1 have none
    scoring_server.parse_csv_input = partial(read_csv_request, model.get_raw_model())
    uvicorn.run(SizeLimited(scoring_server.init(model), max_request_mb), host=HOST, port=port, log_level="warning")
