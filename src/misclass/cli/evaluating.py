"""`misclass evaluate`."""

from pathlib import Path
from time import time as now
from typing import Annotated

from typer import Exit, Option

from misclass.cli import options

_EXIT_RETRAIN = 3


def _column(explanation: str, *names: str) -> object:
    return Option(*names, metavar="COLUMN", help=explanation)


def evaluate(
    model: options.Model,
    data: options.Table,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for report.html and summary.json.")],
    target: Annotated[str | None, _column("The outcomes; empty where one is not known yet.")] = None,
    costs: Annotated[Path | None, Option(metavar="FILE", help="Decide and reckon by these costs instead.")] = None,
    check: Annotated[bool, Option("--check", help="Exit with 3 if the verdict is retrain.")] = False,
    time: Annotated[str | None, _column("Dates or numbers, to show the cost by period.")] = None,
    group: Annotated[str | None, _column("Rows with one value are one piece of evidence.")] = None,
    id_column: Annotated[str | None, _column("Names each row, to leave out the training rows.", "--id")] = None,
    weight: Annotated[str | None, _column("Row weights.")] = None,
    base_rates: Annotated[
        list[str] | None,
        Option(
            "--base-rate", metavar="CLASS=SHARE", help="A class's true share, if this table was sampled. Repeatable."
        ),
    ] = None,
    baseline: Annotated[str | None, _column("Today's decisions, to be beaten.")] = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
    trust: options.Trust = None,
    track_as: Annotated[str | None, Option(metavar="NAME", help="Add the figures to this MLflow run's charts.")] = None,
) -> None:
    """Judge a model in use: cost paid against cost promised, drift, and whether to retrain."""
    from misclass.monitoring.history import log_evaluation
    from misclass.monitoring.settings import TableEvaluation
    from misclass.monitoring.workflow import evaluate_files

    settings = TableEvaluation.checked(
        model=model,
        table=str(data),
        target=target,
        costs=str(costs) if costs else None,
        time=time,
        group=group,
        id=id_column,
        weight=weight,
        base_rates=base_rates,
        baseline=baseline,
        decimal=decimal,
        dates=dates,
        encoding=encoding,
        no_header=no_header,
        trust=trust,
    )
    started = now()
    evaluation = evaluate_files(settings, out)
    print(f"{evaluation}\nReport: {out / 'report.html'}")
    if track_as:
        log_evaluation(evaluation, track_as, started, settings=settings)
    if check and evaluation.verdict == "retrain":
        raise Exit(_EXIT_RETRAIN)
