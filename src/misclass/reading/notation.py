"""Settling what a file leaves ambiguous: the decimal mark in `1.234`, and the order of day and month in `01/02/24`."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import pandas as pd

from misclass.errors import MisclassError, listing, require_known
from misclass.reading.dates import DAY_FIRST, MONTH_FIRST, ORDERS, YEAR_FIRST, DateReadings
from misclass.reading.numbers import COMMA, DECIMAL_MARKS, POINT, Readings

ASK_FOR_MARK = "Say which with --decimal . or --decimal ,"
ASK_FOR_ORDER = "Say which with --dates day-first or --dates month-first, or write dates as 2024-01-31."


class DoubtError(MisclassError):
    """Some text can be read in two ways, and nothing settles which."""

    cause: str

    @classmethod
    def of(cls, cause: str, remedy: str) -> Self:
        """Word the doubt for a file."""
        error = cls(f"{cause}. {remedy}")
        error.cause = cause
        return error

    def in_memory(self) -> MisclassError:
        """Word the doubt for a DataFrame or a request, which have no options."""
        return MisclassError(f"{self.cause}. Give numbers as numbers, and dates as dates or as 2024-01-31.")


@contextmanager
def without_options() -> Iterator[None]:
    """Word any doubt for a DataFrame or a request."""
    try:
        yield
    except DoubtError as doubt:
        raise doubt.in_memory() from None


@dataclass(frozen=True)
class Notation:
    """The user's word on what a file leaves ambiguous.

    Attributes
    ----------
    decimal : {".", ","} or None
        The decimal mark.
    dates : {"day-first", "month-first", "year-first"} or None
        The order of a date's numbers.
    """

    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if self.decimal:
            require_known("decimal mark", [self.decimal], DECIMAL_MARKS)
        if self.dates:
            require_known("order of dates", [self.dates], ORDERS)


class Topic(NamedTuple):
    """What a note is about. Each topic has one note."""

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

    def observe_marks(self, evident_marks: set[str]) -> None:
        """Remember the decimal marks that a column of numbers proves."""
        # Other formats store numbers as numbers, which say nothing about how the text beside them was typed.
        if self.delimiter:
            self._marks_in_file |= evident_marks

    def observe_dates(self, readings: DateReadings) -> None:
        """Remember what a column of dates proves about the file."""
        self._orders_in_file |= readings.evident_orders()

    def decimal_mark(self, name: str, texts: pd.Series, readings: Readings) -> str | None:
        """Settle the decimal mark of the column `name`, or ask the user for it in an error.

        The result is None only if the mark makes no difference.
        """
        marks_in_column = readings.evident_marks()
        if len(marks_in_column) > 1 and not self.stated.decimal:
            raise mixed_marks(name, [texts[readings.readable_only_with(mark)].iloc[0] for mark in DECIMAL_MARKS])

        mark = sole(marks_in_column) or self.stated.decimal or sole(self._marks_in_file)
        if mark is None:
            is_ambiguous = readings.ambiguous()
            mark = self._conventional_mark(name, texts[is_ambiguous]) if is_ambiguous.any() else None

        if mark == COMMA:
            self.notes[Topic("decimal comma")] = "Numbers are read with a decimal comma."
        elif not readings.are_plain and texts[readings.ambiguous()].str.contains(COMMA).any():
            self.notes[Topic("thousands")] = "Numbers are read with commas between thousands."
        return mark

    def date_order(self, name: str, texts: pd.Series, readings: DateReadings) -> str | None:
        """Settle the order of day and month in the column `name`, or ask the user for it in an error.

        The result is None only if the order makes no difference.
        """
        if self.stated.dates == YEAR_FIRST and readings.is_short_numbers.any():
            require_year_first(name, texts, readings)
            self.notes[Topic("order", name)] = order_note(name, YEAR_FIRST)
            return YEAR_FIRST

        orders_in_column = readings.evident_orders()
        if len(orders_in_column) > 1:
            examples = [texts[readings.proving(order)].iloc[0] for order in (DAY_FIRST, MONTH_FIRST)]
            raise mixed_orders(name, examples)

        stated_order = None if self.stated.dates == YEAR_FIRST else self.stated.dates
        order = sole(orders_in_column) or stated_order or sole(self._orders_in_file)
        ambiguous = texts[readings.ambiguous()]
        if order is None and not ambiguous.empty:
            raise open_order(name, ambiguous.iloc[0])
        if order and (orders_in_column or not ambiguous.empty):
            self.notes[Topic("order", name)] = order_note(name, order)
        return order

    def _conventional_mark(self, name: str, ambiguous: pd.Series) -> str | None:
        """Assume a decimal point where nothing settles the mark, unless the delimiter makes that a gamble."""
        example = ambiguous.iloc[0]
        has_commas = ambiguous.str.contains(COMMA).any()
        if self.delimiter == ";" or (has_commas and self.delimiter != ","):
            raise open_mark(name, example)

        if self.delimiter in ("\t", "|"):
            self.notes[Topic("decimal point", name)] = f"{example!r} in column {name!r} is read with a decimal point."
        return POINT


def order_note(name: str, order: str) -> str:
    """Say in which order a column's dates are read."""
    return f"Dates in column {name!r} are read {order}."


def require_year_first(name: str, texts: pd.Series, readings: DateReadings) -> None:
    """Refuse a date such as 01/02/2024 among those that start with their year, since nothing gives its order."""
    ambiguous = texts[readings.ambiguous() & readings.has_century]
    if not ambiguous.empty:
        raise open_order(name, ambiguous.iloc[0])


def open_mark(name: str, example: str) -> DoubtError:
    """Ask for the decimal mark."""
    cause = f"In column {name!r}, {example!r} could have a decimal mark or a thousands separator"
    return DoubtError.of(cause, ASK_FOR_MARK)


def open_order(name: str, example: str) -> DoubtError:
    """Ask for the order of day and month."""
    return DoubtError.of(f"In column {name!r}, {example!r} could start with the day or the month", ASK_FOR_ORDER)


def mixed_marks(name: str, examples: Iterable[str]) -> DoubtError:
    """Refuse a column that proves both decimal marks."""
    cause = f"Column {name!r} mixes decimal points and decimal commas ({listing(examples)})"
    return DoubtError.of(cause, "Write its numbers one way.")


def mixed_orders(name: str, examples: Iterable[str]) -> DoubtError:
    """Refuse a column that proves both orders of day and month."""
    cause = f"Column {name!r} has the day first in some dates and the month in others ({listing(examples)})"
    return DoubtError.of(cause, "Write them one way.")


def sole(evidence: Collection[str]) -> str | None:
    """Give the only member of a set; None if it has none, or several that contradict each other."""
    if len(evidence) != 1:
        return None
    [member] = evidence
    return member
