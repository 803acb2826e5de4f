"""`CostMatrix`: what each action costs, by class."""

import copy
import os
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from misclass._utils import size_limits
from misclass._utils.aliases import CostMapping, PathLike
from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass._utils.paths import locate_file
from misclass._utils.spelling import option
from misclass.decision.costs.cells import (
    Cell,
    StatedCosts,
    as_stated,
    complete_cells,
    find_doubtful_costs,
    negate_cells,
)
from misclass.decision.costs.files import read_cost_file
from misclass.decision.costs.formula import Formula, evaluate, formula_columns
from misclass.decision.costs.signs import explain_doubtful_signs, explain_reversed_signs
from misclass.decision.costs.totals import drop_totals
from misclass.errors import MisclassError, listing
from misclass.io.parsing.notation import Notation

_COSTS_AT_ONCE = 20_000_000
_TRIAL_VALUES = np.array([0.5, 10_000.0])  # stand for a column until there is a table


class CostMatrix:
    """The cost of each answer for each actual class: ``costs[actual][answer]``.

    A right answer without a cost is free, and a negative cost is a gain. A cell may be arithmetic on the table's
    columns, such as ``"0.75 * amount"``, which gives each row its own costs. Classes are matched by name, in any
    order and letter case.

    The answers need not be classes: they may be actions such as approve, decline and review, each with a cost for
    every class. Either every class is among the answers, or none is.

    Parameters
    ----------
    costs : mapping, DataFrame, CostMatrix or array-like
        A dict of dicts, or a table whose rows are the actual classes. An array needs `classes`. A table whose
        index is named ``profit``, ``gain`` or ``benefit`` holds gains, and so does ``{"profit": {...}}``.
    classes : sequence, optional
        The names of an array's rows and columns.

    Attributes
    ----------
    notes : list of str
        How the costs were understood.
    warnings : list of str
        What may have been meant otherwise, such as ``"amount + 10%"``. Fitting and comparing repeat them.
    stated_as_gains : bool
        Whether the values were given as gains. The matrix holds them negated, as costs.

    Examples
    --------
    >>> from misclass import CostMatrix
    >>> costs = CostMatrix({"legit": {"fraud": 10}, "fraud": {"legit": "0.75 * amount"}})
    >>> costs["fraud"]
    {'legit': '0.75 * amount', 'fraud': 0.0}
    >>> costs.columns
    ['amount']
    >>> CostMatrix({"good": {"approve": 0, "decline": 1}, "bad": {"approve": 5, "decline": 0}}).actions
    ['approve', 'decline']
    """

    def __init__(
        self,
        costs: "CostMapping | pd.DataFrame | CostMatrix | StatedCosts | ArrayLike",
        classes: Sequence[Any] | None = None,
    ) -> None:
        self.notes: list[str] = []
        self.warnings: list[str] = []
        if isinstance(costs, CostMatrix):
            vars(self).update(copy.deepcopy(vars(costs)))
            return

        values, gain_heading = as_stated(costs, classes)
        if isinstance(costs, pd.DataFrame | StatedCosts):
            values, totals = drop_totals(values)
            self.notes += [f"Totals are skipped: {listing(totals)}."] if totals else []
        self._cells = complete_cells(values)
        self.warnings += find_doubtful_costs(values)

        self.stated_as_gains = gain_heading is not None
        if self.stated_as_gains:
            self._cells = negate_cells(self._cells)
            self.notes.append(f"Going by {gain_heading!r}, the values are gains. They are negated to give costs.")
        self.warnings += self.signs_of_gains()

    @classmethod
    def read(cls, path: PathLike, decimal: str | None = None, encoding: str | None = None) -> Self:
        """Read a cost file.

        Parameters
        ----------
        path : str or path
            A matrix whose rows are the actual classes, or a list; as YAML, JSON, or a table in any format.
            It may be in an object store.
        decimal : {".", ","}, optional
            The decimal mark, where the file leaves it open.
        encoding : str, optional
            The encoding of a file that is not Unicode. By default it is detected.

        Returns
        -------
        CostMatrix
            The file's costs.
        """
        location = locate_file(path)
        cells, file = read_cost_file(location, Notation(decimal), encoding)
        try:
            costs = cls(StatedCosts(cells, file.gain_heading))
        except MisclassError as error:
            raise MisclassError(f"In {location}: {error}") from error

        costs.notes = [f"In {location.name}: {note}" for note in file.notes + costs.notes]
        costs.warnings += [f"In {location.name}: {warning}" for warning in file.warnings]
        return costs

    @property
    def classes(self) -> list[str]:
        """The class names, as text."""
        return list(self._cells)

    @property
    def actions(self) -> list[str]:
        """The answers, as text: the classes if they are answers, and then the others."""
        return list(self._cells[self.classes[0]])

    @property
    def has_classes_as_answers(self) -> bool:
        """Whether each class has a right answer, which is the class itself."""
        return self.actions[: len(self._cells)] == self.classes

    @property
    def other_actions(self) -> list[str]:
        """The answers that are not classes."""
        return [action for action in self.actions if action not in self._cells]

    @property
    def columns(self) -> list[str]:
        """The columns that the formulas use; none if all rows have the same costs."""
        names: list[str] = []
        for row in self._cells.values():
            for cell in row.values():
                if isinstance(cell, Formula):
                    names += cell.columns
        return list(dict.fromkeys(names))

    def __reduce__(self) -> tuple[type, tuple[dict[str, dict[str, float | str]]]]:
        """Be stored as the cells alone, since a saved model may hold a user's estimator that holds its costs."""
        return type(self), (self.to_dict(),)

    def to_dict(self) -> dict[str, dict[str, float | str]]:
        """Give every cell.

        Returns
        -------
        dict of dict
            ``costs[actual][answer]``, with formulas as text.
        """
        return {
            actual: {answer: _as_written(cell) for answer, cell in row.items()} for actual, row in self._cells.items()
        }

    def slices(self, n_rows: int) -> list[slice]:
        """Divide rows so that `to_array` of each part takes bounded memory.

        Parameters
        ----------
        n_rows : int
            The number of rows.

        Returns
        -------
        list of slice
            At least one, even if there are no rows.
        """
        if not self.columns:
            return [slice(None)]
        size = _COSTS_AT_ONCE // (len(self.classes) * len(self.actions))
        return [slice(start, start + size) for start in range(0, max(n_rows, 1), size)]

    def to_array(self, classes: Sequence[Any] | Array, X: pd.DataFrame | None = None) -> Array:
        """Work out the costs of a table's rows.

        Parameters
        ----------
        classes : sequence
            The classes, in the order wanted. The answers are then in the order of `action_names`.
        X : DataFrame, optional
            The rows. Only formulas need them.

        Returns
        -------
        ndarray of shape (n_rows, n_classes, n_answers)
            The costs. Without a formula there is one row, which serves for all.
        """
        names = self.names_of(classes)
        actions = self.action_names(classes)
        if not self.columns:
            return np.array([[[self._cells[actual][action] for action in actions] for actual in names]], float)
        if X is None:
            raise MisclassError(f"These costs depend on the columns {listing(self.columns)}: pass the table too.")
        n_cells = len(X) * len(names) * len(actions)
        size_limits.require_at_most(n_cells, size_limits.CELLS, "per-row costs", "Use fewer rows.")

        columns = formula_columns(self.columns, X, "by the cost formulas")
        table = np.empty((len(X), len(names), len(actions)))
        of_class = np.empty((len(actions), len(X)))  # in this order, a cell's costs lie side by side in memory
        for class_index, actual in enumerate(names):
            for action_index, action in enumerate(actions):
                cell = self._cells[actual][action]
                of_class[action_index] = evaluate(cell, X, "cost", columns) if isinstance(cell, Formula) else cell
            table[:, class_index] = of_class.T
        return table

    def cell(self, actual: str, action: str) -> Cell:
        """Give one cost.

        Parameters
        ----------
        actual, action : str
            As `classes` and `actions` spell them.

        Returns
        -------
        float or Formula
            The cost.
        """
        return self._cells[actual][action]

    def action_names(self, classes: Sequence[Any] | Array) -> list[str]:
        """List the answers that are open to a model of some classes. A class that it never saw is not among them.

        Parameters
        ----------
        classes : sequence
            Labels, as the data spells them.

        Returns
        -------
        list of str
            Those classes if they are answers, and then the other answers, as the costs spell them.
        """
        class_answers = self.names_of(classes) if self.has_classes_as_answers else []
        return class_answers + self.other_actions

    def in_order_of(self, other: "CostMatrix") -> "CostMatrix":
        """Put the answers that are not classes in the order of another matrix, if that has the same ones.

        Parameters
        ----------
        other : CostMatrix
            Such as the costs that a model was fitted with.

        Returns
        -------
        CostMatrix
            The same costs.
        """
        if self.other_actions == other.other_actions or set(self.actions) != set(other.actions):
            return self
        actions = [*(self.classes if self.has_classes_as_answers else []), *other.other_actions]
        reordered = CostMatrix(self)
        reordered._cells = {actual: {name: row[name] for name in actions} for actual, row in self._cells.items()}
        return reordered

    def names_of(self, classes: Sequence[Any] | Array) -> list[str]:
        """Find the data's classes among those of the costs.

        Parameters
        ----------
        classes : sequence
            Labels, as the data spells them.

        Returns
        -------
        list of str
            Each one as the costs spell it.
        """
        indices = positions(classes, self.classes)
        if min(indices, default=0) < 0:
            raise self._mismatch_error(classes, indices)
        twins = [label for label, index in zip(classes, indices, strict=True) if indices.count(index) > 1]
        if twins:
            raise MisclassError(f"The data spells one class in several ways: {listing(twins)}. Choose one.")
        return [self.classes[index] for index in indices]

    def require_costly_mistakes(self, X: pd.DataFrame | None = None) -> None:
        """Refuse costs under which every mistake pays, as it does when gains are given as costs.

        Parameters
        ----------
        X : DataFrame, optional
            Formulas are judged by their mean over these rows. Without them they are not judged.
        """
        if self.columns and (X is None or not len(X)):
            return
        parts = [None] if X is None or not self.columns else [X.iloc[rows] for rows in self.slices(len(X))]
        summed = np.sum([self.to_array(self.classes, rows).sum(axis=0) for rows in parts], axis=0)
        if cause := explain_reversed_signs(self.classes, self.actions, summed, self.stated_as_gains):
            raise MisclassError(cause)

    def signs_of_gains(self) -> list[str]:
        """Warn if the values look like gains, both when the formulas' columns hold small numbers and large ones."""
        if self.stated_as_gains:
            return []
        doubts = set()
        for value in _TRIAL_VALUES if self.columns else _TRIAL_VALUES[:1]:
            columns = dict.fromkeys(self.columns, np.array(value))
            rows = [row.values() for row in self._cells.values()]
            matrix = np.array([[cell(columns) if isinstance(cell, Formula) else cell for cell in row] for row in rows])
            doubts.add(explain_doubtful_signs(self.classes, self.actions, np.nan_to_num(matrix, posinf=0, neginf=0)))
        return [doubt for doubt in doubts if doubt and len(doubts) == 1]

    def __getitem__(self, actual: object) -> dict[str, float | str]:
        [name] = self.names_of([actual])
        return self.to_dict()[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CostMatrix) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(frozenset(self._cells))

    def __repr__(self) -> str:
        return f"CostMatrix({self.to_dict()})"

    def __str__(self) -> str:
        return self._to_frame().to_string()

    def _repr_html_(self) -> str:
        return self._to_frame().to_html()

    def _to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()).T.rename_axis(index="actual", columns="predicted")

    def _mismatch_error(self, classes: Sequence[Any] | Array, indices: list[int]) -> MisclassError:
        labels = [text_of(label) for label in classes]
        unpriced = [label for label, index in zip(labels, indices, strict=True) if index < 0]
        unused = [name for index, name in enumerate(self.classes) if index not in indices]

        sentences = [f"The data has classes that the costs lack: {listing(unpriced)}."]
        sentences += [note for note in self.notes if any(repr(label) in note for label in unpriced)]
        if unused:
            sentences.append(f"The costs have classes that the data lacks: {listing(unused, known=unpriced)}.")
        if NOT_FOUND not in positions(labels, self.actions):
            sentences.append("The classes are in the columns of the costs: swap the rows and the columns.")
        else:
            sentences.append("Use the same names in both.")
            if not unused:
                sentences.append(
                    f'If a label means "not known yet", compare takes it as {option("unknown", unpriced[0])}.'
                )
        if labels == [str(number) for number in range(len(self.classes))]:
            sentences.append(
                "Some scikit-learn tools, such as stacking and cross_val_predict, number the classes before they "
                "fit: there, number y yourself and key the costs by those numbers."
            )
        return MisclassError(" ".join(sentences))


CostsLike: TypeAlias = CostMatrix | CostMapping | pd.DataFrame | PathLike


def as_costs(
    costs: CostsLike | None, classes: Sequence[Any] | Array, X: pd.DataFrame | None = None, is_uplift: bool = False
) -> CostMatrix:
    """Turn whatever was passed as `costs=` into a matrix, and refuse one under which every mistake pays on `X`.

    None prices every mistake among `classes` at 1. With uplift no answer is a mistake, even if the actions are called
    0 and 1 as the classes are.
    """
    if costs is None:
        return CostMatrix(1 - np.eye(len(classes)), list(classes))
    if isinstance(costs, str | os.PathLike):
        costs = CostMatrix.read(costs)
    matrix = costs if isinstance(costs, CostMatrix) else CostMatrix(costs)
    if not is_uplift:
        matrix.require_costly_mistakes(X)
    return matrix


def action_labels(costs: CostMatrix, classes: Array) -> Array:
    """Give the answers as a model returns them: classes as the data has them, and other actions as text."""
    if not costs.other_actions:
        return classes
    class_answers = classes.tolist() if costs.has_classes_as_answers else []
    return np.array(class_answers + costs.other_actions, dtype=object)


def _as_written(cell: Cell) -> float | str:
    return cell.text if isinstance(cell, Formula) else cell
