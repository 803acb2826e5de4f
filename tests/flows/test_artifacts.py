import os
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

from misclass.tracking.runs import Tracked


@pytest.fixture
def artifacts(import_flows):
    module = import_flows("artifacts")
    with mock.patch.multiple(module, create_markdown_artifact=mock.DEFAULT, create_link_artifact=mock.DEFAULT):
        yield module


def shown_markdown(artifacts, *arguments, **options):
    artifacts.show(*arguments, **options)
    [markdown] = artifacts.create_markdown_artifact.call_args.args
    return markdown


def test_a_users_text_stays_text_in_an_artifact(artifacts):
    table = pd.DataFrame({"method": ["a|b\n<i>"], "mean_cost": [1.23456]})
    assert shown_markdown(artifacts, "On *x*", table, Tracked(), ("[a](b)",), "Per row.").splitlines() == [
        r"# On \*x\*",
        "",
        r"\[a\]\(b\)",
        "",
        "Per row.",
        "",
        r"| method | mean\_cost |",
        "| --- | --- |",
        r"| a\|b &lt;i&gt; | 1.235 |",
    ]


def test_links_lead_to_the_tracking_server_without_its_password(artifacts):
    os.environ["MLFLOW_TRACKING_URI"] = "http://ann:secret@127.0.0.1:5055/"
    markdown = shown_markdown(artifacts, "Runs", None, Tracked("3", {"bp": "abc"}, "def", "4", "f00"), report=Path("a"))
    assert "(http://127.0.0.1:5055/#/experiments/4/runs/def/artifacts/report.html?" in markdown
    assert "/3/runs?workflowType=machine_learning&viewStateShareKey=f00)" in markdown
    assert "- [bp](http://127.0.0.1:5055/#/experiments/3/runs/abc?workflowType=machine_learning)" in markdown
    assert "secret" not in markdown


def test_without_mlflow_each_flow_run_keeps_a_copy_of_its_report(artifacts, monkeypatch):
    for flow_run_id in ("first", "second"):
        monkeypatch.setenv("PREFECT__RUNTIME__FLOW_RUN__ID", flow_run_id)
        Path("report.html").write_text(flow_run_id)
        assert flow_run_id in shown_markdown(artifacts, "A study", None, Tracked(), report=Path("report.html"))
    assert {path.read_text() for path in Path("outputs/reports").iterdir()} == {"first", "second"}
