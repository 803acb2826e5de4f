"""The stages of `make sweep`: each paper's claims under a fixed grid of readings, and its open questions."""

from pathlib import Path

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import show_study
from flows.common import report_progress, run_flow
from flows.tasks import as_tasks, threads
from misclass._utils.options import RunOptions
from misclass.papers.workflow import run_study
from misclass.params import Params, SweepParams

GRIDS = Path("sweep", "params.yaml")


@flow(flow_run_name="sweep {study}", task_runner=threads())
@report_progress()
def sweep(study: str, run: RunOptions) -> None:
    """Compute the missing results of a study's grids, and write their report."""
    folder = OUTPUTS / "sweep" / study
    request = SweepParams.read(GRIDS).requests(run)[study]
    summary, tracked = run_study(request, folder / "report", as_tasks, results_folder=folder / "results")

    report = folder / "report" / "report.html"
    show_study(f"The sweep of the {study} study", summary, tracked, report)
    print(f"{summary.verdicts}\nReport: {report}")


def _stage(params: Params, study: str) -> None:
    """`params.yaml` only says where the work runs."""
    sweep(study, params.run)


if __name__ == "__main__":
    run_flow(_stage)
