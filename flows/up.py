"""`make up`: the Prefect server, the MLflow UI and the deployments, until Ctrl-C."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL, temporary_settings

from flows import API_URL_FILE, PREFECT_PORT
from flows.address import announce, new_ui
from flows.artifacts import UI_VARIABLE
from flows.deployments import deployments
from flows.runner import prepare_runner, run_until_interrupted
from flows.stage import run_stage
from misclass._utils.files import lock_folder
from misclass.params import Params
from misclass.tracking import MLFLOW_PORT, servers
from misclass.tracking.ui import run_ui

_GRACE_SECONDS = 45  # to stop the flow runs and both servers


def up(params: Params, prefect_port: str = str(PREFECT_PORT), mlflow_port: str = str(MLFLOW_PORT)) -> None:
    """Serve the deployments, one flow run at a time, until interrupted.

    Parameters
    ----------
    params : Params
        What the deployments' forms start from.
    prefect_port, mlflow_port : str
        The ports of the two servers, as the command line gives them.
    """
    servers.require_free(int(prefect_port))
    with lock_folder(API_URL_FILE.parent), run_ui(int(mlflow_port)) as mlflow:
        os.environ[UI_VARIABLE] = mlflow.address
        with _run_prefect_server(int(prefect_port)) as prefect_ui, _stop_flow_runs_on_exit():
            runner = prepare_runner(deployments(params))
            print(f"Prefect: {prefect_ui}/deployments")
            print(f"MLflow: {mlflow.start_page}\nCtrl-C stops both.", flush=True)
            run_until_interrupted(runner)


@contextmanager
def _run_prefect_server(port: int) -> Iterator[str]:
    """Run the server, point this process and all others in the folder at it, and yield the address of its UI."""
    address = f"http://{servers.HOST}:{port}"
    api_url = f"{address}/api"
    os.environ["PREFECT_API_URL"] = api_url
    os.environ["PREFECT_SERVER_UI_API_URL"] = api_url

    with servers.run_server("prefect", ["server", "start"], port, health_path="/api/health"):
        ui_url = os.environ.get("PREFECT_UI_URL") or new_ui(address)
        # This process read its environment on importing Prefect. The flow runs inherit these settings.
        with temporary_settings({PREFECT_API_URL: api_url, PREFECT_UI_URL: ui_url}), announce(api_url, ui_url):
            yield ui_url


@contextmanager
def _stop_flow_runs_on_exit() -> Iterator[None]:
    """On leaving, stop the processes that were started inside the block."""
    earlier_children = psutil.Process().children()
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C must not leave the servers behind
        for child in psutil.Process().children():
            if child not in earlier_children:
                servers.stop(child.pid)


if __name__ == "__main__":
    run_stage(up, grace=_GRACE_SECONDS)
