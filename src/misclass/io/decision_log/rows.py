"""A row as JSON, and back to the same values.

A value that JSON has no type for is an object with one key, such as ``{"timestamp": "2024-01-31T00:00:00"}``. A cell
that holds a list or an object is its text, as in a file of any format.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from misclass._utils.names import EXACT_FLOAT_LIMIT
from misclass.io.parsing.cells import cell_text

_READERS: dict[str, Callable[[str], object]] = {
    "timestamp": pd.Timestamp,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "duration": pd.Timedelta,
    "decimal": Decimal,
    "float": float,
}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write_row(row: Mapping[str, object]) -> str:
    """Write a row's cells, by the names of their columns. Each kind of missing value becomes null."""
    return _encode({name: cell if type(cell) is str else _as_json_value(cell) for name, cell in row.items()})


def read_row(text: str) -> dict[str, object]:
    """Read what `write_row` wrote."""
    row = json.loads(text)
    for name, cell in row.items():
        if type(cell) is dict:
            [(kind, written)] = cell.items()
            row[name] = _READERS[kind](written)
    return row


def _as_json_value(cell: object) -> object:
    match cell:
        case float():
            return cell if math.isfinite(cell) else None if math.isnan(cell) else {"float": str(cell)}
        case None | int() | str():
            return cell
        case _ if cell is pd.NaT or cell is pd.NA:
            return None
        case np.datetime64():
            return _as_json_value(pd.Timestamp(cell))
        case np.timedelta64():
            return _as_json_value(pd.Timedelta(cell))
        case np.generic():
            return _as_json_value(cell.item())
        case datetime():
            return {"timestamp": cell.isoformat()}
        case date():
            return {"date": cell.isoformat()}
        case time():
            return {"time": cell.isoformat()}
        case timedelta():
            return {"duration": str(pd.Timedelta(cell))}
        case Decimal():
            return {"decimal": str(cell)}
        case list() | dict():
            return json.dumps(cell, ensure_ascii=False, sort_keys=True, default=str)
    return cell_text(cell)


def as_column(cells: Sequence[Any]) -> pd.Series:
    """Give read cells the type that they share, unless that would change one. Otherwise they stay objects."""
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return pd.Series(cells, dtype="str")
    if types <= {int, float} and all(abs(cell) < EXACT_FLOAT_LIMIT for cell in cells if type(cell) is int):
        return pd.Series(cells)
    if types == {pd.Timestamp} and all(cell is None or cell.tzinfo for cell in cells):
        is_one_zone = len({cell.utcoffset() for cell in cells if cell is not None}) == 1
        return pd.Series(cells) if is_one_zone else pd.Series(pd.to_datetime(list(cells), utc=True))
    if types in ({bool}, {pd.Timestamp}, {pd.Timedelta}):
        return pd.Series(cells)
    return pd.Series(cells, dtype=object)
