"""Serving a saved model over HTTP, with MLflow's scoring server."""

from pathlib import Path

from misclass.methods.storage import load
from misclass.serving.locating import located
from misclass.tracking.servers import HOST, require_free
from misclass.tracking.store import configure


def serve(source: str, port: int) -> None:
    """Answer `POST /invocations` on loopback until interrupted.

    Parameters
    ----------
    source : str
        A saved model's folder, or its address in MLflow.
    port : int
        The port to listen on.
    """
    with located(source) as folder:
        load(folder)  # a damaged model fails here, in our words
        require_free(port)
        print(f"POST rows to http://{HOST}:{port}/invocations once /ping answers. Ctrl-C stops.", flush=True)
        _run_scoring_server(folder, port)


def _run_scoring_server(folder: Path, port: int) -> None:
    configure()
    import uvicorn
    from mlflow.pyfunc import load_model, scoring_server

    model = load_model(folder.absolute().as_uri(), suppress_warnings=True)
    uvicorn.run(scoring_server.init(model), host=HOST, port=port, log_level="warning")
