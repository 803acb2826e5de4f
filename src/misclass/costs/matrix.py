"""`CostMatrix`: what each action costs, by class."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from misclass import size_limits
from misclass.aliases import CostMapping, PathLike
from misclass.arrays import Array
from misclass.costs.cells import Cell, as_mapping, complete_cells
from misclass.costs.files import read_cells
from misclass.costs.formula import Formula
from misclass.errors import MisclassError, listing, suggestion
from misclass.names import find_columns, positions, text_of
from misclass.reading.frames import as_numbers
from misclass.reading.notation import Notation


class CostMatrix:
    """The cost of each answer for each actual class: ``costs[actual][answer]``.

    A right answer without a cost is free, and a negative cost is a gain. A cell may be arithmetic on the table's
    columns, such as ``"0.75 * amount"``, which gives each row its own costs. Classes are matched by name, in any
    order and letter case.

    Parameters
    ----------
    costs : mapping, DataFrame, CostMatrix or array-like
        A dict of dicts, or a table whose rows are the actual classes. An array needs `classes`.
    classes : sequence, optional
        The names of an array's rows and columns.

    Examples
    --------
    >>> from misclass import CostMatrix
    >>> costs = CostMatrix({"legit": {"fraud": 10}, "fraud": {"legit": "0.75 * amount"}})
    >>> costs["fraud"]
    {'legit': '0.75 * amount', 'fraud': 0.0}
    >>> costs.columns
    ['amount']
    """

    def __init__(
        self, costs: "CostMapping | pd.DataFrame | CostMatrix | ArrayLike", classes: Sequence[Any] | None = None
    ) -> None:
        mapping = costs.to_dict() if isinstance(costs, CostMatrix) else as_mapping(costs, classes)
        self._cells = complete_cells(mapping)

    @classmethod
    def read(cls, path: PathLike, decimal: str | None = None) -> Self:
        """Read a cost file.

        Parameters
        ----------
        path : str or path
            A matrix whose rows are the actual classes, or a list; as CSV, xlsx, YAML or JSON.
        decimal : {".", ","}, optional
            The decimal mark, where the file leaves it open.

        Returns
        -------
        CostMatrix
            The file's costs.
        """
        cells = read_cells(Path(path), Notation(decimal))
        try:
            return cls(cells)
        except MisclassError as error:
            raise MisclassError(f"In {path}: {error}") from error

    @property
    def classes(self) -> list[str]:
        """The class names, as text."""
        return list(self._cells)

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

    def to_array(self, classes: Sequence[Any] | Array, X: pd.DataFrame | None = None) -> Array:
        """Work out the costs of a table's rows.

        Parameters
        ----------
        classes : sequence
            The classes, in the order wanted.
        X : DataFrame, optional
            The rows. Only formulas need them.

        Returns
        -------
        ndarray of shape (n_rows, n_classes, n_answers)
            The costs. Without a formula there is one row, which serves for all.
        """
        names = self.names_of(classes)
        columns = self._formula_columns(X)
        n_rows = len(X) if columns and X is not None else 1
        size_limits.require_at_most(n_rows * len(names) ** 2, size_limits.CELLS, "per-row costs", "Use fewer rows.")

        table = np.empty((n_rows, len(names), len(names)))
        for class_index, actual in enumerate(names):
            for answer_index, answer in enumerate(names):
                cell = self._cells[actual][answer]
                table[:, class_index, answer_index] = (
                    _evaluated(cell, columns, X) if isinstance(cell, Formula) else cell
                )
        return table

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
            raise self._mismatch(classes, indices)
        twins = [label for label, index in zip(classes, indices, strict=True) if indices.count(index) > 1]
        if twins:
            raise MisclassError(f"The data spells one class in several ways: {listing(twins)}. Choose one.")
        return [self.classes[index] for index in indices]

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
        return self._frame().to_string()

    def _repr_html_(self) -> str:
        return self._frame().to_html()

    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()).T.rename_axis(index="actual", columns="predicted")

    def _mismatch(self, classes: Sequence[Any] | Array, indices: list[int]) -> MisclassError:
        labels = [text_of(label) for label in classes]
        unpriced = [label for label, index in zip(labels, indices, strict=True) if index < 0]
        unused = [name for index, name in enumerate(self.classes) if index not in indices]

        sentences = [f"The data has classes that the costs lack: {listing(unpriced)}."]
        if unused:
            hints = ", ".join(f"{name!r}{suggestion(name, unpriced)}" for name in unused[:12])
            sentences.append(f"The costs have classes that the data lacks: {hints}.")
        sentences.append("Use the same names in both.")
        if labels == [str(number) for number in range(len(self.classes))]:
            sentences.append(
                "Some scikit-learn tools, such as stacking and cross_val_predict, number the classes before they "
                "fit: there, number y yourself and key the costs by those numbers."
            )
        return MisclassError(" ".join(sentences))

    def _formula_columns(self, X: pd.DataFrame | None) -> dict[str, Array]:
        names = self.columns
        if not names:
            return {}
        if X is None:
            raise MisclassError(f"These costs depend on the columns {listing(names)}: pass the table too.")
        indices = find_columns(names, X.columns, "by the cost formulas")
        return {name: as_numbers(X.iloc[:, index]) for name, index in zip(names, indices, strict=True)}


CostsLike: TypeAlias = CostMatrix | CostMapping | pd.DataFrame | PathLike


def as_costs(costs: CostsLike | None, classes: Sequence[Any] | Array) -> CostMatrix:
    """Turn whatever was passed as `costs=` into a matrix; None prices every mistake among `classes` at 1."""
    if costs is None:
        return CostMatrix(1 - np.eye(len(classes)), list(classes))
    if isinstance(costs, str | os.PathLike):
        return CostMatrix.read(costs)
    return costs if isinstance(costs, CostMatrix) else CostMatrix(costs)


def _evaluated(formula: Formula, columns: dict[str, Array], X: pd.DataFrame) -> Array:
    costs = formula(columns)
    not_finite = ~np.isfinite(costs)
    if not_finite.any():
        raise MisclassError(
            f"The cost {formula.text!r} is not a number in {not_finite.sum():,} rows, first in row "
            f"{X.index[not_finite.argmax()]}. Fill in {listing(formula.columns)} there, or remove those rows."
        )
    return costs


def _as_written(cell: Cell) -> float | str:
    return cell.text if isinstance(cell, Formula) else cell
