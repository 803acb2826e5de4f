"""Statistical evaluation: a study's tables, tests, figures and report."""

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import show_study
from flows.common import report_progress, run_flow
from misclass._utils.files import write_bytes
from misclass.papers import evaluation
from misclass.papers.mlflow_runs import log_later_report
from misclass.params import Params


@flow(flow_run_name="evaluate {study}")
@report_progress()
def evaluate(study: str, track: bool = True) -> None:
    """Read the results and write the report and DVC's metrics."""
    folder = OUTPUTS / study
    summary = evaluation.evaluate(folder / "results", folder / "report")

    metrics = summary.table.to_json(orient="index", indent=1, double_precision=4)
    write_bytes(folder / "metrics.json", metrics.encode())

    report = folder / "report" / "report.html"
    tracked = log_later_report(folder / "results", report.parent, summary) if track else None
    show_study(f"The {study} study", summary, tracked, report)
    print(f"Report: {report}")


def _stage(params: Params, study: str) -> None:
    """The results carry their own settings, so `params.yaml` only says whether to log the report."""
    evaluate(study, params.run.track)


if __name__ == "__main__":
    run_flow(_stage)
