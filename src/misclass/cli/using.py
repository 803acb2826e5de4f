"""`misclass predict`, `serve`, `methods` and `ui`."""

import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from misclass import size_limits
from misclass.cli import options
from misclass.tracking import MLFLOW_PORT


def predict(
    model: options.Model,
    data: options.Table,
    costs: Annotated[Path | None, Option(metavar="FILE", help="Decide by these costs instead.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="By default standard output.")] = None,
    keep: Annotated[str, Option(metavar="A,B", help="Columns to copy to the output, such as an id.")] = "",
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
    raw: Annotated[bool, Option("--raw", help="Do not guard text like =1+1 against spreadsheets.")] = False,
    limits: options.Limits = None,
    base_rates: options.BaseRates = None,
    trust: options.Trust = None,
    reasons: Annotated[int, Option(metavar="N", help="Name the N columns that do most for each row's action.")] = 0,
) -> None:
    """Write each row's action, with its probabilities and costs, as CSV. A --limit is never exceeded in the file.

    `--limit none` lifts the limits that the model has.
    """
    from misclass.reading.notation import Notation
    from misclass.reading.source import Layout
    from misclass.serving.batch import Prediction, predict_file

    kept_columns = [name.strip() for name in keep.split(",") if name.strip()]
    asked = Prediction(
        model,
        data,
        out=out,
        cost_file=costs,
        limits=[] if limits == ["none"] else limits,
        base_rates=base_rates or None,
        keep=kept_columns,
        notation=Notation(decimal, dates),
        layout=Layout(encoding, no_header),
        raw=raw,
        trust=trust,
        reasons=reasons,
    )
    for note in predict_file(asked):
        print(note, file=sys.stderr)


def serve(
    model: options.Model,
    port: options.Port = 5001,
    host: Annotated[str, Option(metavar="IP", help="Where to listen. There is no authentication.")] = "127.0.0.1",
    workers: Annotated[int, Option(metavar="N", min=1, help="Processes that answer.")] = 1,
    trust: options.Trust = None,
    max_request_mb: Annotated[
        int, Option(metavar="N", min=1, help="Refuse a larger request.")
    ] = size_limits.REQUEST_MEGABYTES,
) -> None:
    """Serve a model over HTTP with MLflow's scoring server."""
    from misclass.serving import server

    server.serve(model, port, trust, max_request_mb, host, workers)


def methods() -> None:
    """List the methods."""
    from misclass.methods.registry import METHODS

    for name, method in METHODS.items():
        restriction = " (two classes)" if method.two_classes_only else ""
        print(f"{name:19}{method.family:14}{method.summary}{restriction}")


def ui(port: options.Port = MLFLOW_PORT, browser: Annotated[bool, Option(help="Open the page.")] = True) -> None:
    """Open MLflow's run table on this folder's store."""
    from misclass.tracking.ui import running_ui

    with running_ui(port) as mlflow:
        print(f"MLflow: {mlflow.start_page}", flush=True)
        for experiment, link in mlflow.run_tables.items():
            print(f"{experiment}: {link}", flush=True)

        if browser and sys.stdout.isatty():
            webbrowser.open(mlflow.start_page)

        print("Ctrl-C stops.", file=sys.stderr)
        threading.Event().wait()  # nothing sets it
