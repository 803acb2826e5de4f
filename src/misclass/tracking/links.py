"""Links into MLflow's UI, and the Markdown that both UIs show them in."""

import html
import re

PLANS_TAG = "misclass.plans"  # of a cell's run: the hashes of the plans that it is part of
SAME_UI = "."  # in place of the UI's address, in a text that the UI itself shows
_MODE = "workflowType=machine_learning"  # without it, MLflow opens a page that has no runs


def runs_link(ui_address: str, experiment_id: str, run_id: str | None = None) -> str:
    """The page of an experiment's run table, or of one of its runs."""
    page = f"{ui_address}/#/experiments/{experiment_id}/runs"
    if run_id:
        page += f"/{run_id}"
    return f"{page}?{_MODE}"


def view_link(ui_address: str, experiment_id: str, view: str) -> str:
    """An experiment's run table in a saved view. A plan's hash names the view of that plan's runs."""
    return f"{runs_link(ui_address, experiment_id)}&viewStateShareKey={view}"


def plan_filter(plan: str) -> str:
    """The search that finds the runs of one plan."""
    return f"tags.`{PLANS_TAG}` LIKE '%{plan}%'"


def report_link(ui_address: str, experiment_id: str, run_id: str) -> str:
    """The page that shows a run's `report.html`."""
    return runs_link(ui_address, experiment_id, f"{run_id}/artifacts/report.html")


def escape_markdown(text: str) -> str:
    """Write Markdown that shows the text as it is, on one line.

    MLflow takes a backslash only before some characters, so the others become HTML entities.
    """
    one_line = html.escape(" ".join(text.split()), quote=False)
    escaped = re.sub(r"([\\`*_\[\]()#+|~])", r"\\\1", one_line)
    return re.sub(r"^(\d+(?=\. )|(?=-[ -]))", r"\1\\", escaped)  # `1. `, `- ` and `--` would start a list or a rule
