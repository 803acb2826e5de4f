"""Evaluating a condition for the rows of a typed table, in Kleene's three-valued logic, as SQL does."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import loose
from misclass.decision.costs.formula import Formula
from misclass.decision.rules.conditions import (
    AllOf,
    AnyOf,
    ColumnName,
    Comparison,
    Condition,
    IsMissing,
    Not,
    Operand,
    Text,
)
from misclass.io.frames import as_numbers, days_since_1970, kind_of
from misclass.io.schema import CATEGORICAL, DATE

# With these values, `and` is the least, `or` the greatest, and `not` the negative.
FALSE, UNKNOWN, TRUE = -1, 0, 1

_OPERATORS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=": np.equal,
    "<>": np.not_equal,
}


class Evaluator:
    """Evaluates conditions on some rows. Values are compared as floats: a date as its day in UTC, and text by a code.

    Parameters
    ----------
    columns : mapping of str to Series
        The columns, under the names that the conditions have for them.
    """

    def __init__(self, columns: Mapping[str, pd.Series]) -> None:
        self._columns = columns
        self._types = {name: kind_of(column) for name, column in columns.items()}
        self._codes: dict[str, int] = {}  # by a text's loose spelling
        self._values = {name: self._read(column, self._types[name]) for name, column in columns.items()}

    def truth(self, condition: Condition) -> Array:
        """Give `TRUE`, `FALSE` or `UNKNOWN` for each row."""
        match condition:
            case Not(part):
                return -self.truth(part)
            case AllOf(parts):
                return reduce(np.minimum, map(self.truth, parts))
            case AnyOf(parts):
                return reduce(np.maximum, map(self.truth, parts))
            case IsMissing(name):
                return np.where(np.isnan(self._values[name]), TRUE, FALSE)
            case _:
                return self._compare(condition)

    def has_text(self, name: str, text: Text) -> bool:
        """Tell whether any row has this text in a column. Columns of other types are not searched."""
        return self._types[name] != CATEGORICAL or self._code(text.value) in self._values[name]

    def _compare(self, comparison: Comparison) -> Array:
        for name in comparison.columns:
            if np.isnan(self._values[name]).all():  # its dtype then says nothing of its type
                return np.full(len(self._columns[name]), UNKNOWN)
        value_type = comparison.value_type(self._types)
        left, right = (self._operand(side, value_type) for side in (comparison.left, comparison.right))
        holds = np.where(_OPERATORS[comparison.operator](left, right), TRUE, FALSE)
        return np.where(np.isfinite(left) & np.isfinite(right), holds, UNKNOWN)

    def _operand(self, operand: Operand, value_type: str) -> Array | float:
        match operand:
            case ColumnName(name):
                return self._values[name]
            case Formula():
                return operand(self._values)
            case Text(value):
                is_date = value_type == DATE and operand.day is not None
                return days_since_1970(np.datetime64(value)) if is_date else self._code(value)
            case _:
                return self._code(operand) if value_type == CATEGORICAL else float(operand)

    def _read(self, column: pd.Series, value_type: str) -> Array:
        if value_type != CATEGORICAL:
            values = as_numbers(column, value_type)
            return np.floor(values) if value_type == DATE else values
        row_codes, distinct = pd.factorize(column)
        return np.array([*map(self._code, distinct.tolist()), np.nan])[row_codes]

    def _code(self, value: object) -> int:
        return self._codes.setdefault(loose(value), len(self._codes))
