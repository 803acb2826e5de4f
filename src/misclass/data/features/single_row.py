"""A fast path for one row, as a service gets it: pandas takes far longer over a column than over its one value.

It accepts only values that need no settling, warning or refusal, and gives what `read_frame` and the encoder would.
"""

import math
from datetime import datetime
from typing import cast

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import loose, text_of
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.base import Column
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.kinds.date import DateColumn
from misclass.data.features.kinds.numeric import NumericColumn
from misclass.data.features.kinds.text import TextColumn
from misclass.io.frames import days_since_1970
from misclass.io.parsing.cells import is_tidy
from misclass.io.parsing.dates import parse_certain_date
from misclass.io.parsing.units import PERCENT
from misclass.io.schema import DATE, NUMERIC, ColumnSchema, Schema
from misclass.io.schema_reader import PERCENT_POINTS_RATIO

_PLAIN_KINDS = {NumericColumn, DateColumn, CategoricalColumn, TextColumn}
_NUMBERS = (int, float, np.int64, np.float64)


class _NotPlain(Exception):
    """A value needs the general path."""


def read_single_row(frame: pd.DataFrame, schema: Schema, encoder: Encoder) -> tuple[pd.DataFrame, Array] | None:
    """Type and encode an aligned frame of one row; None if that takes `read_frame` and `Encoder.encode`."""
    if len(frame) != 1 or not _PLAIN_KINDS.issuperset(map(type, encoder.used)):
        return None
    names = frame.columns.tolist()
    written = dict(zip(names, frame.to_numpy(object)[0], strict=True))
    if not written.keys() >= schema.columns.keys():
        return None

    if not all(_is_plainly_no_code(written.get(name, 0), codes) for name, codes in schema.missing_codes.items()):
        return None

    try:
        typed = {
            name: _type_value(written[name], expected, schema.keeps_text) for name, expected in schema.columns.items()
        }
        x = np.array([[_encode_value(typed[column.name], column) for column in encoder.used]], float)
    except _NotPlain:
        return None

    parsed = [name for name, value in typed.items() if isinstance(value, datetime) and isinstance(written[name], str)]
    if parsed:
        frame = frame.copy(deep=False)
    for name in parsed:
        times = np.array([pd.Timestamp(typed[name]).to_datetime64()], "datetime64[us]")
        has_zone = schema.columns[name].has_zone
        frame.isetitem(names.index(name), pd.array(times).tz_localize("UTC") if has_zone else times)
    return frame, x


def _is_plainly_no_code(value: object, codes: tuple[str, ...]) -> bool:
    return type(value) in _NUMBERS and loose(value) not in map(loose, codes)


def _type_value(value: object, expected: ColumnSchema, keeps_text: bool) -> object:
    is_plain: bool
    if expected.is_empty:
        is_plain = False
    elif expected.type == NUMERIC:
        largest = PERCENT_POINTS_RATIO * (expected.typical_size or 0) if expected.unit == PERCENT else math.inf
        is_plain = type(value) in _NUMBERS and not math.fabs(cast(float, value)) >= largest  # NaN is plain
    elif expected.type == DATE:
        if isinstance(value, str) and value.lower() not in expected.missing:
            value = parse_certain_date(value, expected.date_order, expected.first_year)
        is_plain = isinstance(value, datetime) and value is not pd.NaT and bool(value.tzinfo) == bool(expected.has_zone)
    else:
        is_plain = type(value) in (str, bool, *_NUMBERS) and (keeps_text or is_tidy(value, expected.real_values))
    if not is_plain:
        raise _NotPlain
    return value


def _encode_value(value: object, column: Column) -> object:
    if isinstance(column, CategoricalColumn):
        return math.nan if pd.isna(value) else column.codes_of([text_of(value)])[0]
    if isinstance(value, datetime) != isinstance(column, DateColumn):  # the schema and the encoder disagree
        raise _NotPlain
    return days_since_1970(pd.Timestamp(value).to_datetime64()) if isinstance(value, datetime) else value
