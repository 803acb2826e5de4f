"""Pairing decisions with outcomes by id. That happens on disk, so the length of neither matters."""

import sqlite3
from collections.abc import Sequence

import pandas as pd

from misclass.workflows.log_join.counts import JoinCounts

_ADD_DECISION = """
    INSERT INTO decisions VALUES (?, ?, ?, 1, FALSE) ON CONFLICT (id) DO UPDATE SET
        serial = excluded.serial, action = excluded.action, n = n + 1, differs = differs OR action != excluded.action
"""


class IdIndex:
    """The latest decision and the one outcome of each id. A row without an id pairs with nothing.

    Attributes
    ----------
    columns : list of str
        What is kept of the outcomes, with the target first. Of an id's several rows, each fills the gaps of the others.
    """

    def __init__(self) -> None:
        self.columns: list[str] = []
        self._cells: list[str] = []  # SQLite's names for them
        # A database without a name is a private file that SQLite removes, even after kill -9.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE decisions (serial INTEGER PRIMARY KEY, id UNIQUE, action, n, differs)")
        self._database.execute("CREATE TABLE outcomes (id UNIQUE, n, differs)")

    def close(self) -> None:
        """Remove the index from the disk."""
        self._database.close()
        del self._database  # a result keeps its options, and could not be pickled with a connection among them

    def add_decisions(self, ids: pd.Series, actions: pd.Series) -> None:
        """Add records of the log, in its order. Both are indexed by serial."""
        records = zip(ids.index.tolist(), _with_nulls(ids), actions.tolist(), strict=True)
        self._database.executemany(_ADD_DECISION, records)

    def keep_of_outcomes(self, columns: Sequence[str]) -> None:
        """Name the `columns`, before any outcome is added."""
        self.columns, self._cells = list(columns), [f"cell_{number}" for number in range(len(columns))]
        for cell in self._cells:
            self._database.execute(f"ALTER TABLE outcomes ADD COLUMN {cell}")

    def add_outcomes(self, ids: pd.Series, cells: Sequence[pd.Series]) -> None:
        """Add rows of outcomes, with text or numbers for each of the `columns`. What is not known is missing."""
        disagreement = " OR ".join(f"ifnull(lower({cell}) != lower(excluded.{cell}), FALSE)" for cell in self._cells)
        filled = ", ".join(f"{cell} = ifnull({cell}, excluded.{cell})" for cell in self._cells)
        statement = f"""
            INSERT INTO outcomes VALUES (?, 1, FALSE{", ?" * len(cells)})
            ON CONFLICT (id) DO UPDATE SET n = n + 1, differs = differs OR {disagreement}, {filled}
        """
        self._database.executemany(statement, zip(*map(_with_nulls, [ids, *cells]), strict=True))

    def remove_waiting(self) -> int:
        """Remove the decisions after the latest that has an outcome, and count them."""
        latest = f"SELECT max(serial) FROM decisions JOIN outcomes USING (id) WHERE {self._cells[0]} IS NOT NULL"
        return self._database.execute(f"DELETE FROM decisions WHERE serial > ({latest})").rowcount

    def first_labels(self, count: int) -> list[str]:
        """Give up to so many of the target's distinct values."""
        query = f"SELECT DISTINCT {self._cells[0]} FROM outcomes WHERE {self._cells[0]} IS NOT NULL LIMIT ?"
        return [label for (label,) in self._database.execute(query, [count])]

    def partners(self, first_serial: int, last_serial: int) -> pd.DataFrame:
        """Give the outcomes' cells for each decision that counts, by serial. Rows that disagree give no target."""
        cells = [f"iif(outcomes.differs, NULL, {cell})" for cell in self._cells[:1]] + self._cells[1:]
        query = f"""
            SELECT {", ".join(["serial", *cells])} FROM decisions LEFT JOIN outcomes USING (id)
            WHERE serial BETWEEN ? AND ? ORDER BY serial
        """
        rows = self._database.execute(query, (first_serial, last_serial)).fetchall()
        return pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], self.columns, dtype=object)

    def count(self) -> JoinCounts:
        """Count the rows that found no partner, or several."""
        n_decisions, decided_ids, without_id, several_decisions, different_actions, logged_id = self._tally("decisions")
        n_outcomes, outcome_ids, _, several_outcomes, different_outcomes, outcome_id = self._tally("outcomes")
        [matched] = self._database.execute("SELECT count(*) FROM decisions JOIN outcomes USING (id)").fetchone()
        return JoinCounts(
            decisions=n_decisions,
            outcomes=n_outcomes,
            matched=matched,
            decisions_without_partner=decided_ids - matched,
            outcomes_without_partner=outcome_ids - matched,
            decisions_without_id=without_id,
            ids_with_several_decisions=several_decisions,
            ids_with_different_actions=different_actions,
            ids_with_several_outcomes=several_outcomes,
            ids_with_different_outcomes=different_outcomes,
            examples=(logged_id, outcome_id) if logged_id and outcome_id and not matched else (),
        )

    def _tally(self, table: str) -> tuple[int, int, int, int, int, str | None]:
        sums = ", ".join(f"ifnull(sum({term}), 0)" for term in ["n", "1", "id IS NULL", "n > 1", "differs"])
        return self._database.execute(f"SELECT {sums}, min(id) FROM {table}").fetchone()


def _with_nulls(values: pd.Series) -> list[object]:
    return values.astype(object).where(values.notna() & (values != ""), None).tolist()
