"""`misclass methods` and `misclass ui`."""

import sys
import threading
import webbrowser
from typing import Annotated

from typer import Option

from misclass.tracking import MLFLOW_PORT


def methods() -> None:
    """List the methods."""
    from misclass.estimators.registry import all_methods

    for name, method in all_methods().items():
        restriction = " (two classes)" if method.two_classes_only else ""
        print(f"{name:19}{method.family:14}{method.summary}{restriction}")


def ui(
    port: Annotated[int, Option(metavar="N", help="The port to listen on.")] = MLFLOW_PORT,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Open MLflow's run table on this folder's store."""
    from misclass.tracking.ui import run_ui

    with run_ui(port) as mlflow:
        print(f"MLflow: {mlflow.start_page}", flush=True)
        for experiment, link in mlflow.run_tables.items():
            print(f"{experiment}: {link}", flush=True)

        if browser and sys.stdout.isatty():
            webbrowser.open(mlflow.start_page)

        print("Ctrl-C stops.", file=sys.stderr)
        threading.Event().wait()  # nothing sets it
