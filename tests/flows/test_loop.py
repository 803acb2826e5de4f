"""The guide's loop on PostgreSQL, through a change in the world, to a new champion that is being served."""

import json
import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import sqlalchemy

from misclass.params import Params
from tests.guide import IN_PRODUCTION, run_shell_blocks
from tests.helpers import ROOT, eventually, mlflow_runs
from tests.servers import PASSWORD
from tests.serving.apps import post_rows, served

pytestmark = pytest.mark.system

TABLES = runpy.run_path(str(ROOT / "docs" / "make_guide_tables.py"))


@pytest.fixture
def shop(postgresql):
    engine = sqlalchemy.create_engine(postgresql)
    for name, table in TABLES["shop_tables"](np.random.default_rng(0)).items():
        table.to_sql(name, engine, index=False)
    yield engine
    engine.dispose()


@pytest.fixture
def guide(postgresql):
    return IN_PRODUCTION.replace("sqlite:///shop.db", postgresql)


@pytest.fixture
def monitor(guide, import_flows, store):
    """The flows' own steps, without a Prefect server. `test_scheduling.py` runs them on a real one."""
    Path("params.yaml").write_text(re.search(r"```yaml\n(.*?)```", guide, re.DOTALL)[1] + "run: {jobs: 1}")
    params, flow, comparing = Params.read(Path("params.yaml")), import_flows("monitor"), import_flows("compare")
    with (
        mock.patch.multiple(flow, show=mock.DEFAULT, compare=comparing.compare.fn),
        mock.patch.multiple(comparing, show=mock.DEFAULT, as_tasks=None),
        mock.patch("flows.common.quieten"),
    ):
        yield lambda: flow.monitor.fn(params.evaluate, params.run, True, params.compare, decide=params.predict).data


def cost_of(actions, orders):
    return np.where(np.asarray(actions) == "review", 4, orders.amount * (orders.outcome == "fraud")).mean()


def answer(client, orders):
    response = post_rows(client, *orders.drop(columns="outcome").to_dict("records"))
    assert response.status_code == 200
    return response.json()


def keep_asking(client, orders, is_over):
    """Give the version that answered each id."""
    versions = {}
    while not is_over.wait(0.5):
        order_id = f"live{len(versions)}"
        versions[order_id] = answer(client, orders.iloc[[len(versions)]].assign(order_id=order_id))["model"]
    return versions


def test_the_loop_ends_in_a_cheaper_champion_that_is_being_served(shop, guide, postgresql, monitor):
    run_shell_blocks(guide)
    done = pd.read_sql("SELECT * FROM orders JOIN actions USING (order_id) JOIN settled USING (order_id)", shop)
    summary = json.loads(Path("shop_checked/summary.json").read_text())
    [tighter_limit] = summary["departures"]
    assert (summary["verdict"], summary["join"]["matched"]) == ("keep", len(done))
    assert summary["cost"] == pytest.approx(cost_of(done.prediction, done))
    assert tighter_limit["cost"] == pytest.approx(summary["cost"] - summary["model_cost"])
    assert tighter_limit["cost"] > 0

    rng, is_over = np.random.default_rng(1), Event()
    later, unseen = (TABLES["orders"](rng, 1500, first_id, has_changed=True) for first_id in (4000, 6000))
    later.drop(columns="outcome").to_sql("orders", shop, index=False, if_exists="append")
    later[["order_id", "outcome"]].to_sql("settled", shop, index=False, if_exists="append")
    with served("models:/orders@champion", log=postgresql, reload_seconds=0.5) as client, ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking, client, unseen, is_over)
        try:
            assert monitor() == "retrain"
            assert eventually(lambda: answer(client, unseen[1:2])["model"] == "models:/orders/2", 60)
        finally:
            is_over.set()
        actions = [row["prediction"] for row in answer(client, unseen)["predictions"]]

    log = pd.read_sql("SELECT id, model, action FROM decisions", shop).set_index("id")
    assert asking.result() == log.model[log.index.str.startswith("live")].to_dict()
    assert cost_of(actions, unseen) < 0.7 * cost_of(log.action[later.order_id], later)
    assert pd.read_sql("SELECT order_id FROM actions", shop).order_id.tolist() == [*done.order_id, *later.order_id]

    [evaluation] = [run for run in mlflow_runs("executions") if "misclass.verdict" in run.data.tags]
    assert json.loads(evaluation.inputs.dataset_inputs[0].dataset.source)["outcomes_query"] == "SELECT * FROM settled"
    written = [file for file in Path().rglob("*") if file.is_file() and file.name != "params.yaml"]
    assert [file for file in written if PASSWORD.encode() in file.read_bytes()] == []
