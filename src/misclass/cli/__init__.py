"""The commands. They hold no logic, and import the rest only when they run, so `--help` is instant."""

import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from misclass import __version__
from misclass.cli import comparing, data, evaluating, studying, using
from misclass.errors import MisclassError
from misclass.starting import collect_garbage_less

_EXIT_USER_ERROR = 2

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(comparing.compare)
app.command()(using.predict)
app.command()(using.serve)
app.command()(evaluating.evaluate)
app.command()(studying.study)
app.command()(using.methods)
app.command()(using.ui)
app.add_typer(data.app, name="data")


@app.callback(invoke_without_command=True)
def _before_any_command(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Find the classifier that costs least, and show the evidence."""
    if version:
        print(__version__)
        raise typer.Exit

    from misclass.runner.progress import show_messages

    show_messages()


def main() -> None:
    """Run a command. A user's mistake is printed without a traceback, and exits with 2."""
    collect_garbage_less()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` then cleans up as Ctrl-C does
    try:
        app(prog_name="misclass")
    except MisclassError as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory. Use fewer rows, columns or --jobs.")
    except OSError as error:
        _discard_standard_output()
        _fail(f"{error}. Check the path, its permissions and the free space.")


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(_EXIT_USER_ERROR)


def _discard_standard_output() -> None:
    """Standard output itself may be what failed, and then Python's last flush of it would fail again."""
    null_device = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_device, sys.stdout.fileno())
