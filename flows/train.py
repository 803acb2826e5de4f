"""Training: every method under every cost setting, a task for each data set and repeat."""

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import show
from flows.common import reporting, run_flow
from flows.tasks import as_tasks, threads
from misclass.params import Params
from misclass.studies import training
from misclass.studies.data import Prepared


@flow(flow_run_name="train {study}", task_runner=threads())
@reporting()
def train(params: Params, study: str) -> None:
    """Compute the missing results, and log them to MLflow."""
    request = params.request(study)
    prepared = Prepared.read(OUTPUTS / study / "data")
    tracked = training.train(request, prepared, OUTPUTS / study / "results", as_tasks)
    show(f"Runs of the {study} study", None, tracked)


if __name__ == "__main__":
    run_flow(train)
