"""`make up`: the Prefect server, the MLflow UI and the deployments, until Ctrl-C."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
from prefect import Flow, get_client, serve
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.types.entrypoint import EntrypointType

from flows import API_URL_FILE
from flows.artifacts import UI_VARIABLE
from flows.compare import compare
from flows.monitor import monitor
from flows.stage import run_stage
from flows.study import boosting, networks
from misclass.errors import MisclassError
from misclass.files import locked
from misclass.monitoring.settings import TableEvaluation
from misclass.params import Params
from misclass.tracking import MLFLOW_PORT, servers
from misclass.tracking.ui import running_ui

DEPLOYMENT_NAME = "misclass"
_PARAMS_SLUG = "from-params"  # marks the schedule that params.yaml gives, and replaces at each start
_SECONDS_BETWEEN_POLLS = 3  # for runs that are due
_GRACE_SECONDS = 45  # to stop the flow runs and both servers


def up(params: Params, prefect_port: str = "4200", mlflow_port: str = str(MLFLOW_PORT)) -> None:
    """Serve the deployments, one flow run at a time, until interrupted.

    Parameters
    ----------
    params : Params
        What the deployments' forms start from.
    prefect_port, mlflow_port : str
        The ports of the two servers, as the command line gives them.
    """
    servers.require_free(int(prefect_port))
    with locked(API_URL_FILE.parent), running_ui(int(mlflow_port)) as mlflow:
        os.environ[UI_VARIABLE] = mlflow.address
        with _prefect_server(int(prefect_port)) as prefect_address, _stopping_flow_runs():
            deployments = _deployments(params)
            print(f"Prefect: {prefect_address}/deployments\nMLflow: {mlflow.address}\nCtrl-C stops both.", flush=True)
            serve(
                *deployments,
                limit=1,
                pause_on_shutdown=False,
                print_starting_message=False,
                query_seconds=_SECONDS_BETWEEN_POLLS,
            )


@contextmanager
def _prefect_server(port: int) -> Iterator[str]:
    """Run the server, point this process, its children and the pipeline's flows at it, and yield its address."""
    address = f"http://{servers.HOST}:{port}"
    api_url = f"{address}/api"
    os.environ["PREFECT_API_URL"] = api_url
    os.environ["PREFECT_SERVER_UI_API_URL"] = api_url

    with (
        servers.running_server("prefect", ["server", "start"], port, health_path="/api/health"),
        temporary_settings({PREFECT_API_URL: api_url}),  # this process read its environment on importing Prefect
    ):
        try:
            API_URL_FILE.write_text(api_url)
            yield address
        finally:
            API_URL_FILE.unlink(missing_ok=True)


@contextmanager
def _stopping_flow_runs() -> Iterator[None]:
    """On leaving, stop the processes that were started inside the block."""
    earlier_children = psutil.Process().children()
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C must not leave the servers behind
        for child in psutil.Process().children():
            if child not in earlier_children:
                servers.stop(child.pid)


def _deployments(params: Params) -> list[RunnerDeployment]:
    sections = params.model_dump(exclude_none=True)
    common_defaults = {"run": sections["run"], "seed": params.seed}
    study_defaults = common_defaults | {"profile": params.profile}

    compare_defaults = dict(common_defaults)
    if params.compare:
        compare_defaults["settings"] = sections["compare"]

    monitor_defaults = common_defaults | {"comparison": sections.get("compare")}
    if params.evaluate:
        settings = params.evaluate.model_dump(exclude_none=True, include=set(TableEvaluation.model_fields))
        monitor_defaults |= {"settings": settings, "retrain": params.evaluate.retrain}

    return [
        _deployment(networks, study_defaults | {"settings": sections["networks"]}),
        _deployment(boosting, study_defaults | {"settings": sections["boosting"]}),
        _deployment(compare, compare_defaults),
        _deployment(monitor, monitor_defaults, params.evaluate.schedule if params.evaluate else None),
    ]


def _deployment(flow: Flow, defaults: dict[str, Any], cron: str | None = None) -> Any:
    """Serving replaces a deployment's schedules, so those that were added in the UI are read back first."""
    earlier_deployment = _read_deployment(flow)
    schedules: list[Any] = [_schedule_from_params(cron)] if cron else []
    paused = False
    if earlier_deployment is not None:
        settable_fields = set(DeploymentScheduleCreate.model_fields)
        for schedule in earlier_deployment.schedules:
            if schedule.slug != _PARAMS_SLUG:
                schedules.append(DeploymentScheduleCreate(**schedule.model_dump(include=settable_fields)))
        paused = earlier_deployment.paused

    return flow.to_deployment(
        DEPLOYMENT_NAME,
        schedules=schedules,
        paused=paused,
        parameters=defaults,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def _schedule_from_params(cron: str) -> DeploymentScheduleCreate:
    try:
        return DeploymentScheduleCreate(schedule=CronSchedule(cron=cron), slug=_PARAMS_SLUG)
    except ValueError:
        raise MisclassError(
            f"evaluate.schedule is {cron!r}, which is no cron line. Write one such as '0 6 * * 1', for Mondays at 6."
        ) from None


def _read_deployment(flow: Flow) -> DeploymentResponse | None:
    try:
        with get_client(sync_client=True) as client:
            return client.read_deployment_by_name(f"{flow.name}/{DEPLOYMENT_NAME}")
    except ObjectNotFound:
        return None


if __name__ == "__main__":
    run_stage(up, grace=_GRACE_SECONDS)
