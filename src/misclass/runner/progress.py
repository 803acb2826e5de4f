"""Progress on standard error: a bar on a terminal, and a line now and then elsewhere."""

import logging
import sys
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from statistics import median_low
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

log = logging.getLogger("misclass")
_SECONDS_BETWEEN_LINES = 15
_SHORTEST_UNIT_SECONDS = 0.001  # a coarse clock can give 0


class _StandardErrorHandler(logging.Handler):
    """Looks the stream up each time, because the bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


_STANDARD_ERROR = _StandardErrorHandler()


def show_messages(keep_handlers: bool = False) -> None:
    """Print the package's messages on standard error. `keep_handlers` also leaves the logger's other handlers."""
    if not keep_handlers:
        log.handlers = []
    log.addHandler(_STANDARD_ERROR)
    log.propagate = False
    log.setLevel(logging.INFO)


class Load(NamedTuple):
    """A unit's amount of work. Sizes predict time well only within a `kind`, such as the repeats on one table."""

    size: float
    kind: Hashable


def order_units(loads: Mapping[str, Load]) -> list[str]:
    """Put the units' names in the order in which to start them.

    1. One unit of each kind, so that the time left can be estimated early.
    2. The smaller half of the units, so that their results are logged while others still run.
    3. The larger half.

    Within each part the largest come first, so that the run does not end with one worker on a long unit.
    """
    largest_first = sorted(loads, key=lambda name: loads[name].size, reverse=True)
    first_of_kind: dict[Hashable, str] = {}
    for name in largest_first:
        first_of_kind.setdefault(loads[name].kind, name)
    middle = len(largest_first) // 2
    return list(dict.fromkeys([*first_of_kind.values(), *largest_first[middle:], *largest_first[:middle]]))


@contextmanager
def progress_bar(loads: Mapping[str, Load], total: int, has_time_limit: bool = False) -> Iterator["Tally"]:
    """Show how many units are done, and how long the others will take.

    Parameters
    ----------
    loads : mapping of str to Load
        The work in each unit that is still to do, by its name.
    total : int
        The number of units, with those that an earlier command finished.
    has_time_limit : bool, default=False
        Whether the work may be given up before its end.

    Yields
    ------
    Tally
        To be told whenever a unit is done.
    """
    done_already = total - len(loads)
    if done_already:
        log.info("%d of %d units are done already.", done_already, total)

    draws_bar = sys.stderr.isatty() and bool(loads) and log.isEnabledFor(logging.INFO)
    columns = (BarColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=Console(stderr=True), disable=not draws_bar) as bar:
        try:
            yield Tally(bar, loads, total, has_time_limit)
        except KeyboardInterrupt:
            log.info("Stopped. The same command keeps what is finished.")
            raise


class Tally:
    """Counts the finished units, and reports them on the bar or, if that is disabled, in the log."""

    def __init__(self, bar: Progress, loads: Mapping[str, Load], total: int, has_time_limit: bool) -> None:
        self._bar = bar
        self._left = "left, or less by the time limit" if has_time_limit else "left"
        self._total_units = total
        self._loads_left = dict(loads)
        self._seconds_done = 0.0
        self._size_done = 0.0
        self._rates_of_kind: dict[Hashable, list[float]] = defaultdict(list)  # seconds for each unit of size
        self._start = time.monotonic()
        self._last_line_at = 0.0  # no line at first: the workers' start-up would distort the estimate
        self._bar_task = bar.add_task(self._count(), total=1)

    def advance(self, seconds_of_unit: Mapping[str, float]) -> None:
        """Count the units that are done, given the seconds that each took, by its name."""
        newly_done = [name for name in seconds_of_unit if name in self._loads_left]
        if not newly_done:
            return
        for name in newly_done:
            load = self._loads_left.pop(name)
            seconds = max(seconds_of_unit[name], _SHORTEST_UNIT_SECONDS)
            self._seconds_done += seconds
            self._size_done += load.size
            self._rates_of_kind[load.kind].append(seconds / load.size)
        self._report()

    def replan(self, loads: Mapping[str, Load]) -> None:
        """Take these as all the work that is left. Some unit must be done by then."""
        n_needless = len(self._loads_left) - len(loads)
        if n_needless > 0:
            log.info("The results so far spare %d of the %d units.", n_needless, self._total_units)
        self._total_units -= n_needless
        self._loads_left = dict(loads)
        if n_needless:
            self._report()

    def _report(self) -> None:
        share_done = self._seconds_done / (self._seconds_done + self._seconds_to_do())
        seconds_spent = time.monotonic() - self._start
        seconds_left = seconds_spent / share_done - seconds_spent
        text = f"{self._count()}, {_clock(seconds_spent)} spent, about {_clock(seconds_left)} {self._left}"

        self._bar.update(self._bar_task, completed=share_done, description=text)
        line_is_due = not self._loads_left or seconds_spent - self._last_line_at >= _SECONDS_BETWEEN_LINES
        if self._bar.disable and line_is_due:
            log.info(text)
            self._last_line_at = seconds_spent

    def _seconds_to_do(self) -> float:
        """What the units that are left would take one after another, each at the rate of its kind if that is known."""
        # A median, since a worker's first unit also pays for imports and compiling.
        rate_of_kind = {kind: median_low(rates) for kind, rates in self._rates_of_kind.items()}
        overall_rate = self._seconds_done / self._size_done
        return sum(load.size * rate_of_kind.get(load.kind, overall_rate) for load in self._loads_left.values())

    def _count(self) -> str:
        return f"{self._total_units - len(self._loads_left)}/{self._total_units} units"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
