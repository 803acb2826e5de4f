"""MLflow's UI on the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from misclass.tracking.links import runs_link, view_link
from misclass.tracking.servers import HOST, run_server
from misclass.tracking.store import EXECUTIONS, TrackingStore
from misclass.tracking.views import ALL_RUNS, view_tag

if TYPE_CHECKING:
    from mlflow.entities import Experiment


class RunningUI(NamedTuple):
    """Where MLflow's UI is.

    Attributes
    ----------
    address : str
        Its front page, which shows no runs.
    start_page : str
        The table of the executions or, in a store that has runs but none of those, the latest experiment's.
    run_tables : dict of str to str
        The page of each experiment's runs, by the experiment's name, latest first.
    """

    address: str
    start_page: str
    run_tables: dict[str, str]


@contextmanager
def run_ui(port: int) -> Iterator[RunningUI]:
    """Run MLflow's UI on the store, on this port. A store that is a tracking server has its own UI."""
    store = TrackingStore()
    with store.session():
        executions = store.experiment(EXECUTIONS)
        has_executions = store.client.search_runs([executions], max_results=1)
        # "Default" is MLflow's own, which stays empty.
        experiments = [experiment for experiment in store.client.search_experiments() if experiment.name != "Default"]
    others = [experiment.experiment_id for experiment in experiments if experiment.experiment_id != executions]
    first = others[0] if others and not has_executions else executions

    with _ui_address(store, port) as address:
        run_tables = {experiment.name: _run_table(address, experiment) for experiment in experiments}
        yield RunningUI(address, runs_link(address, first), run_tables)


def _run_table(address: str, experiment: "Experiment") -> str:
    if view_tag(ALL_RUNS) in experiment.tags:
        return view_link(address, experiment.experiment_id, ALL_RUNS)
    return runs_link(address, experiment.experiment_id)


@contextmanager
def _ui_address(store: TrackingStore, port: int) -> Iterator[str]:
    if store.server:
        yield store.server
        return

    arguments = ["server", "--workers", "1", "--no-serve-artifacts"]
    variables = {"MLFLOW_BACKEND_STORE_URI": store.uri}  # it may hold a password, and all users can read a command line
    with run_server("mlflow", arguments, port, "/health", variables):
        yield f"http://{HOST}:{port}"
