"""The commands. They hold no logic, and import the rest only when they run, so `--help` is instant."""

import os
import signal
import sys

import typer

from misclass import __version__
from misclass.cli import comparing, data, studying, using
from misclass.errors import MisclassError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(comparing.compare)
app.command()(using.predict)
app.command()(using.serve)
app.command()(studying.study)
app.command()(using.methods)
app.command()(using.ui)
app.add_typer(data.app, name="data")


@app.callback(invoke_without_command=True)
def _root(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Find the classifier that costs least, and show the evidence."""
    if version:
        print(__version__)
        raise typer.Exit
    from misclass.runner.progress import show_messages

    show_messages()


def main() -> None:
    """Run a command. A user's mistake is printed without a traceback, and exits with 2."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="misclass")
    except MisclassError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: out of memory. Use fewer rows, columns or --jobs.", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # standard output itself may be what failed
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print(f"Error: {error}. Check the path, its permissions and the free space.", file=sys.stderr)
        sys.exit(2)
