import importlib
import logging
import os
from unittest import mock

import pandas as pd
import pytest

from misclass import MisclassError
from misclass.tracking.runs import Tracked


@pytest.fixture
def common():
    """Importing the flows sets Prefect's variables, which must not reach the other tests' processes."""
    with mock.patch.dict(os.environ):
        yield importlib.import_module("flows.common")


def shown_markdown(common, *arguments):
    with mock.patch.object(common, "create_markdown_artifact") as create:
        common.show(*arguments)
    [markdown] = create.call_args.args
    return markdown


def test_a_users_text_stays_text_in_an_artifact(common):
    table = pd.DataFrame({"method": ["a|b\n<i>"], "mean_cost": [1.23456]})
    assert shown_markdown(common, "On *x*", table, Tracked(), ("[a](b)",)).splitlines() == [
        r"# On \*x\*",
        "",
        r"\[a\]\(b\)",
        "",
        r"| method | mean\_cost |",
        "| --- | --- |",
        r"| a\|b \<i\> | 1.235 |",
    ]


def test_links_lead_to_the_tracking_server_without_its_password(common):
    os.environ["MLFLOW_TRACKING_URI"] = "http://ann:secret@127.0.0.1:5055/"
    markdown = shown_markdown(common, "Runs", None, Tracked("3", {"bp": "abc"}))
    assert "- [bp](http://127.0.0.1:5055/#/experiments/3/runs/abc?workflowType=machine_learning)" in markdown
    assert "secret" not in markdown


@pytest.mark.parametrize(("error", "keeps_traceback"), [(MisclassError("A typo."), False), (KeyError("a bug"), True)])
def test_only_a_bug_keeps_its_traceback(common, error, keeps_traceback):
    record = logging.makeLogRecord({"exc_info": (type(error), error, None)})
    assert common._drop_needless_traceback(record)
    assert bool(record.exc_info) == keeps_traceback
