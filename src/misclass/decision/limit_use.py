"""What the decided rows really use of each limit. A stored price holds a limit only on rows like the training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import betainc

from misclass._utils.arrays import Array
from misclass._utils.names import positions, text_of
from misclass._utils.spelling import Interface, current_interface, option
from misclass.decision.limits import Limit
from misclass.decision.policy import Policy
from misclass.errors import row_count

_TOLERANCE = 0.1  # as a share of the limit; a price is seldom more exact
_SIGNIFICANCE = 0.001


@dataclass
class LimitUse:
    """Adds up, over any number of batches, what the rows use of a policy's limits."""

    policy: Policy

    def __post_init__(self) -> None:
        self._n_rows = 0
        self._used, self._squares = np.zeros((2, len(self.policy.limits)))

    def add(self, actions: Array, frame: pd.DataFrame) -> Self:
        """Count some more rows, with the indices of their actions."""
        self._n_rows += len(actions)
        for index, limit in enumerate(self.policy.limits):
            [action] = positions([limit.action], self.policy.actions)
            if (has_action := actions == action).any():
                use = limit.use(frame)[has_action]
                self._used[index] += use.sum()
                self._squares[index] += use @ use
        return self

    def notes(self) -> list[str]:
        """Say what was used of each limit."""
        return [f"{self._describe(limit, used)}." for limit, used in zip(self.policy.limits, self._used, strict=True)]

    def warnings(self) -> list[str]:
        """Name the stored limits that are exceeded by over a tenth, and by more than chance explains."""
        if self.policy.needs_whole_batch or self._n_rows < 2:
            return []
        decider = "decide" if current_interface() is Interface.PYTHON else "misclass predict"
        return [
            f"A limit is exceeded: {self._describe(limit, used)}. The model decides each row alone, at a price that "
            f"was found on its training rows. To hold the limit exactly, give {decider} {option('limits', str(limit))}."
            for limit, used, squares in zip(self.policy.limits, self._used, self._squares, strict=True)
            if _is_exceeded(used, squares, self._n_rows, limit.rate or 0)
        ]

    def _describe(self, limit: Limit, used: float) -> str:
        [index] = positions([limit.action], self.policy.actions)
        action, room = repr(text_of(self.policy.actions[index])), limit.capacity(self._n_rows)
        if limit.budget is not None:
            return f"{action} spends {used:,.2f}, where {limit} allows {room:,.2f} for {row_count(self._n_rows)}"
        share = used / max(self._n_rows, 1)
        return f"{action} goes to {row_count(int(used))} ({share:.1%}), where {limit} allows {int(room):,}"


def _is_exceeded(used: float, squares: float, n_rows: int, rate: float) -> bool:
    """Make a one-sided binomial test of the use against the rate.

    A budget is counted in spends of the size `squares / used`, which gives that count the variance of the real spends.
    """
    if used <= (1 + _TOLERANCE) * rate * n_rows:
        return False
    unit = squares / used
    count = used / unit
    return bool(betainc(count, n_rows - count + 1, rate / unit) < _SIGNIFICANCE)
