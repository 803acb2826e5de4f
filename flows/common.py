"""What the flows share: units as tasks, results as artifacts, and quieter logs."""

import logging
import os
import queue
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd
from loky.process_executor import ShutdownExecutorError
from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from misclass.errors import MisclassError
from misclass.tracking import MLFLOW_PORT
from misclass.tracking.servers import HOST
from misclass.tracking.store import URI_VARIABLE
from misclass.tracking.ui import runs_link

if TYPE_CHECKING:
    from misclass.tracking.runs import Tracked

UI_VARIABLE = "MISCLASS_MLFLOW_UI"  # `make up` sets it to the address of its MLflow UI
_DEFAULT_UI = f"http://{HOST}:{MLFLOW_PORT}"  # where `misclass ui` puts it
_MOST_THREADS = 512
_MOST_RUN_LINKS = 60
_ERRORS_WITHOUT_TRACEBACK = (MisclassError, KeyboardInterrupt, ShutdownExecutorError)


def threads() -> TaskRunner[Any]:
    """The task runner for a flow that uses `as_tasks`.

    Threads will do, since the tasks only wait on our own pool. Prefect's process runner is slow and hangs on Ctrl-C.
    """
    return ThreadPoolTaskRunner(max_workers=_MOST_THREADS)


def as_tasks(compute: Callable[[str], None], names: list[str], width: int) -> Iterator[str]:
    """The runner's `Spread` for a flow: run each unit as a Prefect task, and yield its name when it is done.

    Parameters
    ----------
    compute : callable
        Computes and stores the unit of a name.
    names : list of str
        The units, in the order to start them.
    width : int
        How many run at a time.
    """

    # Resuming is done from our own files, since Prefect's cache does not notice a change of the code.
    @task(name="unit", task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
    def unit(name: str) -> None:
        compute(name)

    waiting = deque(names)
    running: dict[str, PrefectFuture[None]] = {}
    finished: queue.SimpleQueue[str] = queue.SimpleQueue()

    def start(name: str) -> None:
        running[name] = unit.submit(name)
        running[name].add_done_callback(lambda _: finished.put(name))

    while waiting or running:
        while waiting and len(running) < width:
            start(waiting.popleft())
        finished_name = finished.get()
        running.pop(finished_name).result()  # raises what the task raised
        yield finished_name


def show(title: str, table: pd.DataFrame | None, tracked: "Tracked | None" = None, lines: tuple[str, ...] = ()) -> None:
    """Put a result on the flow run's page, as an artifact.

    Parameters
    ----------
    title : str
        The heading.
    table : DataFrame or None
        Shown without its index.
    tracked : Tracked, optional
        The MLflow runs to link to.
    lines : tuple of str
        Paragraphs to put before the table.
    """
    paragraphs = [f"# {_escaped(title)}"]
    paragraphs += [_escaped(line) for line in lines]
    if table is not None:
        paragraphs.append(_markdown_table(table))
    if tracked is not None and tracked.experiment:
        paragraphs += _links_to_runs(tracked.experiment, tracked.run_ids)
    create_markdown_artifact("\n\n".join(paragraphs), key="result", description=title)


def _escaped(value: object) -> str:
    """Markdown that shows the value as it is, on one line."""
    if isinstance(value, float):
        return f"{value:.4g}"
    one_line = " ".join(str(value).split())
    return re.sub(r"([^\w .,-]|_)", r"\\\1", one_line)


def _markdown_table(table: pd.DataFrame) -> str:
    header = _markdown_row(table.columns)
    rule = _markdown_row("---" for _ in table.columns)
    body = [_markdown_row(row) for row in table.to_numpy()]
    return "\n".join([header, rule, *body])


def _markdown_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(_escaped(cell) for cell in cells) + " |"


def _links_to_runs(experiment_id: str, run_ids: dict[str, str]) -> list[str]:
    """Two paragraphs: a link to the run table, and a list of the first runs."""
    ui_address = _mlflow_ui_address()
    run_table = f"[All {len(run_ids)} runs in MLflow]({runs_link(ui_address, experiment_id)})"
    first_runs = [
        f"- [{_escaped(name)}]({runs_link(ui_address, experiment_id, run_id)})"
        for name, run_id in islice(run_ids.items(), _MOST_RUN_LINKS)
    ]
    return [run_table, "\n".join(first_runs)]


def _mlflow_ui_address() -> str:
    if os.environ.get(UI_VARIABLE):
        return os.environ[UI_VARIABLE]

    tracking_uri = os.environ.get(URI_VARIABLE, "")
    if tracking_uri.startswith("http"):
        without_login = re.sub("//.*@", "//", tracking_uri)
        return without_login.rstrip("/")
    return _DEFAULT_UI


def quieten() -> None:
    """Keep Prefect from printing a traceback for a user's mistake, and two lines for every unit."""
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_drop_needless_traceback)
    logging.getLogger("prefect.task_runs").setLevel(logging.WARNING)
    logging.getLogger("misclass").setLevel(logging.INFO)


def _drop_needless_traceback(record: logging.LogRecord) -> bool:
    """A logging filter that lets every record through."""
    if record.exc_info:
        _, error, _ = record.exc_info
        if isinstance(error, _ERRORS_WITHOUT_TRACEBACK):
            record.exc_info = None
    return True
