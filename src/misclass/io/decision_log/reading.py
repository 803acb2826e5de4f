"""Reading a decision log in batches, without changing or creating anything."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sqlalchemy as sa

from misclass._utils.names import NOT_FOUND, positions
from misclass._utils.passwords import without_passwords
from misclass.io.databases import DatabaseError, create_engine, explain_database_errors, make_read_only
from misclass.io.decision_log.rows import as_column, read_row
from misclass.io.decision_log.table import DECISIONS, LogAddress, has_log, require_readable

_BATCH_ROWS = 10_000
_TEXTS = ["id", "model", "action", "planned_action", "own_action"]
_NUMBERS = ["propensity", "expected_cost"]


class LoggedRows(NamedTuple):
    """Some records of a log. The frames are indexed by their serials.

    Attributes
    ----------
    rows : DataFrame
        The rows that were decided. It has every column that a row so far had, so a later batch may have more. A name
        that rows spell in several ways, such as `Age` and `age`, is one column under its first spelling.
    decisions : DataFrame
        With `id`, `decided_at` (in UTC), `model`, `action`, `propensity`, `expected_cost`, `planned_action` and
        `own_action`.
    is_given : DataFrame of bool
        Which of the `rows`' cells were given, if only as missing.
    """

    rows: pd.DataFrame
    decisions: pd.DataFrame
    is_given: pd.DataFrame


def read_log(
    address: str, batch_rows: int = _BATCH_ROWS, as_given: bool = False, since: datetime | None = None
) -> Generator[LoggedRows]:
    """Yield the records that a log has when the reading starts, in the order of their serials.

    Parameters
    ----------
    address : str
        A SQLAlchemy address, or the path of a SQLite file.
    batch_rows : int, optional
        The most records in a batch. An empty log gives no batch.
    as_given : bool, default=False
        Leave text as it was given, in place of the numbers and dates that the model read in it.
    since : datetime, optional
        Leave out what was decided earlier. It is in UTC.
    """
    shown = without_passwords(address)
    columns = _Columns()
    query = DECISIONS.select().where(DECISIONS.c.decided_at >= since) if since else DECISIONS.select()
    with _select(address, query.order_by(DECISIONS.c.serial), batch_rows) as batches:
        for records in batches:
            require_readable(max(record.format_version for record in records), shown)
            decisions = _tabulate_decisions(records)
            rows, is_given = columns.tabulate([_read_cells(record, as_given, shown) for record in records])
            yield LoggedRows(rows.set_axis(decisions.index), decisions, is_given.set_axis(decisions.index))


def read_ids(address: str) -> Iterator[pd.Series]:
    """Yield the ids that a log has, in batches."""
    with _select(address, sa.select(DECISIONS.c.id).where(DECISIONS.c.id.is_not(None)), _BATCH_ROWS) as batches:
        for records in batches:
            yield pd.Series([record.id for record in records], dtype="str", name="id")


@contextmanager
def _select(address: str, query: sa.Select[Any], batch_rows: int) -> Iterator[Iterator[Sequence[sa.Row[Any]]]]:
    shown = without_passwords(address)
    with ExitStack() as stack, explain_database_errors(address, "read the decision log"):
        connection = _connect_read_only(address, stack)
        if not has_log(connection, shown):
            raise DatabaseError(f"{shown} has no table {DECISIONS.name}. Give the log that predict or serve wrote.")
        yield stack.enter_context(connection.execute(query.execution_options(yield_per=batch_rows))).partitions()


def _connect_read_only(address: str, stack: ExitStack) -> sa.Connection:
    url, file = LogAddress.of(address)
    if file and not file.is_file():
        raise DatabaseError(f"There is no decision log at {file}. Check the path.")
    engine = create_engine(url)
    stack.callback(engine.dispose)
    connection = stack.enter_context(engine.connect())
    make_read_only(connection)
    return connection


def _tabulate_decisions(records: Sequence[sa.Row[Any]]) -> pd.DataFrame:
    table = pd.DataFrame(records, columns=DECISIONS.columns.keys()).set_index("serial")
    table = table.drop(columns=["format_version", "row", "parsed"])
    table["decided_at"] = pd.to_datetime(table["decided_at"], utc=True)
    return table.astype(dict.fromkeys(_TEXTS, "str") | dict.fromkeys(_NUMBERS, "float64"))


def _read_cells(record: sa.Row[Any], as_given: bool, shown: str) -> dict[str, object]:
    try:
        cells = read_row(record.row)
        return cells if as_given or not record.parsed else cells | read_row(record.parsed)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise DatabaseError(
            f"The record with the serial {record.serial} in the decision log {shown} is damaged. Delete it."
        ) from None


class _Columns:
    """The columns that a log's rows have had so far."""

    def __init__(self) -> None:
        self._names: list[str] = []

    def tabulate(self, rows: Sequence[dict[str, object]]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the cells, and which of them the rows had."""
        places = {keys: self._place(keys) for keys in dict.fromkeys(map(tuple, rows))}
        columns: list[list[object]] = [[None] * len(rows) for _ in self._names]
        is_given = np.zeros((len(rows), len(columns)), bool)
        for index, row in enumerate(rows):
            of_row = places[tuple(row)]
            is_given[index, of_row] = True
            for place, cell in zip(of_row, row.values(), strict=True):
                columns[place][index] = cell
        cells = pd.DataFrame(dict(zip(self._names, map(as_column, columns), strict=True)), pd.RangeIndex(len(rows)))
        return cells, pd.DataFrame(is_given, columns=self._names)

    def _place(self, keys: Sequence[str]) -> list[int]:
        """Find the column of each key of a row, and add those that are new. No two keys share one."""
        places: list[int] = []
        for key, place in zip(keys, positions(keys, self._names), strict=True):
            if place == NOT_FOUND or (self._names[place] != key and (self._names[place] in keys or place in places)):
                place = len(self._names)
                self._names.append(key)
            places.append(place)
        return places
