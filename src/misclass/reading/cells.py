"""A column's cells as text, and which of them stand for no value."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.names import text_of

# Both lists are in lower case.
MISSING_MARKERS = ["", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "\\n", "nat"]
# These are missing only among numbers and dates. Elsewhere they may well be categories.
_PLACEHOLDERS = ["-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none"]

_PADDING = " \t\r\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}"


def as_text(column: pd.Series) -> pd.Series:
    """Write any column as trimmed text. Missing values stay missing."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(text_of, na_action="ignore")
    return column.astype("str").str.strip(_PADDING)


def is_missing(texts: pd.Series) -> pd.Series:
    """Tell which texts stand for no value."""
    return texts.isna() | texts.str.lower().isin(MISSING_MARKERS)


@dataclass
class DistinctCells:
    """A column that may hold numbers or dates, reduced to its distinct texts so that each is parsed once.

    Attributes
    ----------
    texts : Series of str
        The distinct texts, without those that stand for no value.
    counts : ndarray of int
        How many rows have each text.
    codes : ndarray of int
        For each row, the position of its text in `texts`; -1 where it is missing.
    """

    texts: pd.Series
    counts: Array
    codes: Array

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Reduce a column of text."""
        missing = is_missing(column) | column.str.lower().isin(_PLACEHOLDERS)
        codes, texts = pd.factorize(column.mask(missing))
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        return cls(pd.Series(texts, dtype="str"), counts, codes)

    @property
    def filled_rows(self) -> int:
        """The number of rows that have a value."""
        return int(self.counts.sum())

    def rows_with(self, selected: Array) -> int:
        """Count the rows that have one of the texts that a mask selects."""
        return int(self.counts[selected].sum())

    def for_each_row(self, values: Array) -> pd.Series:
        """Turn a value for each distinct text into a value for each row."""
        return pd.Series(values).reindex(self.codes)
