"""Work that is given up when its time is over."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from numbers import Real
from threading import Event
from typing import Self, TypeVar

from misclass._utils.spelling import option
from misclass.errors import MisclassError

T = TypeVar("T")

_FEWEST_ROWS = 2_000
_GROWTH = 3

_given_up: ContextVar[Event | None] = ContextVar("given up", default=None)


class OutOfTime(BaseException):
    """Work was given up. Like Ctrl-C this is no failure of the work, so `except Exception` lets it pass."""


@dataclass(frozen=True)
class Deadline:
    """A moment on the clock of `time.monotonic`; by default one that never comes."""

    moment: float = math.inf

    @classmethod
    def after(cls, seconds: float | None) -> Self:
        """Start a user's `time_limit`, if there is one."""
        if seconds is None:
            return cls()
        if isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds > 0:
            example = option("time_limit", 60)
            raise MisclassError(f"The time limit must be a number of seconds above 0, like {example}, not {seconds!r}.")
        return cls(time.monotonic() + float(seconds))

    @property
    def exists(self) -> bool:
        """Whether it ever comes."""
        return math.isfinite(self.moment)

    @property
    def seconds_left(self) -> float:
        """The time until then, which is negative afterwards."""
        return self.moment - time.monotonic()

    def earlier(self, seconds: float) -> "Deadline":
        """Leave some time for what follows."""
        return Deadline(self.moment - seconds)

    def run(self, work: Callable[[], T]) -> T:
        """Wait for some work, but only until the deadline.

        Compiled code cannot be interrupted, so the work has a thread of its own, which ends at its next `checkpoint`.

        Raises
        ------
        OutOfTime
            If the deadline comes first.
        """
        if not self.exists:
            return work()
        if self.seconds_left <= 0:
            raise OutOfTime

        given_up = Event()
        context = copy_context()
        context.run(_given_up.set, given_up)
        thread = ThreadPoolExecutor(1)
        try:
            future = thread.submit(context.run, work)
            if not wait([future], self.seconds_left).done:
                raise OutOfTime
            return future.result()
        finally:
            given_up.set()
            thread.shutdown(wait=False)


NEVER = Deadline()


def affordable_rows(n_rows: int, seconds: float, fit_on: Callable[[int], object]) -> int:
    """Find how many rows a fit can take in some seconds, by timing it on larger and larger samples.

    Parameters
    ----------
    n_rows : int
        The most that there are.
    seconds : float
        For one fit. The timed ones together take at most about as long again.
    fit_on : callable
        Fits on so many rows.

    Returns
    -------
    int
        At least 2,000, or all. Time is taken to grow as the rows do, which errs on the safe side.
    """
    n_timed = 0
    n_affordable = _FEWEST_ROWS
    while _GROWTH * n_timed <= n_affordable < n_rows:
        n_timed = _GROWTH * n_timed or _FEWEST_ROWS
        started = time.perf_counter()
        fit_on(n_timed)
        n_affordable = max(n_timed, int(n_timed * seconds / (time.perf_counter() - started)))
    return min(n_affordable, n_rows)


def checkpoint() -> None:
    """End the work of this thread, if nobody waits for it any more."""
    given_up = _given_up.get()
    if given_up is not None and given_up.is_set():
        raise OutOfTime
