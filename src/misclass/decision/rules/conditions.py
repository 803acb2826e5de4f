"""The syntax tree of a condition, and the types that its comparisons need."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from misclass.decision.costs.formula import Formula
from misclass.errors import MisclassError
from misclass.io.schema import CATEGORICAL, DATE, NUMERIC

ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_HOLDS = {NUMERIC: "numbers", DATE: "dates", CATEGORICAL: "text or truth values"}


@dataclass(frozen=True)
class ColumnName:
    """A column by itself, of any type."""

    name: str


@dataclass(frozen=True)
class Text:
    """Quoted text or a date. Which of them it is follows from the column that it is compared with."""

    value: str

    @property
    def day(self) -> np.datetime64 | None:
        """The date, if it is one."""
        if re.fullmatch(ISO_DATE, self.value):
            with suppress(ValueError):
                return np.datetime64(self.value, "D")
        return None


# A formula is a number or arithmetic. A truth value is 1 or 0 beside numbers, and its word beside text.
Operand: TypeAlias = ColumnName | Formula | Text | bool


@dataclass(frozen=True)
class Comparison:
    """Two operands, and one of ``<``, ``<=``, ``>``, ``>=``, ``=`` and ``<>``."""

    left: Operand
    operator: str
    right: Operand

    @property
    def columns(self) -> list[str]:
        """The columns on both sides."""
        return [name for side in (self.left, self.right) for name in _columns_of(side)]

    def value_type(self, types: Mapping[str, str]) -> str:
        """Say whether numbers, dates or categories are compared, given the columns' types, or refuse a mismatch."""
        sides = [self.left, self.right]
        for name in (name for side in sides if isinstance(side, Formula) for name in side.columns):
            if types[name] != NUMERIC:
                raise MisclassError(f"Arithmetic needs numbers, but {name!r} holds {_HOLDS[types[name]]}.")

        name = self.columns[0]
        value_type = types[name]
        for side in sides:
            if advice := _mismatch(side, value_type, types):
                raise MisclassError(f"{name!r} holds {_HOLDS[value_type]}, but is compared with {advice}")
        if value_type == CATEGORICAL and self.operator not in ("=", "<>"):
            raise MisclassError(f"{name!r} holds {_HOLDS[value_type]}, which have no order. Use =, != or in (...).")
        return value_type


@dataclass(frozen=True)
class IsMissing:
    """Whether a column has no value. This can always be told."""

    name: str

    @property
    def columns(self) -> list[str]:
        """The one column."""
        return [self.name]


@dataclass(frozen=True)
class Not:
    """The opposite of a condition."""

    part: "Condition"


@dataclass(frozen=True)
class AllOf:
    """Conditions joined by ``and``."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    """Conditions joined by ``or``, or the comparisons that ``in (...)`` stands for."""

    parts: tuple["Condition", ...]


Condition: TypeAlias = Comparison | IsMissing | Not | AllOf | AnyOf


def leaves_of(condition: Condition) -> Iterator[Comparison | IsMissing]:
    """Yield the parts of a condition that look at columns, from left to right."""
    match condition:
        case Not(part):
            yield from leaves_of(part)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from leaves_of(part)
        case _:
            yield condition


def _columns_of(operand: Operand) -> list[str]:
    if isinstance(operand, ColumnName):
        return [operand.name]
    return operand.columns if isinstance(operand, Formula) else []


def _mismatch(operand: Operand, value_type: str, types: Mapping[str, str]) -> str | None:
    """Name an operand that is not of this type, and say what to write instead."""
    match operand:
        case ColumnName(name) if types[name] != value_type:
            return f"{name!r}, which holds {_HOLDS[types[name]]}. Compare columns of one type."
        case Text(value) if value_type == NUMERIC:
            return f"{value!r}. Write a number, without quotes."
        case Text(value) if value_type == DATE and operand.day is None:
            return f"{value!r}. Write a date as in 2024-01-31."
        case Formula() if value_type == CATEGORICAL:
            return f"the number {operand.text}. Put text in quotes, or write true or false."
        case Formula() | bool() if value_type == DATE:
            return "a number. Write a date as in 2024-01-31."
    return None
