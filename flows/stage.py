"""Running a step as a DVC stage."""

import signal
import sys
from collections.abc import Callable

from flows import PARAMS
from misclass.errors import MisclassError
from misclass.experiments.settings import Params


def run_stage(step: Callable[..., object]) -> None:
    """Call `step` with `params.yaml` and the command's arguments. A user's mistake exits with 2."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        step(Params.read(PARAMS), *sys.argv[1:])
    except MisclassError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
