"""Settling what a file leaves ambiguous: the decimal mark in `1.234`, and the order of day and month in `01/02/24`."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from misclass.errors import MisclassError, listing, require_known
from misclass.reading.dates import DAY_FIRST, MONTH_FIRST, evident_orders, order_dependent
from misclass.reading.numbers import COMMA, DECIMAL_MARKS, POINT, Readings


@dataclass(frozen=True)
class Notation:
    """The user's word on what a file leaves ambiguous.

    Attributes
    ----------
    decimal : {".", ","} or None
        The decimal mark.
    dates : {"day-first", "month-first"} or None
        The order of day and month.
    """

    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if self.decimal:
            require_known("decimal mark", [self.decimal], DECIMAL_MARKS)
        if self.dates:
            require_known("order of dates", [self.dates], [DAY_FIRST, MONTH_FIRST])


class Topic(NamedTuple):
    """What a note is about. A later chunk's note on a topic replaces the earlier one."""

    subject: str
    column: str | None = None


@dataclass
class NotationFinder:
    """Finds the notation of each column of one file.

    A column's own values decide where they can, then the user's word, then the file's other columns. So let it
    observe all the columns before asking about any.

    Attributes
    ----------
    stated : Notation
        The user's word.
    delimiter : str or None
        The file's delimiter, if it is delimited text. It is a clue: semicolons go with decimal commas.
    notes : dict of Topic to str
        Where to say what was assumed.
    """

    stated: Notation
    delimiter: str | None
    notes: dict[Topic, str]
    _marks_in_file: set[str] = field(default_factory=set, init=False)
    _orders_in_file: set[str] = field(default_factory=set, init=False)

    def observe_numbers(self, readings: Readings) -> None:
        """Remember what a column of numbers proves about the file."""
        # Other formats store numbers as numbers, which say nothing about how the text beside them was typed.
        if self.delimiter:
            self._marks_in_file |= readings.evident_marks()

    def observe_dates(self, texts: pd.Series) -> None:
        """Remember what a column of dates proves about the file."""
        self._orders_in_file |= evident_orders(texts)

    def decimal_mark(self, name: str, texts: pd.Series, readings: Readings) -> str:
        """Settle the decimal mark of the column `name`, or ask the user for it in an error."""
        marks_in_column = readings.evident_marks()
        if len(marks_in_column) > 1 and not self.stated.decimal:
            examples = [texts[readings.readable_only_with(mark)].iloc[0] for mark in DECIMAL_MARKS]
            raise MisclassError(
                f"Column {name!r} mixes decimal points and decimal commas ({listing(examples)}). "
                "Write its numbers one way."
            )

        ambiguous = texts[readings.ambiguous()]
        mark = sole(marks_in_column) or self.stated.decimal or sole(self._marks_in_file)
        if mark is None:
            mark = self._conventional_mark(name, ambiguous)

        if mark == COMMA:
            self.notes[Topic("decimal comma")] = "Numbers are read with a decimal comma."
        elif ambiguous.str.contains(COMMA).any():
            self.notes[Topic("thousands")] = "Numbers are read with commas between thousands."
        return mark

    def date_order(self, name: str, texts: pd.Series) -> str | None:
        """Settle the order of day and month in the column `name`, or ask the user for it in an error.

        The result is None only if the order makes no difference.
        """
        orders_in_column = evident_orders(texts)
        if len(orders_in_column) > 1:
            raise MisclassError(f"Column {name!r} has the day first in some dates and the month in others.")

        order = sole(orders_in_column) or self.stated.dates or sole(self._orders_in_file)
        ambiguous = order_dependent(texts)
        if not ambiguous:
            return order

        if order is None:
            raise MisclassError(
                f"In column {name!r}, {ambiguous[0]!r} could start with the day or the month. Say which "
                "with --dates day-first or --dates month-first, or write dates as 2024-01-31."
            )
        self.notes[Topic("order", name)] = f"Dates in column {name!r} are read {order}."
        return order

    def _conventional_mark(self, name: str, ambiguous: pd.Series) -> str:
        """Assume a decimal point where nothing settles the mark, unless the delimiter makes that a gamble."""
        if ambiguous.empty:
            return POINT

        example = ambiguous.iloc[0]
        has_commas = ambiguous.str.contains(COMMA).any()
        if self.delimiter == ";" or (has_commas and self.delimiter != ","):
            raise MisclassError(
                f"In column {name!r}, {example!r} could have a decimal mark or a thousands "
                "separator. Say which with --decimal . or --decimal ,"
            )

        if self.delimiter in ("\t", "|"):
            self.notes[Topic("decimal point", name)] = f"{example!r} in column {name!r} is read with a decimal point."
        return POINT


def sole(evidence: set[str]) -> str | None:
    """Give the only member of a set; None if it has none, or several that contradict each other."""
    if len(evidence) != 1:
        return None
    [member] = evidence
    return member
