"""`make up`: the Prefect server, the MLflow UI and the deployments, until Ctrl-C."""

import os
import signal
from contextlib import ExitStack
from typing import Any

import psutil
from prefect import Flow, get_client, serve
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.types.entrypoint import EntrypointType

from flows import SERVER_NOTE
from flows.common import UI_VARIABLE
from flows.compare import compare
from flows.stage import run_stage
from flows.study import boosting, networks
from misclass.files import locked
from misclass.params import Params
from misclass.serving.using import ui
from misclass.tracking import servers

NAME = "misclass"


def _deployment(flow: Flow, defaults: dict[str, Any]) -> Any:
    """Serving replaces a deployment's schedules, so those that were added in the UI are read back first."""
    try:
        with get_client(sync_client=True) as client:
            before = client.read_deployment_by_name(f"{flow.name}/{NAME}")
    except ObjectNotFound:
        before = None
    kept = set(DeploymentScheduleCreate.model_fields)
    schedules: Any = (
        [DeploymentScheduleCreate(**own.model_dump(include=kept)) for own in before.schedules] if before else []
    )
    paused = bool(before and before.paused)
    return flow.to_deployment(
        NAME, schedules=schedules, paused=paused, parameters=defaults, entrypoint_type=EntrypointType.MODULE_PATH
    )


def up(params: Params, prefect_port: str = "4200", mlflow_port: str = "5000") -> None:
    """The forms start from `params.yaml`. One flow runs at a time."""
    address, values = f"http://{servers.HOST}:{prefect_port}", params.model_dump(exclude_none=True)
    api, shared = f"{address}/api", {"run": values["run"], "seed": params.seed}
    servers.require_free(int(prefect_port))
    with ExitStack() as stack:
        stack.enter_context(locked(SERVER_NOTE.parent))
        mlflow, _ = stack.enter_context(ui(int(mlflow_port)))
        os.environ.update({"PREFECT_API_URL": api, "PREFECT_SERVER_UI_API_URL": api, UI_VARIABLE: mlflow})
        stack.enter_context(servers.serving(["prefect", "server", "start"], int(prefect_port), "/api/health"))
        stack.enter_context(temporary_settings({PREFECT_API_URL: api}))
        stack.callback(SERVER_NOTE.unlink, missing_ok=True)
        stack.callback(_stop_flow_runs, psutil.Process().children())
        SERVER_NOTE.write_text(api)
        deployments = [
            _deployment(networks, shared | {"profile": params.profile, "settings": values["networks"]}),
            _deployment(boosting, shared | {"profile": params.profile, "settings": values["boosting"]}),
            _deployment(compare, shared | ({"settings": values["compare"]} if params.compare else {})),
        ]
        print(f"Prefect: {address}/deployments\nMLflow: {mlflow}\nCtrl-C stops both.", flush=True)
        serve(*deployments, limit=1, pause_on_shutdown=False, print_starting_message=False, query_seconds=3)


def _stop_flow_runs(spared: list[psutil.Process]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C must not leave the servers behind
    for child in psutil.Process().children():
        if child not in spared:
            servers.stop(child.pid)


if __name__ == "__main__":
    run_stage(up, grace=45)
