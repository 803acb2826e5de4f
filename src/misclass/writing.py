"""CSV that a spreadsheet shows as it is."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from misclass.arrays import Array

# A spreadsheet runs a cell that starts with =, @, a tab or a carriage return, or with a sign that is not alone.
_SPREADSHEET_FORMULA = r"(?s)(?:[=@\t\r].*|[-+].+)"
_FORMULA_STARTS = "=@\t\r-+"
_SIGNED_NUMBER = r"[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?"
_HARMLESS_DTYPE_KINDS = "biufM"  # booleans, signed and unsigned integers, floats and dates
_MANY_ROWS = 1000


def csv_text(frame: pd.DataFrame, header: bool = True, raw: bool = False) -> str:
    """Write a frame as CSV, without its index.

    Parameters
    ----------
    frame : DataFrame
        The rows.
    header : bool, default=True
        Whether to start with the columns' names.
    raw : bool, default=False
        Whether to leave all text as it is. By default, text that a spreadsheet would run gets an apostrophe in front.

    Returns
    -------
    str
        The CSV, with the same line ends on every system.
    """
    if not raw:
        frame = _guarded_frame(frame)
    written = frame
    if len(frame) >= _MANY_ROWS:  # then Arrow does what it can, many times as fast as pandas
        written = _with_floats_written(frame)
        if _is_written_alike(written):
            with suppress(pa.ArrowInvalid):  # some text needs quotes, and Arrow would put them around all
                return csv_text(frame.head(0), header, raw=True) + _unquoted_lines(written)

    text = written.to_csv(index=False, header=header, lineterminator="\n")
    if "\r" in text:  # the csv module leaves it unquoted, although readers end the line there
        return frame.to_csv(index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    return text


def _with_floats_written(frame: pd.DataFrame) -> pd.DataFrame:
    written = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype == np.float64:
            texts = _float_texts(frame.iloc[:, position].to_numpy())
            written.isetitem(position, pd.Series(texts, frame.index, "str"))
    return written


def _float_texts(values: Array) -> pa.Array:
    """Spell floats as pandas does, which differs from Arrow in whole numbers, exponents and gaps."""
    is_alike = (np.abs(values) >= 1e-4) & (np.abs(values) < 1e9) & (values != values.round())
    others = values[~is_alike]
    other_texts = pa.array(others.astype(str), pa.string(), mask=np.isnan(others))
    return pc.replace_with_mask(pa.array(values).cast(pa.string()), ~is_alike, other_texts)


def _is_written_alike(frame: pd.DataFrame) -> bool:
    """Arrow and pandas agree on text and integers, but for a line of one empty cell."""
    return frame.shape[1] > 1 and all(dtype == "str" or dtype == np.int64 for dtype in frame.dtypes)


def _unquoted_lines(frame: pd.DataFrame) -> str:
    table = pa.table([pa.array(column) for _, column in frame.items()], names=[""] * frame.shape[1])
    lines = io.BytesIO()
    pyarrow.csv.write_csv(table, lines, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))
    return lines.getvalue().decode()


def _guarded_frame(frame: pd.DataFrame) -> pd.DataFrame:
    guarded = frame.copy(deep=False)
    guarded.columns = _guarded(pd.Series(frame.columns)).tolist()

    # By position, since two columns may share a name.
    for position, dtype in enumerate(guarded.dtypes):
        if dtype.kind not in _HARMLESS_DTYPE_KINDS:
            guarded.isetitem(position, _guarded(guarded.iloc[:, position]))
    return guarded


def would_run(values: pd.Series) -> pd.Series:
    """Tell which values a spreadsheet would take for formulas."""
    texts = values.astype("str")
    return texts.str.fullmatch(_SPREADSHEET_FORMULA) & ~texts.str.fullmatch(_SIGNED_NUMBER)


def _guarded(values: pd.Series) -> pd.Series:
    texts = values.astype("str")
    first_letters = {text[:1] for text in texts.unique().tolist() if isinstance(text, str)}
    if first_letters.isdisjoint(_FORMULA_STARTS):  # as mostly, which spares the patterns
        return texts
    return texts.mask(would_run(texts), "'" + texts)
