"""Training: every method under every cost setting, a task for each data set and repeat."""

from prefect import flow

from flows import OUTPUTS
from flows.common import as_tasks, quieten, show, threads
from flows.stage import run_stage
from misclass.params import Params
from misclass.studies import workflow as studying
from misclass.studies.data import Prepared


@flow(flow_run_name="train {study}", task_runner=threads())
def train(params: Params, study: str) -> None:
    """Compute the missing results, and log them to MLflow."""
    quieten()
    folder = OUTPUTS / study
    tracked = studying.train(study, params, Prepared.read(folder / "data"), folder / "results", as_tasks)
    show(f"Runs of the {study} study", None, tracked)


if __name__ == "__main__":
    run_stage(train)
