"""The flow runs that `make up` finds when it starts: those that were killed, and the slots that were missed."""

import json
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled, Crashed

from misclass.errors import counted

_UNDER_WAY = ["PENDING", "RUNNING", "CANCELLING"]


def clear_leftovers(deployment_ids: list[UUID]) -> None:
    """End the deployments' runs that nothing works on any more, and keep only the latest of their missed slots."""
    of_deployments = {"deployment_id": {"any_": deployment_ids}}
    with get_client(sync_client=True) as client:
        killed = _find_runs(client, _UNDER_WAY, of_deployments)
        if killed:
            killed += _find_runs(client, _UNDER_WAY, {"parent_flow_run_id": {"any_": [run.id for run in killed]}})
        for run in killed:
            client.set_flow_run_state(run.id, Crashed(message="`make up` was killed during this run."), force=True)

        due = _find_runs(
            client, ["SCHEDULED"], of_deployments | {"expected_start_time": {"before_": datetime.now(UTC)}}
        )
        needless = _all_but_the_latest([run for run in due if run.auto_scheduled])
        for run in needless:
            client.set_flow_run_state(
                run.id, Cancelled(name="Skipped", message="A later slot runs instead."), force=True
            )
    if needless:
        print(f"Skipped {counted(len(needless), 'missed slot')}. The latest of each schedule runs now.")


def _find_runs(client: SyncPrefectClient, state_types: list[str], conditions: dict[str, Any]) -> list[FlowRun]:
    """Find flow runs, the earliest first."""
    search = FlowRunFilter.model_validate(conditions | {"state": {"type": {"any_": state_types}}})
    runs: list[FlowRun] = []
    order = FlowRunSort.EXPECTED_START_TIME_ASC
    while page := client.read_flow_runs(flow_run_filter=search, sort=order, offset=len(runs)):
        runs += page
    return runs


def _all_but_the_latest(runs: list[FlowRun]) -> list[FlowRun]:
    """The runs that a later one repeats, with the same deployment and parameters."""
    latest = {(run.deployment_id, json.dumps(run.parameters, sort_keys=True)): run.id for run in runs}
    return [run for run in runs if run.id not in latest.values()]
