"""The commands. They hold no logic, and import the rest only when they run, so `--help` is instant."""

import io
import logging
import os
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from misclass import __version__
from misclass._utils.passwords import without_passwords
from misclass._utils.processes import collect_garbage_less
from misclass._utils.spelling import Interface, spelling_for
from misclass.cli import browse, compare, costs, data, evaluate, export, predict, study
from misclass.errors import MisclassError

_EXIT_USER_ERROR = 2


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            # Typer's errors quote an argument that is one too many, or in the wrong place. It exports no base of them.
            if hasattr(error, "format_message") and hasattr(error, "message"):
                error.message = _without_passwords_of_arguments(error.message)
            raise


def _without_passwords_of_arguments(message: str) -> str:
    """Any option's error may quote its value, and an address may have been given to any option by mistake."""
    for argument in sys.argv[1:]:
        value = argument.partition("=")[2] if argument.startswith("--") else argument
        message = message.replace(value, without_passwords(value))
    return message


app = typer.Typer(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(costs.costs)
app.command()(compare.compare)
app.command()(predict.predict)
app.command()(predict.serve)
app.command()(export.export)
app.command()(evaluate.evaluate)
app.command()(study.study)
app.command()(browse.methods)
app.command()(browse.ui)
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
    # When a store goes away in mid-upload, aiohttp logs a traceback beside the error that says so.
    logging.getLogger("asyncio").addFilter(lambda record: "ClientRequest.write_bytes" not in record.getMessage())
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a label
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with spelling_for(Interface.COMMAND):
            app(prog_name="misclass")
    except MisclassError as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory. Use fewer rows, columns or --jobs.")
    except OSError as error:
        _discard_standard_output()
        _fail(f"{error}. Check the path, its permissions and the free space.")


def _fail(message: str) -> NoReturn:
    print(f"Error: {_without_passwords_of_arguments(message)}", file=sys.stderr)
    sys.exit(_EXIT_USER_ERROR)


def _discard_standard_output() -> None:
    """Standard output itself may be what failed, and then Python's last flush of it would fail again."""
    null_device = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_device, sys.stdout.fileno())
