"""A column's cells as text, and which of them stand for no value."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import time, timedelta
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from misclass._utils.arrays import Array
from misclass._utils.hashes import hide, is_hidden
from misclass._utils.names import TEXT_WRAPPER, text_of, unwrap
from misclass.io.parsing.stored_numbers import unambiguous

# Both lists are in lower case.
MISSING_MARKERS = ["", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "\\n", "nat"]
# These are missing only among numbers and dates. Elsewhere they may well be categories. The last two are MySQL's.
_PLACEHOLDERS = ["-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "0000-00-00", "0000-00-00 00:00:00"]

_PADDING = " \t\r\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}"

_ACCOUNTING_ZERO = "-   "  # as Excel's accounting format saves 0 when it shows no currency
_PLAIN_NUMBER = "-?[0-9]*[.,]?[0-9]*"
_NO_TEXT = pa.scalar(None, pa.large_string())
_NO_CODE = pa.scalar(-1, pa.int32())


def cell_text(value: object) -> str:
    """Write any value as a file would hold it."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return text_of(value)


def stored_text(value: object, encoding: str | None = None) -> str | None:
    r"""Write a value that JSON, Parquet or a database stores, for a column of text. None stays None.

    Bytes are in the `encoding`, by default UTF-8. Those that are no text, as in a hash, are written as \xff.
    """
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return unambiguous(value)
    if isinstance(value, bytes | memoryview):
        return bytes(value).decode(encoding or "utf-8", "backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    return str(value)


def as_text(column: pd.Series) -> pd.Series:
    """Write any column as trimmed text. Missing values stay missing."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "biuM":  # each value is written once
        codes, distinct = pd.factorize(column.array)
        texts = as_arrow(as_text(pd.Series(distinct).astype(object)))
        return pd.Series(texts.take(pa.array(codes, mask=codes < 0)), column.index, "str", column.name)
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(cell_text, na_action="ignore")
    return pd.Series(_trim(as_arrow(column.astype("str"))), column.index, "str", column.name)


def _trim(texts: pa.Array) -> pa.Array:
    """Remove the padding, and what exports put around a cell to keep it as text."""
    texts = pc.utf8_trim(texts, _PADDING)
    if any(pc.any(pc.starts_with(texts, start)).as_py() for start in "='`"):
        return pc.utf8_trim(pc.replace_substring_regex(texts, TEXT_WRAPPER, r"\1\2"), _PADDING)
    return texts


def holds_text(column: pd.Series) -> bool:
    """Tell whether any of a column's values are text, and none are containers. Python's times count as their text."""
    if isinstance(column.dtype, pd.StringDtype):
        return True
    if column.dtype.kind not in "OSU":
        return False
    types = set(map(type, column.cat.categories if column.dtype == "category" else column.tolist()))
    has_text = any(issubclass(value_type, str | bytes | time | timedelta) for value_type in types)
    return has_text and not any(issubclass(value_type, list | dict | set | np.ndarray) for value_type in types)


def as_arrow(texts: pd.Series) -> pa.Array:
    """Give a column of text as one Arrow array."""
    cells = pa.array(texts.array, pa.large_string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def is_missing(texts: pd.Series) -> pd.Series:
    """Tell which texts stand for no value."""
    return texts.isna() | texts.str.lower().isin(MISSING_MARKERS)


def looks_missing(text: str) -> bool:
    """Tell whether one text is a usual marker of a missing value."""
    return text.lower() in MISSING_MARKERS


def tidy_categories(column: pd.Series, real_values: Collection[str] | None = None) -> pd.Series:
    """Trim the text in a column of categories, and take out the markers of missing values.

    Parameters
    ----------
    column : Series
        Of any type. Values other than text stay as they are.
    real_values : collection of str, optional
        The markers that are categories here, as ``NA`` may be North America. If the blank is one, it stands for all
        missing values, since a file cannot tell them apart. By default all markers are real, except blanks in a column
        that also has missing values.

    Returns
    -------
    Series
        `column` itself if there was nothing to do.
    """
    if column.dtype.kind in "biufcmM" and not real_values:
        return column
    try:
        codes, distinct = pd.factorize(column.array)
    except (TypeError, NotImplementedError):
        return column  # lists, which the encoder refuses
    has_gaps = bool((codes < 0).any())

    values = distinct.tolist()
    if real_values is None:
        markers = set(filter(looks_missing, map(_trimmed_text, values)))
        real_values = markers - {""} if has_gaps else markers
    tidy_values = [_tidy_value(value, real_values) for value in values]
    gap = "" if "" in real_values else np.nan
    if tidy_values == values and not (has_gaps and gap == ""):
        return column

    tidy = pd.Series(np.array([*tidy_values, gap], object)[codes], column.index, name=column.name)
    return tidy.astype("category") if column.dtype == "category" else tidy


def is_tidy(value: object, real_values: Collection[str]) -> bool:
    """Tell whether `tidy_categories` would leave one value as it is."""
    return "" not in real_values if pd.isna(value) else _tidy_value(value, real_values) == value


def _trimmed_text(value: object) -> str:
    return unwrap(cell_text(value).strip(_PADDING)).strip(_PADDING)


def _tidy_value(value: object, real_values: Collection[str]) -> object:
    if not isinstance(value, str | bytes):
        return value
    text = _trimmed_text(value)
    return np.nan if looks_missing(text) and text not in real_values else text


def hide_markers(markers: Sequence[str]) -> tuple[str, ...]:
    """Hash a column's own markers for a saved model, since a stray text may be anything. Numbers stay."""
    return tuple(text if is_hidden(text) or re.fullmatch(_PLAIN_NUMBER, text) else hide(text) for text in markers)


def _find_hidden(texts: pa.Array, markers: Sequence[str]) -> list[str]:
    """List the texts that `hide_markers` would turn into one of these markers."""
    if not (hidden := set(filter(is_hidden, markers))):
        return []
    others = texts.filter(pc.invert(pc.match_substring_regex(texts, f"^{_PLAIN_NUMBER}$")))
    return [text for text in others.unique().to_pylist() if hide(text) in hidden]


@lru_cache
def _markers(*own_markers: str) -> pa.Array:
    return pa.array([*MISSING_MARKERS, *_PLACEHOLDERS, *own_markers], pa.large_string())


@dataclass
class DistinctCells:
    """A column that may hold numbers or dates, reduced to its distinct texts so that each is parsed once.

    Attributes
    ----------
    texts : Series of str
        The distinct texts, without those that stand for no value. In a column of plain numbers they may repeat,
        since parsing those is quicker than finding the distinct ones.
    counts : ndarray of int
        How many rows have each text.
    codes : ndarray of int
        For each row, the position of its text in `texts`; -1 where it is missing.
    """

    texts: pd.Series
    counts: Array
    codes: Array

    @classmethod
    def of(cls, column: pd.Series, own_markers: Sequence[str] = ()) -> Self:
        """Reduce any column. `own_markers`, in lower case, also stand for no value in it."""
        # Arrow is called directly, because each of pandas' calls costs more than parsing a row.
        texts = as_arrow(column if isinstance(column.dtype, pd.StringDtype) else as_text(column))
        if pc.any(pc.ends_with(texts, _ACCOUNTING_ZERO)).as_py():
            texts = pc.replace_substring_regex(texts, f"^ *{_ACCOUNTING_ZERO}$", "0")
        texts = _trim(texts)
        lowered = pc.utf8_lower(texts)
        is_marker = pc.is_in(lowered, _markers(*own_markers, *_find_hidden(lowered, own_markers)))
        encoded = pc.if_else(is_marker, _NO_TEXT, texts).dictionary_encode()

        codes = pc.coalesce(encoded.indices, _NO_CODE).to_numpy()
        counts = np.bincount(codes[codes >= 0], minlength=len(encoded.dictionary))
        return cls(pd.Series(encoded.dictionary, dtype="str"), counts, codes)

    @property
    def filled_rows(self) -> int:
        """The number of rows that have a value."""
        return int(self.counts.sum())

    def rows_with(self, selected: Array) -> int:
        """Count the rows that have one of the texts that a mask selects."""
        return int(self.counts[selected].sum())

    def first(self, selected: Array) -> str:
        """Give the first of the texts that a mask selects."""
        return self.texts.iloc[selected.argmax()]

    def for_each_row(self, values: Array) -> Array:
        """Turn a number or a time for each distinct text into one for each row."""
        return pd.api.extensions.take(values, self.codes, allow_fill=True)
