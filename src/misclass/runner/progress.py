"""Progress on standard error: a bar on a terminal, and a line now and then elsewhere."""

import logging
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

log = logging.getLogger("misclass")
_SECONDS_BETWEEN_LINES = 15


class _StandardErrorHandler(logging.Handler):
    """Looks the stream up each time, because the bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


def show_messages() -> None:
    """Send the package's messages, which are silent in a program, to standard error."""
    log.handlers = [_StandardErrorHandler()]
    log.propagate = False
    log.setLevel(logging.INFO)


@contextmanager
def progress_bar(sizes: Mapping[str, float], total: int) -> Iterator[Callable[[str], None]]:
    """Show how many units are done, and how long the others will take.

    Parameters
    ----------
    sizes : mapping of str to float
        The amount of work in each unit that is still to do, by its name.
    total : int
        The number of units, with those that an earlier command finished.

    Yields
    ------
    callable
        To be called with a unit's name when it is done.
    """
    done_already = total - len(sizes)
    if done_already:
        log.info("%d of %d units are done already.", done_already, total)

    draws_bar = sys.stderr.isatty() and bool(sizes) and log.isEnabledFor(logging.INFO)
    columns = (BarColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=Console(stderr=True), disable=not draws_bar) as bar:
        yield _Tally(bar, sizes, total).advance


class _Tally:
    """Counts the finished units, and reports them on the bar or, if that is disabled, in the log."""

    def __init__(self, bar: Progress, sizes: Mapping[str, float], total: int) -> None:
        self._bar = bar
        self._total_units = total
        self._total_size = sum(sizes.values())
        self._sizes_left = dict(sizes)
        self._start = time.monotonic()
        self._last_line_at = -math.inf
        self._bar_task = bar.add_task(self._count(), total=1)

    def advance(self, name: str) -> None:
        del self._sizes_left[name]
        share_done = 1 - sum(self._sizes_left.values()) / self._total_size
        seconds_spent = time.monotonic() - self._start
        seconds_left = seconds_spent / share_done - seconds_spent
        text = f"{self._count()}, {_clock(seconds_spent)} spent, about {_clock(seconds_left)} left"

        self._bar.update(self._bar_task, completed=share_done, description=text)
        line_is_due = not self._sizes_left or seconds_spent - self._last_line_at >= _SECONDS_BETWEEN_LINES
        if self._bar.disable and line_is_due:
            log.info(text)
            self._last_line_at = seconds_spent

    def _count(self) -> str:
        return f"{self._total_units - len(self._sizes_left)}/{self._total_units} units"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
