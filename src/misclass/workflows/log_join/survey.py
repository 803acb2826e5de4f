"""What one pass over a log shows of its columns."""

from collections import Counter

import pandas as pd

from misclass.io.decision_log.reading import LoggedRows
from misclass.io.frames import REAL_NUMBERS


class LogSurvey:
    """Takes a log's batches in their order.

    Attributes
    ----------
    is_numeric : dict of str to bool
        For each column of the logged rows, whether it holds only numbers.
    is_explored : bool
        Whether any row had a chance of another action.
    """

    def __init__(self) -> None:
        self.is_numeric: dict[str, bool] = {}
        self.is_explored = False
        # The records of one request have one time. The last of a batch may go on in the next.
        self._last_request = pd.DataFrame()
        self._n_requests = 0
        self._n_requests_with: Counter[str] = Counter()

    def add(self, batch: LoggedRows) -> None:
        """Look at some more records."""
        for name, cells in batch.rows.items():
            holds_numbers = cells.dtype.kind in REAL_NUMBERS or cells.isna().all()
            self.is_numeric[name] = self.is_numeric.get(name, True) and holds_numbers
        self.is_explored |= bool((batch.decisions["propensity"] < 1).any())

        is_given = pd.concat([self._last_request, batch.is_given.set_axis(batch.decisions["decided_at"])])
        requests = is_given.eq(True).groupby(level=0, sort=False).any()
        self._n_requests += len(requests) - 1
        self._n_requests_with.update(requests[:-1].sum().to_dict())
        self._last_request = requests[-1:]

    def not_always_sent(self) -> list[str]:
        """List the columns that some request lacked in all its rows. A model that needed one would refuse it."""
        is_in_last = self._last_request.iloc[0]
        return [
            name for name in self.is_numeric if self._n_requests_with[name] < self._n_requests or not is_in_last[name]
        ]
