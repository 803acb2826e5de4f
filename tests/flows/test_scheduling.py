import os
import re
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
import pytest
import requests
import yaml

from misclass import compare
from misclass.tracking.links import runs_link
from misclass.tracking.store import TrackingStore
from tests.helpers import all_gone, descendants, eventually, free_port, mlflow_runs, started

pytestmark = pytest.mark.system


def addresses_listened_on(processes):
    addresses = set()
    for process in processes:
        for connection in process.net_connections():
            if connection.status == psutil.CONN_LISTEN:
                addresses.add(connection.laddr.ip)
    return addresses


@contextmanager
def up(port):
    """`make up`, which must listen on loopback alone and leave nothing behind after Ctrl-C. Yields Prefect's link."""
    with started(sys.executable, "-m", "flows.up", port, free_port()) as process:
        eventually(lambda: "Ctrl-C stops" in Path("process.log").read_text() or process.poll() is not None, 300)
        assert process.poll() is None, Path("process.log").read_text()
        [link] = re.findall(r"Prefect: (http\S+)", Path("process.log").read_text())
        yield link

        family = descendants(process)
        assert addresses_listened_on(family) == {"127.0.0.1"}
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) in (0, 130)
        assert all_gone(family)


@pytest.mark.slow
def test_a_run_from_the_ui_leads_to_its_report_and_a_schedule_and_an_edit_survive_a_restart(project, page):
    port = free_port()
    api = f"http://127.0.0.1:{port}/api"

    def deployment(flow):
        return requests.get(f"{api}/deployments/name/{flow}/misclass", timeout=30).json()

    def runs(flow):
        of_deployment = {"deployments": {"id": {"any_": [deployment(flow)["id"]]}}}
        return requests.post(f"{api}/flow_runs/filter", json=of_deployment, timeout=30).json()

    def completed(flow):
        time.sleep(0.5)
        flow_runs = runs(flow)
        assert not [run for run in flow_runs if run["state_type"] == "FAILED"], Path("process.log").read_text()
        return [run for run in flow_runs if run["state_type"] == "COMPLETED"]

    def start_run():
        page.get_by_role("button", name="Run", exact=True).click()
        page.get_by_text("Custom run").click()
        page.get_by_role("button", name="Select Choose").click()
        page.get_by_role("option", name="constant").click()
        page.keyboard.press("Escape")
        page.wait_for_timeout(1000)  # the form takes a value in after a pause
        page.get_by_role("button", name="Submit").click()

    def add_schedule():
        page.get_by_role("button", name="Schedule", exact=True).click()
        page.get_by_role("dialog").get_by_role("textbox", name="Value").fill("1")  # minute
        page.get_by_role("button", name="Save").click()

    def edit_seed():
        page.goto(page.url.partition("?")[0] + "/edit")
        page.get_by_role("spinbutton", name="seed").fill("7")
        page.wait_for_timeout(1000)  # the form takes a value in after a pause
        page.get_by_role("button", name="Save").click()

    def submit(form, flow, outcome):
        """On a busy machine Prefect's page can lose a submission, so try again as a person would."""
        for _ in range(4):
            page.goto(deployments_page)
            row = page.get_by_role("row").filter(has=page.get_by_text(flow, exact=True))
            row.get_by_role("link", name="misclass").click()
            page.get_by_role("button", name="Schedule", exact=True).wait_for()
            form()
            for _ in range(30):
                page.wait_for_timeout(500)
                effect = outcome()
                if effect:
                    return effect
        pytest.fail(f"{form.__name__} had no effect")

    with up(port) as deployments_page:
        assert deployment("boosting")["parameter_openapi_schema"]["properties"]["profile"]["enum"] == ["quick", "paper"]
        submit(start_run, "compare", lambda: runs("compare"))
        [finished] = eventually(lambda: completed("compare"), 300)
        assert finished["parameters"]["settings"]["methods"] == ["min-risk-logistic", "constant"]

        page.goto(deployments_page.replace("/deployments", f"/runs/flow-run/{finished['id']}"))
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("Comparison on data/example_loans.csv").first.click()
        page.get_by_role("cell", name="cost-blind").first.wait_for()
        page.get_by_text("It is now the champion").wait_for()
        report, winner = (
            page.get_by_role("link", name=name).get_attribute("href")
            for name in ("Open the report", "min-risk-logistic")
        )
        page.goto(report)
        page.frame_locator("iframe").get_by_text("The cheapest decisions for example_loans.csv").wait_for()
        page.goto(winner)
        page.get_by_text("savings_vs_blind").first.wait_for()
        page.get_by_text(finished["name"]).first.wait_for()

        submit(edit_seed, "networks", lambda: deployment("networks")["parameters"]["seed"] == 7)
        [schedule] = submit(add_schedule, "networks", lambda: deployment("networks")["schedules"])
        assert not schedule["parameters"], "they would replace the deployment's"
        page.goto("about:blank")

    with up(port):
        assert "networks keeps what was edited in its form, in place of params.yaml: seed." in (
            Path("process.log").read_text()
        )
        assert eventually(lambda: completed("networks"), 300)[0]["auto_scheduled"]
        [kept_schedule] = deployment("networks")["schedules"]
        assert kept_schedule["schedule"] == schedule["schedule"]
        assert kept_schedule["active"]
    assert [run.data.params["seed"] for run in mlflow_runs("networks")] == ["7", "7"]


@pytest.mark.slow
def test_the_schedule_in_the_params_evaluates_the_champion_retrains_it_and_draws_its_cost(project, page):
    past, later = (pd.read_csv(f"data/example_{name}.csv") for name in ("loans", "later_loans"))
    pd.concat([past, later]).to_csv("data/all.csv", index=False)
    options = {"methods": "min-risk-logistic", "repeats": 1, "jobs": 1, "drop": "applied", "ids": "loan_id"}
    compare(past.drop(columns="outcome"), past.outcome, "data/example_costs.csv", register_as="loans", **options)

    params = yaml.safe_load(Path("params.yaml").read_text())
    roles = {"table": "data/all.csv", "target": "outcome", "id": "loan_id"}
    params["compare"] |= roles | {"costs": "data/example_costs.csv", "drop": ["applied"], "register_as": None}
    params["compare"]["accept"] = ["young_outcomes"]  # the latest loans have no outcome yet
    params["evaluate"] = roles | {"model": "models:/loans@champion", "time": "applied"}
    params["evaluate"] |= {"schedule": "* * * * *", "retrain": True}
    Path("params.yaml").write_text(yaml.safe_dump(params))

    port = free_port()
    api = f"http://127.0.0.1:{port}/api"
    with up(port):

        def finished_runs():
            time.sleep(1)
            ended = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
            query = {"flows": {"name": {"any_": ["monitor"]}}, "flow_runs": ended}
            return [
                run["state_type"] for run in requests.post(f"{api}/flow_runs/filter", json=query, timeout=30).json()
            ]

        eventually(lambda: len(finished_runs()) >= 2, 600)
        assert set(finished_runs()) == {"COMPLETED"}, Path("process.log").read_text()

        [run] = mlflow_runs("evaluate")
        client = TrackingStore().client
        assert [point.value for point in client.get_metric_history(run.info.run_id, "model_version")][:2] == [1, 2]
        assert [point.value for point in client.get_metric_history(run.info.run_id, "rows")][:2] == [800, 130]

        [mlflow] = re.findall(r"MLflow: (http://[^/]+)", Path("process.log").read_text())
        page.goto(runs_link(mlflow, run.info.experiment_id, run.info.run_id))
        page.get_by_role("tab", name="Model metrics").click()
        page.get_by_role("heading", name="cost_expected").wait_for()
        page.locator(".js-plotly-plot").first.wait_for()
        page.screenshot(path="charts.png")
        page.goto("about:blank")
