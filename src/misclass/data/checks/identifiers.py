"""Columns that look like identifiers."""

import re
from itertools import compress

import numpy as np
import pandas as pd

from misclass._utils.spelling import option
from misclass.data.features.kinds.registry import learn_column
from misclass.io.formats.header import UNNAMED
from misclass.io.frames import as_numbers, holds_plain_numbers, kind_of
from misclass.io.parsing.cells import as_text, is_missing

_ID_WORD = r"(^|[\W_])(id|key|no|nr|number|index|uuid)$"
_CAMEL_CASE_ID = r"[a-z]I[Dd]$"
_ID_NAME = re.compile(rf"(?i:{_ID_WORD}|^{UNNAMED})|{_CAMEL_CASE_ID}")
_ID_VALUE = r"[A-Za-z]{1,8}[-_]?\d{3,}|[\dA-Fa-f]{8}(?:-?[\dA-Fa-f]{4}){2,}"  # as in C0042, or a UUID
_FEWEST_IDS = 20
_DISTINCT_SHARE_OF_IDS = 0.5
_MOST_ROWS_PER_ID = 50  # on average; with more, the column is a category
_MOST_ROWS = 200_000


def find_identifiers(frame: pd.DataFrame) -> list[str]:
    """Warn of each column that names the rows, and so should not be learned from."""
    sample = frame.iloc[:: 1 + len(frame) // _MOST_ROWS]
    return [
        f"Column {name!r} looks like an identifier. Leave it out with {option('drop')}."
        for name, values in sample.items()
        if len(values) >= _FEWEST_IDS and _looks_like_identifier(values)
    ]


def repeated_identifiers(frame: pd.DataFrame, ids: pd.Series | None, in_time_order: bool) -> list[str]:
    """Warn of each identifier that several rows share, for a table that was given no groups.

    Parameters
    ----------
    frame : DataFrame
        The columns that may be identifiers, the dropped ones too.
    ids : Series or None
        What the user gave to name each row.
    in_time_order : bool
        Whether the folds are.

    Returns
    -------
    list of str
        The warnings.
    """
    identifiers = [] if ids is None else [ids]
    names = frame.columns.tolist()
    may_be_one = [
        not is_plain or _ID_NAME.search(str(name))
        for name, is_plain in zip(names, holds_plain_numbers(frame), strict=True)
    ]
    candidates = frame[list(compress(names, may_be_one))]
    identifiers += [_filled(values) for _, values in candidates.items() if _looks_like_shared_identifier(values)]
    remedy = f"name it with {option('group')}" + (f" in place of {option('time')}" if in_time_order else "")
    return [
        f"The identifier {values.name!r} repeats: {len(values):,} rows have {values.nunique():,} values. A model may "
        f"be tested on one that it has learned, and look too good. If it is to decide on new ones, {remedy}."
        for values in identifiers
        if not values.is_unique
    ]


def _filled(values: pd.Series) -> pd.Series:
    texts = as_text(values)
    return texts[~is_missing(texts)]


def _looks_like_shared_identifier(values: pd.Series) -> bool:
    """Go by a column's name or the shape of its values, since its counts are like those of any category."""
    kind = kind_of(values)
    has_the_name = bool(_ID_NAME.search(str(values.name)))
    if kind == "date" or (kind == "numeric" and not has_the_name):
        return False
    distinct = _filled(values.drop_duplicates())
    if len(distinct) < max(_FEWEST_IDS, len(values) / _MOST_ROWS_PER_ID):
        return False
    if kind == "numeric":
        return bool(distinct.str.isdigit().all())
    return has_the_name or bool(distinct.str.fullmatch(_ID_VALUE).all())


def _looks_like_identifier(values: pd.Series) -> bool:
    kind = kind_of(values)
    if kind == "date" or (kind == "numeric" and not (as_numbers(values) % 1 == 0).all()):
        return False
    if kind == "categorical":
        return bool(as_text(values).nunique() > 0.9 * len(values) and learn_column(values).kind != "text")

    distinct_share = values.nunique() / len(values)
    nearly_consecutive = np.ptp(as_numbers(values)) < 1.2 * len(values)
    counts_the_rows = distinct_share == 1 and (values.is_monotonic_increasing or nearly_consecutive)
    named_like_one = distinct_share > _DISTINCT_SHARE_OF_IDS and _ID_NAME.search(str(values.name))
    return bool(counts_the_rows or named_like_one)
