"""The decision log of one worker, which outlasts the failures of its database."""

import sys
from contextlib import suppress

from misclass.errors import MisclassError
from misclass.io.databases import DatabaseError
from misclass.io.decision_log.writing import DecisionLog, Record
from misclass.serving.metrics import Metrics


class ServedLog:
    """A log whose failures are counted. The operator is told when they start and when they end.

    A worker that is restarted while the database is away must not die of that, so the log may be opened late.
    """

    def __init__(self, address: str, metrics: Metrics) -> None:
        self._address, self._metrics = address, metrics
        self._is_failing = False
        self._log: DecisionLog | None = None
        with suppress(MisclassError):
            self._log = DecisionLog(address)

    def write(self, records: list[Record]) -> None:
        """Commit a request's records, or raise a `DatabaseError`."""
        try:
            self._log = self._log or DecisionLog(self._address)
            self._log.write(records)
        except MisclassError as error:
            self._metrics.log_failures.inc()
            self._report(True, f"Warning: Requests are refused for now. {error}")
            raise DatabaseError(str(error)) from None
        self._report(False, "The decision log can be written again.")

    def close(self) -> None:
        """Give up the connections."""
        if self._log:
            self._log.close()

    def _report(self, is_failing: bool, sentence: str) -> None:
        if is_failing != self._is_failing:
            self._is_failing = is_failing
            print(sentence, file=sys.stderr, flush=True)
