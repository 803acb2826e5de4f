"""Watching a model in use. `python -m flows.monitor` does it once, and `make up` on a schedule."""

import logging
import time
from pathlib import Path

import pandas as pd
from prefect import flow
from prefect.states import Completed, State

from flows.artifacts import require_local_report, show
from flows.charts import add_point_if_new
from flows.common import report_progress, run_flow
from flows.compare import compare
from flows.tasks import as_tasks, threads
from misclass._utils.messages import note
from misclass._utils.object_stores import is_object_store
from misclass._utils.options import RunOptions
from misclass.errors import MisclassError
from misclass.params import Params, PredictSection
from misclass.runner.progress import log
from misclass.serving.batch import predict_file
from misclass.tracking.model_addresses import find_version
from misclass.workflows.champion.folder import challenge_folder
from misclass.workflows.compare.mlflow_runs import as_challenger
from misclass.workflows.compare.workflow import run_comparison
from misclass.workflows.evaluate.inputs import NoNewRowsError
from misclass.workflows.evaluate.result import Evaluation
from misclass.workflows.evaluate.workflow import run_evaluation
from misclass.workflows.log_join.joining import EmptyLogError
from misclass.workflows.options import CompareOptions, CompareSection, EvaluateOptions, EvaluateSection

_CAPTION = (
    "For each period: the cost per row that was paid on the rows whose outcome is known, and the cost per row that "
    "the model expected on all of them."
)
_NO_NEW_ROWS = "The model was trained on every row of this table, so there is nothing to judge yet."


@flow
@report_progress()
def monitor(
    settings: EvaluateSection,
    run: RunOptions,
    retrain: bool = False,
    comparison: CompareSection | None = None,
    seed: int = 0,
    out: str = "outputs/scheduled/monitor",
    decide: PredictSection | None = None,
) -> State:
    """Evaluate a model in use, and add the figures to its charts in MLflow.

    Args:
        settings: The model, such as models:/NAME@champion, and the rows that came after its training.
        run: Whether to log to MLflow, and where a comparison runs.
        retrain: Start the comparison when the verdict is retrain. Its winner challenges the model in use.
        comparison: What to compare then. Its table should include the recent rows.
        seed: Of that comparison.
        out: The folder for the report.
        decide: Rows to decide first, as predict does. Those whose id is in its log already are left out.
    """
    if retrain and comparison is None:
        raise MisclassError("retrain needs a comparison to start. Add the section compare to params.yaml.")
    if retrain and is_object_store(settings.model):
        raise MisclassError(
            "retrain cannot replace a model in an object store. Watch models:/NAME@champion or a folder."
        )
    require_local_report(out)

    if decide:
        note(predict_file(decide.model_copy(update={"skip_logged": bool(decide.log)})))

    started = time.time()
    version = find_version(settings.model)  # once, since the alias may move meanwhile
    title = f"{settings.model} on {settings.rows_in_words}"
    section = {name: getattr(settings, name) for name in EvaluateSection.model_fields}
    options = EvaluateOptions.checked(**section | {"model": version.address if version else settings.model}, out=out)
    try:
        evaluation = run_evaluation(options)
    except EmptyLogError as error:
        return _nothing_to_judge(title, str(error))
    except NoNewRowsError:  # as it is right after retraining
        return _nothing_to_judge(title, _NO_NEW_ROWS)
    if not evaluation.performance.has_new_rows:  # the same, for rows without ids
        return _nothing_to_judge(title, _NO_NEW_ROWS)

    name, number = version or (settings.model, None)
    tracked = add_point_if_new(evaluation, options, name, started, number) if run.track else None
    report = Path(out, "report.html")
    lines = (*str(evaluation).splitlines(), *evaluation.summary["warnings"])
    show(title, _periods(evaluation), tracked, lines, _CAPTION, report)
    print(f"{evaluation}\nReport: {report}")
    final_state = _conclude(evaluation.verdict, evaluation.summary["reasons"])

    if retrain and comparison and evaluation.verdict == "retrain":
        if version:
            compare(comparison.model_copy(update={"register_as": comparison.register_as or version.name}), run, seed)
        elif Path(settings.model).is_dir():
            retrain_folder(settings.model, comparison, run, seed, str(Path(out, "retrained")), list(settings.trust))
        else:  # a run's model, which nothing can replace
            compare(comparison, run, seed)
    return final_state


def _nothing_to_judge(title: str, reason: str) -> State:
    show(title, None, lines=(reason,))
    print(reason)
    return _conclude("unknown", [reason])


def _conclude(verdict: str, reasons: list[str]) -> State:
    """Log the verdict, and give the state to end in. The flow's result is the verdict."""
    message = " ".join([f"Verdict: {verdict}.", *reasons])
    needs_action = verdict == "retrain"
    log.log(logging.WARNING if needs_action else logging.INFO, message)
    return Completed(name="Retrain" if needs_action else "Completed", message=message, data=verdict)


@flow(task_runner=threads())
@report_progress()
def retrain_folder(
    watched: str, settings: CompareSection, run: RunOptions, seed: int, out: str, trust: list[str]
) -> str:
    """Compare methods, and put the winner in the place of a saved model if it is shown to be cheaper.

    Args:
        watched: The folder of the model in use.
        settings: The table, its costs and the methods.
        run: Where the work runs.
        seed: Of the comparison.
        out: The folder for the comparison's own report and model.
        trust: The foreign types that the model in use may load.
    """
    result = run_comparison(CompareOptions.checked(**dict(settings), **dict(run), seed=seed, out=out), as_tasks)
    outcome = challenge_folder(Path(watched), Path(out), as_challenger(result), trust)
    report = Path(out, "report.html")
    show(f"Retraining on {settings.rows_in_words}", None, result.tracked, (*result.findings, outcome), report=report)
    print(f"{result}\n{outcome}\nReport: {report}")
    return outcome


def _periods(evaluation: Evaluation) -> pd.DataFrame | None:
    periods = evaluation.summary["periods"]
    return pd.DataFrame(periods).drop(columns="interval") if periods else None


def _stage(params: Params) -> None:
    if params.evaluate is None:
        raise MisclassError("params.yaml has no section evaluate. Add one with the model and its rows.")
    monitor(params.evaluate, params.run, params.evaluate.retrain, params.compare, params.seed, decide=params.predict)


if __name__ == "__main__":
    run_flow(_stage)
