"""MLflow's UI on the store, and links into it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from misclass.tracking.servers import HOST, running_server
from misclass.tracking.store import TrackingStore


class RunningUI(NamedTuple):
    """Where MLflow's UI is.

    Attributes
    ----------
    address : str
        Its front page.
    run_tables : dict of str to str
        The page of each experiment's runs, by the experiment's name, latest first.
    """

    address: str
    run_tables: dict[str, str]


@contextmanager
def running_ui(port: int) -> Iterator[RunningUI]:
    """Run MLflow's UI on the store, on this port. A store that is a tracking server has its own UI."""
    store = TrackingStore()
    with store.session():
        experiments = store.client.search_experiments()

    with _ui_address(store, port) as address:
        run_tables = {
            experiment.name: runs_link(address, experiment.experiment_id)
            for experiment in experiments
            if experiment.name != "Default"  # MLflow's own, which stays empty
        }
        yield RunningUI(address, run_tables)


def runs_link(ui_address: str, experiment_id: str, run_id: str | None = None) -> str:
    """The page of an experiment's run table, or of one of its runs."""
    page = f"{ui_address}/#/experiments/{experiment_id}/runs"
    if run_id:
        page += f"/{run_id}"
    return f"{page}?workflowType=machine_learning"  # without it, MLflow opens a page that has no runs


@contextmanager
def _ui_address(store: TrackingStore, port: int) -> Iterator[str]:
    if store.uri.startswith(("http://", "https://")):
        yield store.uri.rstrip("/")
        return

    arguments = ["server", "--backend-store-uri", store.uri, "--workers", "1", "--no-serve-artifacts"]
    with running_server("mlflow", arguments, port, health_path="/health"):
        yield f"http://{HOST}:{port}"
