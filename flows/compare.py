"""Comparing methods on a table of your own."""

import json
from pathlib import Path

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import require_local_report, show
from flows.common import report_progress, run_flow
from flows.tasks import as_tasks, threads
from misclass._utils.files import write_bytes
from misclass._utils.options import RunOptions
from misclass.params import Params
from misclass.workflows.compare.workflow import run_comparison
from misclass.workflows.options import CompareOptions, CompareSection

_CAPTION = (
    "Each method's cost per row in cross-validation, in the units of the cost file, with its 95% interval from ci_low "
    "to ci_high. A small p_value says that a method is dearer than the first by more than chance."
)


@flow(task_runner=threads())
@report_progress()
def compare(settings: CompareSection, run: RunOptions, seed: int = 0, out: str = "outputs/scheduled/compare") -> dict:
    """Find the cheapest method for a table.

    Args:
        settings: The table, its costs and the methods. With register_as, the winner challenges the champion.
        run: Where the work runs.
        seed: The same seed gives the same results.
        out: The folder for the report and the model.
    """
    require_local_report(out)
    result = run_comparison(CompareOptions.checked(**dict(settings), **dict(run), seed=seed, out=out), as_tasks)
    report = Path(out, "report.html")
    lines = (*result.findings, result.verdict, result.summary.get("registry", ""))
    show(f"Comparison on {settings.rows_in_words}", result.ranking, result.tracked, lines, _CAPTION, report)
    print(f"{result}\nReport: {report}")
    figures = {name: result.summary[name] for name in ("winner", "winner_cost", "worth_using")}
    saving = {name: value for name, value in result.summary["saving"].items() if "interval" not in name}
    return figures | {"savings": result.summary["saving_vs_constant"], "saving": saving}


def _stage(params: Params) -> None:
    out = OUTPUTS / "compare"
    if params.compare is None:
        print("params.yaml names no table to compare.")
        out.mkdir(parents=True, exist_ok=True)  # DVC requires a stage's outputs
        metrics = {}
    else:
        metrics = compare(params.compare, params.run, params.seed, str(out))
    write_bytes(OUTPUTS / "compare.json", json.dumps(metrics, indent=1).encode())


if __name__ == "__main__":
    run_flow(_stage)
