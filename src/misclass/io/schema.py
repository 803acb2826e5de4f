"""How each column was understood in training. It is saved with the model, and later rows are read by it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from misclass._utils.names import NOT_FOUND, find_columns, positions
from misclass._utils.storable import storable
from misclass.errors import MisclassError, require_known

NUMERIC = "numeric"
CATEGORICAL = "categorical"
DATE = "date"
TEXT = "text"
TYPES = (NUMERIC, CATEGORICAL, DATE, TEXT)

TypesLike: TypeAlias = Mapping[Any, str] | Iterable[str] | str


@storable("column schema")
@dataclass(frozen=True)
class ColumnSchema:
    """One column's type, notation and markers of missing values.

    Attributes
    ----------
    type : {"numeric", "categorical", "date", "text"}
        What it holds.
    decimal : {".", ","} or None
        The decimal mark of numbers, if training showed one.
    has_thousands : bool
        Whether the other mark stood between thousands.
    date_order : {"day-first", "month-first", "year-first"} or None
        The order of a date's numbers, if training showed one.
    first_year : int or None
        Two-digit years fall in the hundred years from this one.
    serial_days : bool
        Whether a number such as 45322 is a spreadsheet's date.
    missing : tuple of str
        The column's own markers of a missing value, such as ``unknown`` among numbers; in lower case.
    real_values : tuple of str
        The usual markers that are categories here, as ``NA`` may be North America.
    unit : str
        The unit that its numbers were written in, such as ``EUR`` or ``%``; empty if they had none.
    typical_size : float or None
        About how large its larger numbers were. It tells 13.5 for 13.5% from 0.135.
    has_zone : bool or None
        Whether its times had a time zone; None if that is not known.
    utc_offset : int
        If they had, its usual offset from UTC in minutes.
    is_empty : bool
        Whether it had no value at all, so that nothing was learned from it.
    """

    type: str
    decimal: str | None = None
    has_thousands: bool = False
    date_order: str | None = None
    first_year: int | None = None
    serial_days: bool = False
    missing: tuple[str, ...] = ()
    real_values: tuple[str, ...] = ()
    unit: str = ""
    typical_size: float | None = None
    has_zone: bool | None = None
    utc_offset: int = 0
    is_empty: bool = False


@storable("schema")
@dataclass(frozen=True)
class Schema:
    """The columns of a training table.

    Attributes
    ----------
    columns : dict of str to ColumnSchema
        By name.
    delimiter : str or None
        Of the file, if it was delimited text.
    decimal, dates : str or None
        The notation that the user stated for it.
    keeps_text : bool
        Whether a DataFrame's categories reach the model as they are, neither trimmed nor searched for markers.
    is_settled : bool
        False if only the types are known. Each new table then settles its own notation.
    missing_codes : dict of str to tuple of str
        For some columns, the values that the user declared to be missing, such as ``-999``.
    """

    columns: dict[str, ColumnSchema] = field(default_factory=dict)
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    keeps_text: bool = False
    is_settled: bool = True
    missing_codes: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def types(self) -> dict[str, str]:
        """Each column's type."""
        return {name: column.type for name, column in self.columns.items()}

    def of_columns(self, learned: Iterable[str], in_formulas: Iterable[str] = ()) -> Self:
        """Keep the columns that a model learned from, and the numbers that formulas use, known so far or not."""
        columns = {name: self.columns[name] for name in learned}
        formula_names = list(in_formulas)
        known_names = list(self.columns)
        new_numbers = ColumnSchema(NUMERIC, self.decimal)
        for name, position in zip(formula_names, positions(formula_names, known_names), strict=True):
            known_name = name if position == NOT_FOUND else known_names[position]
            column = self.columns.get(known_name, new_numbers)
            if known_name not in columns or column.is_empty:
                columns[known_name] = column if column.type == NUMERIC and not column.is_empty else new_numbers
        return replace(self, columns=columns)

    def as_written_in(self, source: Self) -> Self:
        """Take over the notation of the table that these columns were typed from."""
        columns = dict(source.columns)
        for name, column in self.columns.items():
            written = columns.get(name)
            if written is None or written.type != column.type or column.type not in (NUMERIC, DATE):
                columns[name] = column
            else:
                first_year, size = written.first_year or column.first_year, written.typical_size or column.typical_size
                columns[name] = replace(written, first_year=first_year, typical_size=size, is_empty=column.is_empty)
        keeps_text = self.keeps_text and source.keeps_text
        missing_codes = source.missing_codes | self.missing_codes
        return replace(source, columns=columns, keeps_text=keeps_text, missing_codes=missing_codes)


def as_types(types: TypesLike | None) -> dict[str, str]:
    """Check the types that the user states for columns.

    Examples
    --------
    >>> as_types(["zip=categorical", "Issued = Date"])
    {'zip': 'categorical', 'Issued': 'date'}
    """
    if types is None:
        return {}
    if isinstance(types, Mapping):
        pairs = [(str(name), str(type_name)) for name, type_name in types.items()]
    elif isinstance(types, Iterable):
        pairs = [_name_and_type(str(text)) for text in ([types] if isinstance(types, str) else types)]
    else:
        raise MisclassError(f"types must map columns to types, as in {{'zip': 'categorical'}}, and not be {types!r}.")

    stated: dict[str, str] = {}
    for name, type_name in pairs:
        spelled = type_name.strip().lower()
        require_known(f"type of column {name!r}", [spelled], TYPES)
        if stated.setdefault(name, spelled) != spelled:
            raise MisclassError(f"Column {name!r} is given two types, {stated[name]} and {spelled}. Choose one.")
    return stated


def types_by_column(types: Mapping[str, str], columns: Collection[str]) -> dict[str, str]:
    """Give the user's types under the table's own spelling of the names, or refuse the names that it lacks."""
    names = list(columns)
    column_positions = find_columns(types, names, "by the types given")
    return {names[position]: type_name for position, type_name in zip(column_positions, types.values(), strict=True)}


def _name_and_type(text: str) -> tuple[str, str]:
    name, _, type_name = text.rpartition("=")
    if not name.strip():
        raise MisclassError(f"Cannot read the type {text!r}. Write COLUMN=TYPE, as in zip=categorical.")
    return name.strip(), type_name
