"""The records of one run of `predict`, which enter the decision log together once its output is complete."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from misclass.errors import MisclassError
from misclass.io.backlog import Backlog
from misclass.io.decision_log.table import LogAddress
from misclass.io.decision_log.writing import DecisionLog, Record
from misclass.serving.decider import Decider
from misclass.serving.recorder import Recorder, as_given_rows
from misclass.serving.stream import DecidedChunk


class PendingLog:
    """Holds records on disk until `commit`. So no transaction is open, and no writer is held up, during the work."""

    def __init__(self, address: str, log: DecisionLog, backlog: Backlog[list[Record]], recorder: Recorder) -> None:
        self.address = LogAddress.of(address)
        self.is_committed = False
        self._log = log
        self._backlog = backlog
        self._recorder = recorder
        self._n_without_id = 0

    def add(self, decided: DecidedChunk, has_own_terms: bool) -> None:
        """Make some rows' records. `has_own_terms` says that the run keeps the model's costs, limits and base rates."""
        chunk, decisions, _ = decided
        assert chunk.given is not None
        assert chunk.own_actions is not None
        rows = as_given_rows(chunk.given)
        records = self._recorder.records(rows, chunk.assessment, decisions, chunk.own_actions, has_own_terms)
        self._n_without_id += sum(record.id is None for record in records)
        self._backlog.add(records)

    def commit(self, also: Callable[[sa.Connection], None] | None = None) -> None:
        """Write all the records in one transaction, in which `also` may write more."""
        with self._log.transaction(also) as add:
            for records in self._backlog.drain():
                add(records)
        self.is_committed = True

    def warnings(self) -> list[str]:
        """Say what will be missed in the log."""
        return self._recorder.id_column.warnings(self._n_without_id)


@contextmanager
def open_log(address: str, decider: Decider, version: str, id_column: str | None) -> Iterator[PendingLog]:
    """Refuse a log that cannot be written, before any work. `version` is the model's."""
    recorder = Recorder(decider.model, decider.policy, version, id_column)
    with DecisionLog(address) as log, Backlog[list[Record]]() as backlog:
        pending = PendingLog(address, log, backlog, recorder)
        try:
            yield pending
        except MisclassError as error:
            if not pending.is_committed:
                raise
            raise MisclassError(
                f"{error} The decisions of this run are in the log already, and another run will add its own."
            ) from error
