"""Servers on loopback: any command's, MLflow's UI, and MLflow's scoring server."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from misclass.errors import MisclassError
from misclass.tracking.store import TrackingStore, configure

HOST = "127.0.0.1"
_STARTUP = 180  # seconds


def require_free(port: int) -> None:
    """Refuse a port that cannot be listened on."""
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise MisclassError(f"Port {port} is in use or not allowed. Stop what uses it, or choose another.") from error


def answers(url: str) -> bool:
    """Whether a health check on this machine succeeds."""
    with requests.Session() as session, suppress(requests.RequestException):
        session.trust_env = False  # never through a proxy
        return session.get(url, timeout=2).ok
    return False


@contextmanager
def serving(arguments: list[str], port: int, health: str) -> Iterator[subprocess.Popen[bytes]]:
    """Run a Python module that listens on `port`; on leaving, stop it and all that it started."""
    require_free(port)
    command = [sys.executable, "-m", *arguments, "--host", HOST, "--port", str(port)]
    env = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
        try:
            deadline = time.monotonic() + _STARTUP
            while not answers(f"http://{HOST}:{port}{health}"):
                if process.poll() is not None or time.monotonic() > deadline:
                    output.seek(0)
                    raise MisclassError(
                        f"{arguments[0]} did not start:\n{output.read().decode(errors='replace')[-1500:]}"
                    )
                time.sleep(0.3)
            yield process
        finally:
            stop(process.pid)


def stop(pid: int) -> None:
    """End a process and its descendants, politely at first."""
    with suppress(psutil.NoSuchProcess):
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        for ending in (psutil.Process.terminate, psutil.Process.kill):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    ending(member)
            _, family = psutil.wait_procs(family, timeout=5)


@contextmanager
def mlflow_ui(store: TrackingStore, port: int) -> Iterator[str]:
    """Yield the address of a UI on the store. A tracking server is its own UI."""
    if store.uri.startswith(("http://", "https://")):
        yield store.uri.rstrip("/")
        return
    arguments = [
        "mlflow",
        "server",
        "--backend-store-uri",
        store.uri,
        "--workers",
        "1",
        "--no-serve-artifacts",
    ]
    with serving(arguments, port, "/health"):
        yield f"http://{HOST}:{port}"


def runs_link(ui: str, experiment: str, run_id: str | None = None) -> str:
    """The page of an experiment's run table, or of one run."""
    return f"{ui}/#/experiments/{experiment}/runs" + (f"/{run_id}" if run_id else "") + "?workflowType=machine_learning"


def score(folder: Path, port: int) -> None:
    """Answer `POST /invocations` until interrupted."""
    configure()
    import uvicorn
    from mlflow.pyfunc import load_model, scoring_server

    model = load_model(folder.absolute().as_uri(), suppress_warnings=True)
    uvicorn.run(scoring_server.init(model), host=HOST, port=port, log_level="warning")
