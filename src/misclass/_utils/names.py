"""Matching the names of classes, categories and columns, however they were typed."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from misclass.errors import MisclassError, listing

NOT_FOUND = -1

_TRUTH_VALUES = {"true": "1", "false": "0"}
EXACT_FLOAT_LIMIT = 2**53  # from here on, different whole numbers can be the same float

# What exports put around a cell so that a spreadsheet keeps it as text: ="0012", and an apostrophe or a backtick before
# a code or a formula. A word such as 's-Hertogenbosch keeps its apostrophe. Arrow's RE2 reads this pattern too.
TEXT_WRAPPER = r"""^(?:="([^"]*)"|['`]([0-9A-Z][-+0-9A-Z.,:/_ ]*|[-+=@].*))$"""


def unwrap(text: str) -> str:
    """Take a cell's text out of what an export put around it.

    Examples
    --------
    >>> unwrap('="0012"'), unwrap("'0012")
    ('0012', '0012')
    """
    return re.sub(TEXT_WRAPPER, r"\1\2", text) if text.startswith(("=", "'", "`")) else text


def text_of(value: object) -> str:
    """Write a value as text, so that 1 and 1.0 are both ``"1"``."""
    if type(value) is str:
        return value
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def loose(value: object) -> str:
    """Normalise a name, so that letter case, spacing and the way of writing a number make no difference.

    Examples
    --------
    >>> [loose(name) for name in [" Bad   Loan", "1.0", True]]
    ['bad loan', '1', '1']
    """
    words = unicodedata.normalize("NFKC", unwrap(text_of(value))).split()
    text = " ".join(words).casefold().removesuffix(" 00:00:00")  # a date is the same with and without its midnight

    try:
        number = float(text)
    except ValueError:
        return _TRUTH_VALUES.get(text, text)

    # Python also reads "inf" and "1_000" as numbers, and it rounds long identifiers.
    is_plain_number = math.isfinite(number) and abs(number) < EXACT_FLOAT_LIMIT and "_" not in text
    return text_of(number) if is_plain_number else text


def positions(names: Iterable[object], known: Iterable[object]) -> list[int]:
    """Find each name among the known ones.

    Parameters
    ----------
    names : iterable
        The names to look for.
    known : iterable
        The names to look among.

    Returns
    -------
    list of int
        For each name, the position of its exact match, or else of its only `loose` match, or else `NOT_FOUND` (-1).

    Examples
    --------
    >>> positions(["b", "A", "c"], ["a", "b"])
    [1, 0, -1]
    """
    return KnownNames(known).positions(names)


def is_among(name: object, known: Iterable[object]) -> bool:
    """Tell whether `positions` finds a name among the known ones."""
    return positions([name], known) != [NOT_FOUND]


class KnownNames:
    """An index of names, for finding many others among them."""

    def __init__(self, known: Iterable[object]) -> None:
        self._exact = {text_of(name): position for position, name in enumerate(known)}

    def positions(self, names: Iterable[object]) -> list[int]:
        """Find each name, as the function `positions` does."""
        return [
            self._exact[name] if name in self._exact else self._loose.get(loose(name), NOT_FOUND)
            for name in map(text_of, names)
        ]

    @cached_property
    def _loose(self) -> dict[str, int]:
        loose_positions: dict[str, int] = {}
        for name, position in self._exact.items():
            loose_name = loose(name)
            is_ambiguous = loose_name in loose_positions
            loose_positions[loose_name] = NOT_FOUND if is_ambiguous else position
        return loose_positions


def find_columns(names: Iterable[object], columns: Iterable[object], purpose: str) -> list[int]:
    """Find columns by name, as `positions` does, or raise one error that lists all that are absent.

    Parameters
    ----------
    names : iterable
        The columns that are needed.
    columns : iterable
        The columns that the table has.
    purpose : str
        What follows "needed" in the error, such as ``"by the model"``.

    Returns
    -------
    list of int
        The position of each name among `columns`.
    """
    names = list(names)
    columns = list(columns)
    column_positions = positions(names, columns)
    if NOT_FOUND not in column_positions:
        return column_positions

    absent = [name for name, position in zip(names, column_positions, strict=True) if position == NOT_FOUND]
    unclaimed = [column for position, column in enumerate(columns) if position not in column_positions]

    listed = listing(absent, known=unclaimed)
    raise MisclassError(f"The table has no column {listed}, needed {purpose}. Its columns are {listing(columns)}.")
