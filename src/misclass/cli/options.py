"""Arguments and options that several commands have, as types for their parameters."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

# What is read and written.
Table = Annotated[
    Path, Argument(metavar="DATA", help="CSV, a workbook, Parquet, JSON lines, ARFF, Stata, SPSS or SAS; zipped too.")
]
Model = Annotated[
    str, Argument(metavar="MODEL", help="A saved model's folder, or an address like models:/NAME@champion.")
]
Trust = Annotated[
    str | None,
    Option(metavar="TYPES", envvar="MISCLASS_TRUST", help="Foreign types that a saved model may load, between commas."),
]
Decimal = Annotated[str | None, Option(metavar="MARK", help="The decimal mark, . or , where a file leaves it open.")]
Dates = Annotated[Literal["day-first", "month-first", "year-first"] | None, Option(help="Where a file leaves it open.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Such as windows-1250. By default it is detected.")]
NoHeader = Annotated[bool, Option("--no-header", help="The first row is data. The columns are named 1, 2, ...")]
Types = Annotated[
    list[str] | None,
    Option("--type", metavar="COLUMN=TYPE", help="numeric, categorical, date or text, instead of a guess. Repeatable."),
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write. The same command resumes in it.")]
Port = Annotated[int, Option(metavar="N", help="The port to listen on.")]

# What is tried, and how it is validated.
Methods = Annotated[str | None, Option(metavar="A,B", help="See `misclass methods`.")]
Folds = Annotated[int | None, Option(metavar="N", help="Folds of cross-validation.")]
Repeats = Annotated[int | None, Option(metavar="N", help="Repeats of the cross-validation.")]

# The decision. `--help` shows these in a panel of their own.
DECISION = "The decision"
Limits = Annotated[
    list[str] | None,
    Option(
        "--limit",
        metavar="ACTION=MOST",
        help="Room for an action: review=3%, review=200/5000, or a budget, 'offer=10000/5000:25 + 0.1 * value'. "
        "Repeatable.",
        rich_help_panel=DECISION,
    ),
]
BaseRates = Annotated[
    list[str] | None,
    Option(
        "--base-rate",
        metavar="CLASS=SHARE",
        help="A class's true share, if the training table was sampled: bad=0.9%. Repeatable.",
        rich_help_panel=DECISION,
    ),
]

# How it runs. `--help` shows these in a panel of their own.
_PANEL = "Running"
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same results.", rich_help_panel=_PANEL)]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Worker processes; by default one for each core.", rich_help_panel=_PANEL)
]
Device = Annotated[str, Option(help="For networks: cpu, cuda, or torch (torch on the CPU).", rich_help_panel=_PANEL)]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.", rich_help_panel=_PANEL)]
Track = Annotated[bool, Option(help="Log to MLFLOW_TRACKING_URI, else to ./mlruns.", rich_help_panel=_PANEL)]
