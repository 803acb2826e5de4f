"""Training: every method under every cost setting, a task for each data set and repeat."""

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import show
from flows.common import report_progress, run_flow
from flows.tasks import as_tasks, threads
from misclass.papers import training
from misclass.papers.data import read_variants
from misclass.params import Params


@flow(flow_run_name="train {study}", task_runner=threads())
@report_progress()
def train(params: Params, study: str) -> None:
    """Compute the missing results, and log them to MLflow."""
    request = params.request(study)
    data = read_variants(request, OUTPUTS / study / "data")
    tracked = training.train(request, data, OUTPUTS / study / "results", as_tasks)
    show(f"Runs of the {study} study", None, tracked)


if __name__ == "__main__":
    run_flow(train)
