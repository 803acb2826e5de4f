"""Timing a call in this process, in CPU time, and the folds on which fits are timed."""

import time
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold

# The numbers of the training rows and of the test rows.
Split = tuple[np.ndarray, np.ndarray]


class Timing(NamedTuple):
    """How long a call took, and what it returned."""

    seconds: float
    result: Any


def timed(function: Callable[..., object], *arguments: object) -> Timing:
    """Call a function once."""
    start = time.process_time()
    result = function(*arguments)
    return Timing(time.process_time() - start, result)


def best_of_three(function: Callable[..., object], *arguments: object) -> float:
    """Give the wall-clock seconds of the fastest of three calls, which includes any wait for a GPU."""
    return min(timeit.repeat(lambda: function(*arguments), number=1, repeat=3))


def first_folds(y: np.ndarray, n_folds: int) -> list[Split]:
    """Give the first few of ten stratified folds."""
    return list(StratifiedKFold(10, shuffle=True, random_state=0).split(y, y))[:n_folds]
