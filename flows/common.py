"""What the flows share: units as tasks, results as artifacts, and quieter logs."""

import logging
import os
import queue
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pandas as pd
from loky.process_executor import ShutdownExecutorError
from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from misclass.errors import MisclassError
from misclass.tracking.runs import Tracked
from misclass.tracking.servers import HOST, runs_link

UI_VARIABLE = "MISCLASS_MLFLOW_UI"
_MOST_LINKS = 60
_EXPECTED = (MisclassError, KeyboardInterrupt, ShutdownExecutorError)


def threads() -> Any:
    """The tasks only wait on our own pool. Prefect's process runner is slow and hangs on Ctrl-C."""
    return ThreadPoolTaskRunner(max_workers=512)


def as_tasks(compute: Callable[[str], None], names: list[str], width: int) -> Iterator[str]:
    """Run each unit as a task, `width` at a time. Resuming is done from our own files, never Prefect's cache."""

    @task(name="unit", task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
    def unit(name: str) -> None:
        compute(name)

    done, waiting, running = queue.SimpleQueue[str](), iter(names), dict[str, Any]()
    for _ in names:
        for name in islice(waiting, width - len(running)):
            running[name] = unit.submit(name)
            running[name].add_done_callback(lambda _, name=name: done.put(name))
        running.pop(finished := done.get()).result()
        yield finished


def _plain(value: object) -> str:
    """Markdown that shows the value as it is."""
    return (
        f"{value:.4g}" if isinstance(value, float) else re.sub(r"([^\w .,-]|_)", r"\\\1", " ".join(str(value).split()))
    )


def show(title: str, table: pd.DataFrame | None, tracked: Tracked, lines: tuple[str, ...] = ()) -> None:
    """Put a result table and links to its MLflow runs on the flow run's page."""
    parts = [f"# {_plain(title)}", *map(_plain, lines)]
    if table is not None:
        rows = [list(map(_plain, row)) for row in [table.columns, *table.to_numpy()]]
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * table.shape[1], *rows[1:]]))
    if tracked.experiment:
        uri = os.environ.get("MLFLOW_TRACKING_URI", "").rstrip("/")
        ui = os.environ.get(UI_VARIABLE) or (
            re.sub("//.*@", "//", uri) if uri.startswith("http") else f"http://{HOST}:5000"
        )
        parts.append(f"[All {len(tracked.run_ids)} runs in MLflow]({runs_link(ui, tracked.experiment)})")
        some = islice(tracked.run_ids.items(), _MOST_LINKS)
        parts.append("\n".join(f"- [{_plain(name)}]({runs_link(ui, tracked.experiment, run)})" for name, run in some))
    create_markdown_artifact("\n\n".join(parts), key="result", description=title)


def quieten() -> None:
    """Keep Prefect from printing a traceback for a user's mistake, and two lines for every unit."""

    def without_traceback(record: logging.LogRecord) -> bool:
        if record.exc_info and isinstance(record.exc_info[1], _EXPECTED):
            record.exc_info = None
        return True

    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(without_traceback)
    logging.getLogger("prefect.task_runs").setLevel(logging.WARNING)
    logging.getLogger("misclass").setLevel(logging.INFO)
