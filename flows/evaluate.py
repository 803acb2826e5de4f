"""Statistical evaluation: a study's tables, tests, figures and report."""

from prefect import flow

from flows import OUTPUTS
from flows.common import quieten, show
from flows.stage import run_stage
from misclass.files import write_bytes
from misclass.params import Params
from misclass.studies import evaluating
from misclass.tracking.runs import Tracked


@flow(flow_run_name="evaluate {study}")
def evaluate(study: str) -> None:
    """Read the results and write the report and DVC's metrics."""
    quieten()
    folder = OUTPUTS / study
    summary = evaluating.evaluate(folder / "results", folder / "report")

    metrics = summary.table.to_json(orient="index", indent=1, double_precision=4)
    write_bytes(folder / "metrics.json", metrics.encode())

    show(f"The {study} study", summary.table.reset_index(), Tracked())
    print(f"Report: {folder / 'report' / 'report.html'}")


def _stage(_: Params, study: str) -> None:
    """The results carry their own settings, so `params.yaml` plays no part."""
    evaluate(study)


if __name__ == "__main__":
    run_stage(_stage)
