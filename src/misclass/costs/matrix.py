"""`CostMatrix`: what each answer costs, by class name."""

import os
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from misclass import size_limits
from misclass.arrays import Array
from misclass.costs.files import read_cells
from misclass.costs.formula import Formula
from misclass.errors import MisclassError, listing, suggestion
from misclass.names import find_columns, loose, positions, text_of
from misclass.reading.frames import as_numbers
from misclass.reading.type_inference import Notation

_EXAMPLE = '{"good": {"bad": 1}, "bad": {"good": 5}}'
_RENUMBERED = (
    " Some scikit-learn tools, such as stacking and cross_val_predict, number the classes before they fit: "
    "there, number y yourself and key the costs by those numbers."
)


class CostMatrix:
    """The cost of each answer: `costs[actual][predicted]`.

    Give a dict of dicts, a DataFrame whose rows are the actual classes, or an array with `classes`. A
    missing diagonal is 0, a negative cost is a gain, and a cell may be arithmetic on the table's columns.
    """

    def __init__(self, costs: Any, classes: Sequence[Any] | None = None) -> None:
        rows = _as_mapping(costs, classes)
        self._names = [text_of(name) for name in rows]
        size_limits.require_at_most(len(rows), size_limits.CLASSES, "classes in the costs", "Merge some.")
        self._cells: dict[tuple[int, int], float | Formula] = {}
        problems = [f"{name!r} has two rows" for name in set(self._names) if self._names.count(name) > 1]
        for actual, row in enumerate(rows.values()):
            for name, place in zip(row, positions(row, self._names), strict=True):
                if place < 0:
                    known = suggestion(name, self._names)
                    problems.append(f"{text_of(name)!r}{known} is an answer but has no row as an actual class")
                elif (actual, place) in self._cells:
                    problems.append(f"{self._pair(actual, place)} has two costs")
                elif row[name] is not None:
                    self._cells[actual, place] = _cell(row[name], self._pair(actual, place))
            self._cells.setdefault((actual, actual), 0.0)
        everything = np.ndindex(len(rows), len(rows))
        problems += [f"{self._pair(i, j)} has no cost" for i, j in everything if (i, j) not in self._cells]
        if problems or len(rows) < 2:
            shown = "; ".join(list(dict.fromkeys(problems))[:12]) or "they need at least two classes"
            raise MisclassError(f"The costs are not complete: {shown}. Give each mistake one cost.")

    @classmethod
    def read(cls, path: str | os.PathLike[str], decimal: str | None = None) -> "CostMatrix":
        """Read a cost file: a matrix or a list, as CSV, xlsx, YAML or JSON."""
        cells = read_cells(Path(path), Notation(decimal))
        try:
            return cls(cells)
        except MisclassError as error:
            raise MisclassError(f"In {path}: {error}") from error

    @property
    def classes(self) -> list[str]:
        """The class names, as text."""
        return list(self._names)

    @property
    def columns(self) -> list[str]:
        """The columns that the formulas use; none if all rows have the same costs."""
        formulas = [cell for cell in self._cells.values() if isinstance(cell, Formula)]
        return list(dict.fromkeys(name for formula in formulas for name in formula.columns))

    def to_dict(self) -> dict[str, dict[str, float | str]]:
        """Every cell, with formulas as text."""
        return {
            actual: {name: _shown(self._cells[i, j]) for j, name in enumerate(self._names)}
            for i, actual in enumerate(self._names)
        }

    def to_array(self, classes: Sequence[Any] | Array, X: pd.DataFrame | None = None) -> Array:
        """Costs as `[row, actual, predicted]`, in the order of `classes`; one row if there is no formula."""
        order, values = self._places(classes), self._values(X)
        count = len(X) if values and X is not None else 1
        size_limits.require_at_most(count * len(order) ** 2, size_limits.CELLS, "per-row costs", "Use fewer rows.")
        table = np.empty((count, len(order), len(order)))
        for i, j in np.ndindex(len(order), len(order)):
            cell = self._cells[order[i], order[j]]
            table[:, i, j] = cell(values) if isinstance(cell, Formula) else cell
            if isinstance(cell, Formula) and X is not None and (bad := ~np.isfinite(table[:, i, j])).any():
                raise MisclassError(
                    f"The cost {cell.text!r} is not a number in {bad.sum():,} rows, first in row "
                    f"{X.index[bad.argmax()]}. Fill in {listing(cell.columns)} there, or remove those rows."
                )
        return table

    def __getitem__(self, actual: Any) -> dict[str, float | str]:
        return self.to_dict()[self._names[self._places([actual])[0]]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CostMatrix) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(frozenset(self._names))

    def __repr__(self) -> str:
        return f"CostMatrix({self.to_dict()})"

    def __str__(self) -> str:
        return self._frame().to_string()

    def _repr_html_(self) -> str:
        return self._frame().to_html()

    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()).T.rename_axis(index="actual", columns="predicted")

    def _pair(self, actual: int, predicted: int) -> str:
        return f"answering {self._names[predicted]!r} when it is {self._names[actual]!r}"

    def _places(self, classes: Sequence[Any] | Array) -> list[int]:
        places = positions(classes, self._names)
        spare = [name for place, name in enumerate(self._names) if place not in places]
        absent = [text_of(name) for name, place in zip(classes, places, strict=True) if place < 0]
        if absent:
            hints = ", ".join(f"{name!r}{suggestion(name, absent)}" for name in spare[:12])
            raise MisclassError(
                f"The data has classes that the costs lack: {listing(absent)}."
                + (f" The costs have classes that the data lacks: {hints}." if spare else "")
                + " Use the same names in both."
                + _RENUMBERED * ([text_of(name) for name in classes] == [str(k) for k in range(len(self._names))])
            )
        if twins := [name for name, place in zip(classes, places, strict=True) if places.count(place) > 1]:
            raise MisclassError(f"The data spells one class in several ways: {listing(twins)}. Choose one.")
        return places

    def _values(self, X: pd.DataFrame | None) -> dict[str, Array]:
        if not (names := self.columns):
            return {}
        if X is None:
            raise MisclassError(f"These costs depend on the columns {listing(names)}: pass the table too.")
        places = find_columns(names, X.columns, "by the cost formulas")
        return {name: as_numbers(X.iloc[:, place]) for name, place in zip(names, places, strict=True)}


def as_costs(costs: Any, classes: Sequence[Any] | Array) -> CostMatrix:
    """Whatever was passed as `costs=`; None prices every mistake among `classes` at 1."""
    if costs is None:
        return CostMatrix(1 - np.eye(len(classes)), list(classes))
    if isinstance(costs, str | os.PathLike):
        return CostMatrix.read(costs)
    return costs if isinstance(costs, CostMatrix) else CostMatrix(costs)


def _as_mapping(costs: Any, classes: Sequence[Any] | None) -> Mapping[Any, Mapping[Any, Any]]:
    if isinstance(costs, CostMatrix):
        return costs.to_dict()
    if isinstance(costs, str | os.PathLike):
        raise MisclassError("To read a cost file, use CostMatrix.read(path).")
    if isinstance(costs, pd.DataFrame) and classes is None:
        costs = costs.set_index("actual") if "actual" in costs else costs
        costs = costs.T if loose(costs.index.name).startswith("pred") else costs
        if costs.index.is_unique and costs.columns.is_unique:
            return costs.astype(object).where(costs.notna(), None).to_dict("index")
    if classes is not None:
        cells, classes = np.asarray(costs, dtype=object), np.atleast_1d(np.asarray(classes, dtype=object)).tolist()
        if cells.shape != (len(classes),) * 2 or len(set(classes)) < len(classes):
            raise MisclassError(f"The costs need a row and a column for each of {listing(classes)}, once.")
        return {name: dict(zip(classes, row, strict=True)) for name, row in zip(classes, cells, strict=True)}
    if not (isinstance(costs, Mapping) and all(isinstance(row, Mapping) for row in costs.values())):
        raise MisclassError(
            f"Costs must name their classes, as costs[actual][predicted]: {_EXAMPLE}. For an array, use "
            "CostMatrix(array, classes=[...])."
        )
    return costs


def _cell(value: Any, where: str) -> float | Formula:
    number = float(value) if isinstance(value, Decimal) else value
    if isinstance(value, str) and value.strip().lstrip("+-.").lower() not in ("inf", "infinity", "nan"):
        formula = Formula(value)
        if formula.columns:
            return formula
        number = float(formula({}))
    if isinstance(number, bool) or not isinstance(number, Real) or not -1e100 < cast(float, number) < 1e100:
        raise MisclassError(f"The cost of {where} is {value!r}. Give a finite number or a formula.")
    return float(number)


def _shown(cell: float | Formula) -> float | str:
    return cell.text if isinstance(cell, Formula) else cell
