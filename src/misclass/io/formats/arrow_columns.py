"""From Arrow's columns to pandas', without losing digits. Bytes, lists and records become text."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from misclass.io.parsing.cells import stored_text


def is_nested(value_type: pa.DataType) -> bool:
    """Tell whether the values are lists, maps or records."""
    return pa.types.is_nested(getattr(value_type, "storage_type", value_type))


def as_series(column: pa.Array, encoding: str | None) -> pd.Series:
    """Convert a column. The `encoding` is that of text which is stored as bytes; by default UTF-8."""
    if pa.types.is_dictionary(column.type) and _is_binary(column.type.value_type):
        column = column.dictionary_decode()

    if _is_binary(column.type):  # Impala, Hive and older Spark store text unmarked
        return text_series(column.to_pylist(), encoding)
    if is_nested(column.type):
        column = getattr(column, "storage", column)
        return text_series(column.cast(_without_times(column.type)).to_pylist(), encoding)
    if pa.types.is_integer(column.type) and column.null_count:
        # As floats, long identifiers would lose their last digits.
        dtype = pd.UInt64Dtype() if pa.types.is_uint64(column.type) else pd.Int64Dtype()
        return column.to_pandas(types_mapper=lambda _: dtype)
    if pa.types.is_time64(column.type):
        column = column.cast(pa.time64("us"), safe=False)  # Python's times have no nanoseconds
    return column.to_pandas(date_as_object=False)


def text_series(values: Iterable[object], encoding: str | None) -> pd.Series:
    """Write stored values as a column of text."""
    return pd.Series([stored_text(value, encoding) for value in values], dtype="str")


def _is_binary(value_type: pa.DataType) -> bool:
    return value_type in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(value_type)


def _without_times(value_type: pa.DataType) -> pa.DataType:
    """Put text in place of each date and time in a nested type, since Python's end with the year 9999."""
    if pa.types.is_temporal(value_type):
        return pa.string()
    if pa.types.is_struct(value_type):
        return pa.struct([(field.name, _without_times(field.type)) for field in value_type])
    if pa.types.is_map(value_type):
        return pa.map_(_without_times(value_type.key_type), _without_times(value_type.item_type))
    if pa.types.is_nested(value_type):
        return pa.large_list(_without_times(value_type.value_type))
    return value_type
