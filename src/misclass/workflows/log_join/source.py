"""A log of decisions and their outcomes, read as one table."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from misclass._utils.names import NOT_FOUND, positions
from misclass._utils.passwords import without_passwords
from misclass.io.decision_log.reading import LoggedRows
from misclass.io.decision_log.rows import as_column
from misclass.io.formats.detection import Location
from misclass.io.formats.source import Lineage, ReadOptions, RowSource, Source
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.stored_numbers import unambiguous
from misclass.workflows.log_join.columns import DECIDED_AT, LOGGED_ACTION, LOGGED_PROPENSITY, OWN_ACTION, PLANNED_ACTION
from misclass.workflows.log_join.counts import JoinCounts
from misclass.workflows.log_join.index import IdIndex


@dataclass
class JoinedLog(RowSource):
    """A row for each id of a log: as it was decided, with its actions, and with what the outcomes say of it.

    Attributes
    ----------
    address : str
        The log's.
    batches : iterable of LoggedRows
        Its records, as they were when the index was made. So each reading gives the same rows.
    outcomes : Location or None
        None if they were given in memory, or not at all.
    index : IdIndex
        Of both.
    counts : JoinCounts
        Of that index.
    columns : dict of str to bool
        Those of the logged rows that the table has, and whether each holds only numbers. The others come as text,
        since clients may have sent them in several types.
    added : list of str
        Those of the log's own columns that it has.
    id, taken : str or None
        The column that gets the log's ids, and the one whose gaps get the logged action.
    """

    address: str
    batches: Iterable[LoggedRows]
    outcomes: Location | None
    index: IdIndex
    counts: JoinCounts
    columns: dict[str, bool]
    added: list[str]
    id: str | None
    taken: str | None

    def __post_init__(self) -> None:
        self.name = PurePath(without_passwords(self.address).partition("?")[0]).name
        self.notes = self.counts.notes()

    def __str__(self) -> str:
        return f"the decision log {without_passwords(self.address)}"

    def lineage(self) -> Lineage:
        """Name the log, and the outcomes with their query."""
        details = {"uri": without_passwords(self.address)}
        if isinstance(self.outcomes, RowSource):
            of_outcomes = self.outcomes.lineage().details
        else:
            of_outcomes = {} if self.outcomes is None else {"uri": str(self.outcomes)}
        return Lineage("decision_log", details | {f"outcomes_{key}": text for key, text in of_outcomes.items()})

    @contextmanager
    def read(self, options: ReadOptions) -> Iterator[Source]:
        """Give the joined rows, in the order in which they were decided."""
        chunks = (chunk for chunk in map(self._join, self.batches) if len(chunk))
        yield Source("a decision log", chunks, list(self.notes), warnings=self.counts.warnings())

    def _join(self, batch: LoggedRows) -> pd.DataFrame:
        partners = self.index.partners(int(batch.rows.index[0]), int(batch.rows.index[-1]))
        decisions = batch.decisions.loc[partners.index]
        rows = batch.rows.reindex(index=partners.index, columns=list(self.columns))
        typed = {name: (pd.to_numeric if self.columns[name] else _as_text)(cells) for name, cells in rows.items()}
        table = pd.DataFrame(typed, partners.index)
        if self.id:
            table[self.id] = ids_of(batch, self.id).loc[partners.index]
        for name, cells in partners.items():
            table[name] = as_column(cells.tolist()).set_axis(partners.index)

        propensity = decisions["propensity"]
        if self.taken:
            taken = as_text(table[self.taken]).replace("", None).fillna(decisions["action"])
            is_overridden = taken.str.casefold() != decisions["action"].str.casefold()
            table[self.taken], propensity = taken, propensity.mask(is_overridden, 1.0)  # a person chose, not chance
        of_the_log = {
            DECIDED_AT: decisions["decided_at"],
            OWN_ACTION: decisions["own_action"],
            PLANNED_ACTION: decisions["planned_action"],
            LOGGED_ACTION: decisions["action"],
            LOGGED_PROPENSITY: propensity,
        }
        return table.assign(**{name: of_the_log[name] for name in self.added}).reset_index(drop=True)


def _as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "fO" and cells.dtype != "str":
        cells = cells.map(lambda cell: unambiguous(cell) if isinstance(cell, float) else cell, na_action="ignore")
    return as_text(cells)


def ids_of(batch: LoggedRows, column: str | None) -> pd.Series:
    """Give each record's id as text: its row's cell in the column that the user names, or else the one it was given."""
    [position] = positions([column], batch.rows.columns) if column else [NOT_FOUND]
    if position == NOT_FOUND:
        return batch.decisions["id"]
    return as_text(batch.rows.iloc[:, position]).replace("", None).fillna(batch.decisions["id"])
