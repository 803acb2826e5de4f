"""Running a step as a DVC stage."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

from flows import PARAMS
from flows.passwords import require_no_passwords
from misclass.errors import MisclassError
from misclass.params import Params

_GRACE_SECONDS = 2.0
_EXIT_USER_ERROR = 2
_EXIT_INTERRUPTED = 130  # as a shell reports Ctrl-C


def run_stage(step: Callable[..., object], grace: float = _GRACE_SECONDS) -> None:
    """Run a step as the whole program. A user's mistake is printed without a traceback, and exits with 2.

    Parameters
    ----------
    step : callable
        Is called with the content of `params.yaml`, and then the command's arguments.
    grace : float
        The seconds that the step has to clean up after Ctrl-C.
    """
    _leave_soon_after_interrupt(grace)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a label
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        params = Params.read(PARAMS)
        require_no_passwords(params)
        step(params, *sys.argv[1:])
    except MisclassError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(_EXIT_USER_ERROR)
    except KeyboardInterrupt:
        sys.exit(_EXIT_INTERRUPTED)


def _leave_soon_after_interrupt(grace: float) -> None:
    """Ctrl-C also ends Prefect's temporary server, which Prefect then tries to reach for minutes.

    Leaving by force is safe, because all of a stage's files are written atomically.
    """

    def on_interrupt(*_: object) -> None:
        timer = threading.Timer(grace, _leave_by_force)
        timer.daemon = True
        timer.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, on_interrupt)
    signal.signal(signal.SIGTERM, on_interrupt)


def _leave_by_force() -> None:
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(_EXIT_INTERRUPTED)
