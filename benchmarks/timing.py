"""Timing a call in this process."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Timing(NamedTuple):
    """How long a call took, and what it returned."""

    seconds: float
    result: Any


def timed(function: Callable[..., object], *arguments: object) -> Timing:
    """Call a function once."""
    start = time.perf_counter()
    result = function(*arguments)
    return Timing(time.perf_counter() - start, result)


def best_of_three(function: Callable[..., object], *arguments: object) -> float:
    """Give the seconds of the fastest of three calls."""
    return min(timed(function, *arguments).seconds for _ in range(3))
