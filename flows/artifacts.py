"""A flow run's result on its page in Prefect, with links to its report and into MLflow."""

import os
import shutil
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from prefect.artifacts import create_link_artifact, create_markdown_artifact
from prefect.runtime import flow_run

from flows import OUTPUTS
from misclass._utils.files import replace_atomically
from misclass._utils.object_stores import is_object_store
from misclass._utils.passwords import without_passwords
from misclass.errors import MisclassError
from misclass.runner.progress import log
from misclass.tracking import MLFLOW_PORT
from misclass.tracking.links import escape_markdown, report_link, runs_link, view_link
from misclass.tracking.servers import HOST
from misclass.tracking.store import URI_VARIABLE, server_at

if TYPE_CHECKING:
    from misclass.papers.outcome import Summary
    from misclass.tracking.runs import Tracked

UI_VARIABLE = "MISCLASS_MLFLOW_UI"  # `make up` sets it to the address of its MLflow UI
_KEPT_REPORTS = OUTPUTS / "reports"  # of the flow runs that do not log to MLflow
_MOST_RUN_LINKS = 60


def require_local_report(out: str) -> None:
    """Refuse an address as a flow's folder, before the work."""
    if is_object_store(out):
        raise MisclassError("A flow shows its report from this machine, so out must be a folder here.")


def show(
    title: str,
    table: pd.DataFrame | None,
    tracked: "Tracked | None" = None,
    lines: Sequence[str] = (),
    caption: str = "",
    report: Path | None = None,
) -> None:
    """Put a result on the flow run's page, as an artifact.

    Parameters
    ----------
    title : str
        The heading.
    table : DataFrame or None
        Shown without its index.
    tracked : Tracked, optional
        The MLflow runs to link to.
    lines : sequence of str
        Paragraphs to put before the table.
    caption : str
        What the table's numbers are.
    report : Path, optional
        The page that the flow wrote, and the next will replace. Its lasting copy is linked, or else made now.
    """
    title = without_passwords(title)  # it may name a table by its address
    paragraphs = [f"# {escape_markdown(title)}"]
    if report is not None:
        paragraphs.append(_kept_report(report, tracked))
    paragraphs += [escape_markdown(line) for line in lines if line]
    if table is not None:
        paragraphs += [escape_markdown(caption), _markdown_table(table)]
    if tracked is not None:
        paragraphs += _links_to_runs(tracked)
    create_markdown_artifact("\n\n".join(filter(None, paragraphs)), key="result", description=escape_markdown(title))


def show_study(title: str, summary: "Summary", tracked: "Tracked | None", report: Path) -> None:
    """Show a study's verdicts and main figures."""
    show(title, summary.table.reset_index(), tracked, [summary.verdicts], summary.legend, report)


def _kept_report(report: Path, tracked: "Tracked | None") -> str:
    """Say in the log and in an artifact where the report stays, and give that as Markdown."""
    if tracked is None or not (tracked.execution and tracked.execution_experiment):
        copy = _KEPT_REPORTS / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{flow_run.id}.html"
        with replace_atomically(copy) as draft:
            shutil.copyfile(report, draft)
        log.info("This run's report is kept as %s", copy)
        return escape_markdown(f"Report: {copy}")

    link = report_link(_mlflow_ui_address(), tracked.execution_experiment, tracked.execution)
    create_link_artifact(link, "Open the report", key="report", description="This run's report")
    log.info("This run's report is kept at %s", link)
    return f"[**Open the report**]({link})"


def _markdown_table(table: pd.DataFrame) -> str:
    header = _markdown_row(table.columns)
    rule = "|" + " --- |" * len(table.columns)
    body = [_markdown_row(row) for row in table.to_numpy()]
    return "\n".join([header, rule, *body])


def _markdown_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(_markdown_cell, cells)) + " |"


def _markdown_cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.4g}"
    return escape_markdown(str(value))


def _links_to_runs(tracked: "Tracked") -> list[str]:
    """Paragraphs with links to the execution's run, to the table of its cells' runs, and to the first of those."""
    if tracked.experiment is None:
        return []
    ui_address = _mlflow_ui_address()
    paragraphs = []
    if tracked.execution and tracked.execution_experiment:
        link = runs_link(ui_address, tracked.execution_experiment, tracked.execution)
        paragraphs.append(f"[This execution in MLflow]({link})")
    if tracked.plan:
        paragraphs.append(f"[The table of its runs]({view_link(ui_address, tracked.experiment, tracked.plan)})")
    first_runs = [
        f"- [{escape_markdown(name)}]({runs_link(ui_address, tracked.experiment, run_id)})"
        for name, run_id in islice(tracked.run_ids.items(), _MOST_RUN_LINKS)
    ]
    return [*paragraphs, "\n".join(first_runs)]


def _mlflow_ui_address() -> str:
    local_ui = f"http://{HOST}:{os.environ.get('MLFLOW_PORT') or MLFLOW_PORT}"  # where `make up` will put it
    return os.environ.get(UI_VARIABLE) or server_at(os.environ.get(URI_VARIABLE, "")) or local_ui
