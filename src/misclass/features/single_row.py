"""A short cut for one row, as a service gets it: pandas takes far longer over a column than over its one value.

It takes only values that leave nothing to settle, warn of or refuse, and gives what the usual way would give.
"""

import math
from datetime import datetime

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.encoder import Encoder
from misclass.features.kinds.base import Column
from misclass.features.kinds.categorical import CategoricalColumn
from misclass.features.kinds.date import DateColumn
from misclass.features.kinds.numeric import NumericColumn
from misclass.features.kinds.text import TextColumn
from misclass.names import text_of
from misclass.reading.cells import is_tidy
from misclass.reading.dates import certain_date
from misclass.reading.frames import days_since_1970
from misclass.reading.schema import DATE, NUMERIC, ColumnSchema, Schema

_PLAIN_KINDS = {NumericColumn, DateColumn, CategoricalColumn, TextColumn}
_NUMBERS = (int, float, np.int64, np.float64)


class _NotPlain(Exception):
    """A value needs the usual way."""


def read_single_row(frame: pd.DataFrame, schema: Schema, encoder: Encoder) -> tuple[pd.DataFrame, Array] | None:
    """Type and encode an aligned frame of one row; None if that takes `read_frame` and `Encoder.encode`."""
    if len(frame) != 1 or not _PLAIN_KINDS.issuperset(map(type, encoder.used)):
        return None
    names = frame.columns.tolist()
    written = dict(zip(names, frame.to_numpy(object)[0], strict=True))
    if not written.keys() >= schema.columns.keys():
        return None

    try:
        typed = {name: _typed(written[name], expected, schema.keeps_text) for name, expected in schema.columns.items()}
        x = np.array([[_encoded(typed[column.name], column) for column in encoder.used]], float)
    except _NotPlain:
        return None

    parsed = [name for name, value in typed.items() if isinstance(value, datetime) and isinstance(written[name], str)]
    if parsed:
        frame = frame.copy(deep=False)
    for name in parsed:
        frame.isetitem(names.index(name), np.array([typed[name]], "datetime64[us]"))
    return frame, x


def _typed(value: object, expected: ColumnSchema, keeps_text: bool) -> object:
    is_plain: bool
    if expected.type == NUMERIC:
        is_plain = type(value) in _NUMBERS and value not in (math.inf, -math.inf)
    elif expected.type == DATE:
        if isinstance(value, str) and value.lower() not in expected.missing:
            value = certain_date(value, expected.date_order, expected.first_year)
        is_plain = isinstance(value, datetime) and value is not pd.NaT and value.tzinfo is None
    else:
        is_plain = type(value) in (str, bool, *_NUMBERS) and (keeps_text or is_tidy(value, expected.real_values))
    if not is_plain:
        raise _NotPlain
    return value


def _encoded(value: object, column: Column) -> object:
    if isinstance(column, CategoricalColumn):
        return math.nan if pd.isna(value) else column.codes_of([text_of(value)])[0]
    if isinstance(value, datetime) != isinstance(column, DateColumn):  # the schema and the encoder disagree
        raise _NotPlain
    return days_since_1970(pd.Timestamp(value).to_datetime64()) if isinstance(value, datetime) else value
