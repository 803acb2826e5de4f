"""Running a step as a DVC stage."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

from flows import PARAMS
from misclass.errors import MisclassError
from misclass.params import Params

_GRACE = 2.0  # seconds


def _leave() -> None:
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(130)


def run_stage(step: Callable[..., object], grace: float = _GRACE) -> None:
    """Call `step` with `params.yaml` and the command's arguments. A user's mistake exits with 2.

    Ctrl-C also ends Prefect's temporary server, which Prefect then tries to reach for minutes. So after
    `grace` seconds the stage leaves by force; all its files are written atomically.
    """

    def interrupt(*_: object) -> None:
        timer = threading.Timer(grace, _leave)
        timer.daemon = True
        timer.start()
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    try:
        step(Params.read(PARAMS), *sys.argv[1:])
    except MisclassError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
