"""Statistical evaluation: a study's tables, tests, figures and report."""

from prefect import flow

from flows import OUTPUTS
from flows.common import quieten, show
from flows.stage import run_stage
from misclass.files import write_bytes
from misclass.studies import workflow as studying


@flow(flow_run_name="evaluate {study}")
def evaluate(study: str) -> None:
    """Read the results and write the report and DVC's metrics."""
    quieten()
    folder = OUTPUTS / study
    summary = studying.evaluate(folder / "results", folder / "report")
    write_bytes(folder / "metrics.json", summary.to_json(orient="index", indent=1, double_precision=4).encode())
    show(f"The {study} study", summary.reset_index(), studying.Tracked())
    print(f"Report: {folder / 'report' / 'report.html'}")


if __name__ == "__main__":
    run_stage(lambda _, study: evaluate(study))
