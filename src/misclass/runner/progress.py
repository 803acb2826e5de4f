"""Progress on standard error: a bar on a terminal, and a line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

log = logging.getLogger("misclass")
_LINE_EVERY = 15  # seconds


class _ToStandardError(logging.Handler):
    """Looks the stream up each time, because the bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


def show_messages() -> None:
    """Send the package's messages, which are silent in a program, to standard error."""
    log.handlers, log.propagate = [_ToStandardError()], False
    log.setLevel(logging.INFO)


@contextmanager
def progress_bar(sizes: Mapping[str, float], total: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call with each unit's name when it is done. `total` counts earlier units too."""
    if len(sizes) < total:
        log.info("%d of %d units are done already.", total - len(sizes), total)
    console, left, start = Console(stderr=True), dict(sizes), time.monotonic()
    drawn = sys.stderr.isatty() and bool(sizes) and log.isEnabledFor(logging.INFO)
    last_line = -float(_LINE_EVERY)
    with Progress(BarColumn(), TextColumn("{task.description}"), console=console, disable=not drawn) as bar:
        task = bar.add_task(f"{total - len(left)}/{total} units", total=1)

        def advance(name: str) -> None:
            nonlocal last_line
            del left[name]
            share, spent = 1 - sum(left.values()) / sum(sizes.values()), time.monotonic() - start
            remaining = timedelta(seconds=round(spent / share - spent))
            text = f"{total - len(left)}/{total} units, {timedelta(seconds=round(spent))} spent, about {remaining} left"
            bar.update(task, completed=share, description=text)
            if not drawn and (not left or spent - last_line >= _LINE_EVERY):
                log.info(text)
                last_line = spent

        yield advance
