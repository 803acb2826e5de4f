"""Watching a model in use. `python -m flows.monitor` does it once, and `make up` on a schedule."""

import time
from pathlib import Path

import pandas as pd
from prefect import flow

from flows.artifacts import show
from flows.common import reporting, run_flow
from flows.compare import compare
from misclass.comparison.settings import TableComparison
from misclass.errors import MisclassError
from misclass.monitoring.history import log_evaluation
from misclass.monitoring.intake import NoNewRowsError
from misclass.monitoring.result import Evaluation
from misclass.monitoring.settings import TableEvaluation
from misclass.monitoring.workflow import evaluate_files
from misclass.params import Params
from misclass.settings import Execution
from misclass.tracking.locating import registered

_CAPTION = (
    "For each period: the cost per row that was paid on the rows whose outcome is known, and the cost per row that "
    "the model expected on all of them."
)


@flow
@reporting()
def monitor(
    settings: TableEvaluation,
    run: Execution,
    retrain: bool = False,
    comparison: TableComparison | None = None,
    seed: int = 0,
    out: str = "outputs/scheduled/monitor",
) -> str:
    """Evaluate a model in use, and add the figures to its charts in MLflow.

    Args:
        settings: The model, such as models:/NAME@champion, and the rows that came after its training.
        run: Whether to log to MLflow, and where a comparison runs.
        retrain: Start the comparison when the verdict is retrain. Its winner challenges the champion.
        comparison: What to compare then. Its table should include the recent rows.
        seed: Of that comparison.
        out: The folder for the report.
    """
    if retrain and comparison is None:
        raise MisclassError("retrain needs a comparison to start. Add the section compare to params.yaml.")

    started = time.time()
    version = registered(settings.model)  # once, since the alias may move meanwhile
    title = f"{settings.model} on {settings.table}"
    if version:
        settings = settings.model_copy(update={"model": version.address})
    try:
        evaluation = evaluate_files(settings, Path(out))
    except NoNewRowsError as error:  # as it is right after retraining
        show(title, None, lines=(str(error),))
        print(error)
        return "unknown"

    name, number = version or (settings.model, None)
    tracked = log_evaluation(evaluation, name, started, number, settings) if run.track else None
    report = Path(out, "report.html")
    lines = (*str(evaluation).splitlines(), *evaluation.summary["warnings"])
    show(title, _periods(evaluation), tracked, lines, _CAPTION, report)
    print(f"{evaluation}\nReport: {report}")

    if retrain and comparison and evaluation.verdict == "retrain":
        if version and not comparison.register_as:
            comparison = comparison.model_copy(update={"register_as": version.name})
        compare(comparison, run, seed)
    return evaluation.verdict


def _periods(evaluation: Evaluation) -> pd.DataFrame | None:
    periods = evaluation.summary["periods"]
    return pd.DataFrame(periods).drop(columns="interval") if periods else None


def _stage(params: Params) -> None:
    if params.evaluate is None:
        raise MisclassError("params.yaml has no section evaluate. Add one with model and table.")
    monitor(params.evaluate, params.run, params.evaluate.retrain, params.compare, params.seed)


if __name__ == "__main__":
    run_flow(_stage)
