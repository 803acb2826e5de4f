"""Rows whose values turn a cost formula around, as a refund's negative amount does."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.decision.costs.formula import Formula, formula_columns
from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import listing, row_count


@dataclass
class Reversals:
    """Counts, over any number of batches, the rows for which a mistake costs less than the right answer.

    Where the answers are not classes, none is the right one, and the cheapest may well differ from row to row. A row
    then counts if the minus sign of one of its values changes which action is the cheapest for some class.

    Attributes
    ----------
    costs : CostMatrix
        The costs.
    classes : ndarray of shape (n_classes,)
        The labels.
    is_uplift : bool
        If so, no answer is the right one, whatever its name.
    n_rows, first_row, columns
        How many such rows there were so far, the label of the first, and the columns that caused it.
    """

    costs: CostMatrix
    classes: Array
    is_uplift: bool = False
    n_rows: int = 0
    first_row: object = None
    columns: list[str] = field(default_factory=list)

    def add(self, frame: pd.DataFrame) -> "Reversals":
        """Look at some more rows."""
        if self.costs.columns:
            for rows in self.costs.slices(len(frame)):
                self.add_priced(frame.iloc[rows], self.costs.to_array(self.classes, frame.iloc[rows]))
        return self

    def add_priced(self, frame: pd.DataFrame, table: Array) -> None:
        """Look at some more rows, whose `table` of costs is at hand."""
        if not self.costs.columns:
            return
        reversed_rows = np.zeros(len(frame), bool)
        for rows, columns in self._find_reversals(frame, table):
            if columns and rows.any():
                reversed_rows |= rows
                self.columns += [name for name in columns if name not in self.columns]
        if reversed_rows.any() and not self.n_rows:
            self.first_row = frame.index[reversed_rows.argmax()]
        self.n_rows += int(reversed_rows.sum())

    def merge(self, later: "Reversals") -> None:
        """Take in what another has counted, in rows that come after these."""
        self.columns += [name for name in later.columns if name not in self.columns]
        if not self.n_rows:
            self.first_row = later.first_row
        self.n_rows += later.n_rows

    def warnings(self) -> list[str]:
        """Say how many rows there were and which columns caused it, if there were any."""
        if not self.n_rows:
            return []
        return [
            f"In {row_count(self.n_rows)} (first in row {self.first_row}), the value of {listing(self.columns)} "
            "makes a mistake cheaper than the right answer, which can reverse the decision. If that is not meant, as "
            "with a refund's negative amount, correct those rows or bound the formula, as in "
            f"max(0, {self.columns[0]})."
        ]

    def _find_reversals(self, frame: pd.DataFrame, table: Array) -> list[tuple[Array, list[str]]]:
        """Give for each possible cause the rows that it holds for, and its columns."""
        if self.is_uplift or not self.costs.has_classes_as_answers:
            return self._find_turned_by_sign(frame, table)

        findings = []
        names = self.costs.names_of(self.classes)
        is_cheaper = table < np.diagonal(table, axis1=1, axis2=2)[:, :, None]
        for right, mistake in np.argwhere(is_cheaper[:, :, : len(names)].any(axis=0)):
            cells = [self.costs.cell(names[right], names[mistake]), self.costs.cell(names[right], names[right])]
            columns = [name for cell in cells if isinstance(cell, Formula) for name in cell.columns]
            findings.append((is_cheaper[:, right, mistake], list(dict.fromkeys(columns))))
        return findings

    def _find_turned_by_sign(self, frame: pd.DataFrame, table: Array) -> list[tuple[Array, list[str]]]:
        """Find the rows whose cheapest action for some class would be another if a negative value were positive."""
        values = formula_columns(self.costs.columns, frame, "by the cost formulas")
        actions = self.costs.action_names(self.classes)
        findings = []
        for name, column in values.items():
            if not (column < 0).any():
                continue
            mirrored = values | {name: np.abs(column)}
            for class_index, actual in enumerate(self.costs.names_of(self.classes)):
                cells = [self.costs.cell(actual, action) for action in actions]
                usual = np.empty((len(frame), len(cells)))
                for action, cell in enumerate(cells):
                    usual[:, action] = cell(mirrored) if isinstance(cell, Formula) else cell
                cheapest = table[:, class_index].argmin(axis=1)
                findings.append((usual[np.arange(len(frame)), cheapest] > usual.min(axis=1), [name]))
        return findings
