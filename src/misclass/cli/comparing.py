"""`misclass compare`."""

from pathlib import Path
from time import monotonic
from typing import Annotated, Literal

from typer import Option

from misclass.cli import options


def _decision(metavar: str, explanation: str) -> object:
    return Option(metavar=metavar, help=explanation, rich_help_panel=options.DECISION)


def compare(
    data: options.Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The column that holds the class.")],
    costs: Annotated[Path, Option(metavar="FILE", help="The actual classes in rows, the actions in columns.")],
    out: options.Out,
    methods: Annotated[str | None, Option(metavar="A,B", help="See `misclass methods`; all; module:Name.")] = None,
    folds: options.Folds = None,
    repeats: options.Repeats = None,
    group: Annotated[str | None, Option(metavar="COLUMN", help="Keep rows with one value in one fold.")] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="Train on earlier rows, test on later ones.")] = None,
    ids: Annotated[str | None, Option("--id", metavar="COLUMN", help="Names each row across exports.")] = None,
    drop: Annotated[str | None, Option(metavar="A,B", help="Columns not to learn from.")] = None,
    effort: Annotated[Literal["low", "normal", "high"], Option(help="Of auto and min-risk-*.")] = "normal",
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="End by then, best work first.")] = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    types: options.Types = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
    register: Annotated[str | None, Option(metavar="NAME", help="Put the winner in MLflow's registry.")] = None,
    limits: options.Limits = None,
    base_rates: options.BaseRates = None,
    weight: Annotated[str | None, _decision("COLUMN", "Row weights, for training and evidence alike.")] = None,
    baseline: Annotated[str | None, _decision("COLUMN", "Today's decisions, to be beaten.")] = None,
    scores: Annotated[str | None, _decision("COLUMN:CLASS", "An existing model's scores for a class.")] = None,
    volume: Annotated[str | None, _decision("N", "Rows a year, to state the saving a year.")] = None,
    currency: Annotated[str | None, _decision("UNIT", "The unit of the costs, such as EUR.")] = None,
    trust: options.Trust = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    track: options.Track = True,
) -> None:
    """Find the cheapest method for your table, and save it with a report."""
    started = monotonic()  # the imports count towards a time limit
    from misclass.comparison.settings import TableComparison
    from misclass.comparison.workflow import compare_files
    from misclass.settings import Execution

    settings = TableComparison.checked(
        table=str(data),
        target=target,
        costs=str(costs),
        methods=methods,
        folds=folds,
        repeats=repeats,
        group=group,
        time=time,
        id=ids,
        drop=drop,
        effort=effort,
        time_limit=time_limit,
        decimal=decimal,
        dates=dates,
        types=types,
        encoding=encoding,
        no_header=no_header,
        register_as=register,
        limits=limits,
        base_rates=base_rates,
        weight=weight,
        baseline=baseline,
        scores=scores,
        volume=volume,
        currency=currency,
        trust=trust,
    )
    execution = Execution.checked(jobs=jobs, device=device, cluster=cluster, track=track)
    print(compare_files(settings, execution, seed, out, seconds_spent=monotonic() - started))
    print(f"Report: {out / 'report.html'}\nModel: {out / 'model'}")
