"""`make up` from a shell: the command `prefect`, a failure, Ctrl-C, `kill -9`, and slots that were missed."""

import os
import re
import signal
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import requests
import yaml

from misclass import save
from misclass.tracking.store import TrackingStore
from tests.helpers import COSTS, all_gone, descendants, eventually, free_port, light, run, started, write_problem

pytestmark = [pytest.mark.system, pytest.mark.slow]


class Up:
    """The servers' ports, which outlast a restart, and what Prefect and MLflow know."""

    def __init__(self):
        self.port, self.mlflow_port = free_port(), free_port()
        self.store = TrackingStore()

    @contextmanager
    def running(self):
        with started(sys.executable, "-m", "flows.up", self.port, self.mlflow_port) as process:
            eventually(lambda: "Ctrl-C stops" in printed() or process.poll() is not None, 300)
            assert process.poll() is None, printed()
            yield process

    def post(self, path, **body):
        response = requests.post(f"http://127.0.0.1:{self.port}/api/{path}", json=body, timeout=60)
        if response.status_code == 503:  # its database is busy, and Prefect's own client would try again too
            return self.post(path, **body)
        response.raise_for_status()
        return response.json()

    def deployment_id(self, flow):
        return self.post("deployments/filter", flows={"name": {"any_": [flow]}})[0]["id"]

    def start(self, flow, **body):
        return self.post(f"deployments/{self.deployment_id(flow)}/create_flow_run", **body)

    def states(self, flow):
        time.sleep(0.5)
        runs = self.post("flow_runs/filter", flows={"name": {"any_": [flow]}}, sort="EXPECTED_START_TIME_ASC")
        return [flow_run["state_name"] for flow_run in runs]

    def executions(self):
        time.sleep(0.5)
        return self.store.client.search_runs([self.store.experiment("executions")])[::-1]

    def statuses(self):
        return [execution.info.status for execution in self.executions()]


def printed():
    return Path("process.log").read_text()


def write_params():
    """A long study, a comparison of a table that is absent, and a model that should be retrained."""
    X, y = write_problem(rows=400)
    save(light("min-risk-logistic", COSTS, effort="low").fit(X.assign(risk=-X.risk), y), "watched")
    params = yaml.safe_load(Path("params.yaml").read_text())
    params["networks"] |= {"methods": ["bp"], "repeats": 400}
    params["compare"]["table"] = "absent.csv"
    params["evaluate"] = {"model": "watched", "table": "table.csv", "target": "label"}
    Path("params.yaml").write_text(yaml.safe_dump(params))


def test_each_flow_run_and_execution_ends_in_a_state_that_says_what_happened(project):
    write_params()
    up = Up()

    with up.running() as process:
        assert f"{up.port}/v2/runs/flow-run/" in re.sub(
            r"\s", "", run("prefect", "deployment", "run", "compare/misclass")
        )
        eventually(lambda: up.states("compare") == ["Failed"])
        [failed] = up.executions()
        assert (failed.info.status, failed.data.params["table"]) == ("FAILED", "absent.csv")
        assert f"{up.port}/v2/runs/flow-run/" in failed.data.tags["mlflow.note.content"]

        up.start("networks")
        eventually(lambda: any(Path("outputs/scheduled/networks/results").glob("*.npz")))
        family = descendants(process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) in (0, 130)
        assert all_gone(family)
    assert up.statuses() == ["FAILED", "KILLED"]
    assert "Traceback" not in printed()
    assert not Path("prefect.toml").exists()

    with up.running() as process:
        assert up.states("networks") == ["Cancelled"]
        up.start("networks")
        eventually(lambda: "units are done already" in printed())
        for hours in (3, 2, 1):  # as a schedule's slots, which wait because the study is running
            slot = {"scheduled_time": (datetime.now(UTC) - timedelta(hours=hours)).isoformat()}
            up.start("monitor", state={"type": "SCHEDULED", "state_details": slot})
        family = descendants(process)
        os.killpg(process.pid, signal.SIGKILL)
        assert all_gone(family)
    assert up.statuses() == ["FAILED", "KILLED", "RUNNING"]
    with closing(sqlite3.connect(".prefect/prefect.db")) as database, database:  # only Prefect's scheduler may set it
        database.execute("UPDATE flow_run SET auto_scheduled = 1 WHERE state_type = 'SCHEDULED'")

    with up.running():
        assert up.states("networks") == ["Cancelled", "Crashed"]
        eventually(lambda: up.states("monitor") == ["Skipped", "Skipped", "Retrain"])
        assert up.statuses() == ["FAILED", "KILLED", "KILLED", "FINISHED"]
        logs = up.post("logs/filter", logs={"level": {"ge_": 30}})
        assert any(log["message"].startswith("Verdict: retrain.") for log in logs)
