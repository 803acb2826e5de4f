"""From the Python values that a database's driver gives to typed columns, as Parquet would give them."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from types import NoneType
from typing import Any

import pandas as pd
import pyarrow as pa

from misclass._utils.names import EXACT_FLOAT_LIMIT
from misclass.io.formats.arrow_columns import as_series, text_series

_LARGEST_INT64 = 2**63 - 1


class ValueType(Enum):
    """What a value is, as far as the type of its column depends on it."""

    BOOLEAN = "boolean"
    INTEGER = "integer"
    LONG_INTEGER = "integer that a float would round"
    FLOAT = "float"
    DECIMAL = "decimal"
    DATE = "date"
    TIME = "date and time"
    ZONED_TIME = "date and time with a zone"
    DURATION = "duration"
    TEXT = "text, or anything else"


_TYPE_BY_CLASS = {
    bool: ValueType.BOOLEAN,
    int: ValueType.INTEGER,
    float: ValueType.FLOAT,
    Decimal: ValueType.DECIMAL,
    date: ValueType.DATE,
    datetime: ValueType.TIME,
    timedelta: ValueType.DURATION,
}
_ARROW_TYPES = {
    ValueType.BOOLEAN: pa.bool_(),
    ValueType.INTEGER: pa.int64(),
    ValueType.LONG_INTEGER: pa.int64(),
    ValueType.FLOAT: pa.float64(),
    ValueType.DATE: pa.date32(),
    ValueType.TIME: pa.timestamp("us"),
    ValueType.ZONED_TIME: pa.timestamp("us", "UTC"),  # whatever the zone of the connection
    ValueType.DURATION: pa.duration("us"),
}
_HOLD_INTEGERS_TOO = {ValueType.LONG_INTEGER, ValueType.FLOAT, ValueType.DECIMAL}


def types_of(values: Sequence[Any]) -> set[ValueType]:
    """Say which types some values have. None has no type."""
    classes = set(map(type, values)) - {NoneType}
    types = {_TYPE_BY_CLASS.get(value_class, ValueType.TEXT) for value_class in classes}

    if int in classes:
        largest = max(abs(value) for value in values if type(value) is int)
        if largest > EXACT_FLOAT_LIMIT:
            types.add(ValueType.LONG_INTEGER if largest <= _LARGEST_INT64 else ValueType.TEXT)
    if datetime in classes:
        times = (value for value in values if type(value) is datetime)
        types.remove(ValueType.TIME)
        types |= {ValueType.ZONED_TIME if time.tzinfo else ValueType.TIME for time in times}
    return types


def common_type(types: set[ValueType]) -> ValueType:
    """Give the type that holds values of all these types without loss.

    Examples
    --------
    >>> common_type(types_of([1, 2.5, None])).name, common_type(types_of([2**60, 2.5])).name
    ('FLOAT', 'TEXT')
    """
    if types & _HOLD_INTEGERS_TOO:
        types = types - {ValueType.INTEGER}
    return next(iter(types)) if len(types) == 1 else ValueType.TEXT


def as_column(values: Sequence[Any], value_type: ValueType, encoding: str | None) -> pd.Series:
    """Convert a column's values. The `encoding` is that of text which is stored as bytes; by default UTF-8."""
    if value_type is ValueType.DECIMAL:  # their scale may differ from row to row, which Arrow's cannot
        decimals = [None if value is None or value != value else Decimal(value) for value in values]
        return pd.Series(decimals, dtype=object)
    if value_type is ValueType.TEXT:
        return text_series(values, encoding)
    return as_series(pa.array(values, _ARROW_TYPES[value_type]), encoding)
