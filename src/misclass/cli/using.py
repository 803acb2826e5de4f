"""`misclass predict`, `serve`, `methods` and `ui`."""

import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from misclass.cli import options


def predict(
    model: options.Model,
    data: options.Table,
    costs: Annotated[Path | None, Option(metavar="FILE", help="Decide by these costs instead.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="By default standard output.")] = None,
    keep: Annotated[str, Option(metavar="A,B", help="Columns to copy to the output, such as an id.")] = "",
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    raw: Annotated[bool, Option("--raw", help="Do not guard text like =1+1 against spreadsheets.")] = False,
) -> None:
    """Write each row's prediction, expected cost and probabilities as CSV."""
    from misclass.reading.type_inference import Notation
    from misclass.serving.using import predict_file

    kept = [name.strip() for name in keep.split(",") if name.strip()]
    print(*predict_file(model, data, costs, out, kept, Notation(decimal, dates), raw), sep="\n", file=sys.stderr)


def serve(model: options.Model, port: options.Port = 5001) -> None:
    """Serve a model over HTTP with MLflow's scoring server."""
    from misclass.serving import using

    using.serve(model, port)


def methods() -> None:
    """List the methods."""
    from misclass.methods.registry import METHODS

    for name, method in METHODS.items():
        print(f"{name:19}{method.family:14}{method.summary}{' (two classes)' * method.two_classes_only}")


def ui(port: options.Port = 5000, browser: Annotated[bool, Option(help="Open the page.")] = True) -> None:
    """Open MLflow's run table on this folder's store."""
    from misclass.serving import using

    with using.ui(port) as (address, links):
        print(f"MLflow: {address}", *(f"{name}: {link}" for name, link in links.items()), sep="\n", flush=True)
        if browser and sys.stdout.isatty():
            webbrowser.open(next(iter(links.values()), address))
        print("Ctrl-C stops.", file=sys.stderr)
        threading.Event().wait()
