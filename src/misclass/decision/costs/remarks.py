"""Telling a column of remarks beside a cost matrix from the column of an action."""

import re

import pandas as pd

from misclass._utils.names import loose
from misclass.decision.costs.formula import Formula
from misclass.errors import MisclassError
from misclass.io.formats.header import UNNAMED
from misclass.io.parsing.cells import as_text, is_missing
from misclass.io.parsing.numbers import parse_numbers

_HEADING = re.compile(
    rf"""
    (?: note | remark | comment | description | explanation | reason | rationale | source | why
      | bemerkung | anmerkung | kommentar | commentaire | remarque | comentario | nota | opmerking
    ) (?:s|e|en)?
    | {re.escape(UNNAMED)} \d+
    """,
    re.VERBOSE,
)
_STARTS_AS_A_COST = re.compile(r"\W*\d|.*[*/^`]")


def is_headed_as_remarks(column: pd.Series) -> bool:
    """Tell whether a column has a heading such as `note`, or none, and is not filled with costs."""
    if not _HEADING.fullmatch(loose(column.name)):
        return False
    texts = _select_filled(column)
    is_cost = parse_numbers(texts).readable() | texts.map(_is_arithmetic).to_numpy(bool)
    return len(texts) < len(column) or not is_cost.all()


def reads_as_remarks(column: pd.Series) -> bool:
    """Tell whether a column holds only words, which cannot all be names of columns."""
    texts = _select_filled(column)
    if texts.empty or any(_STARTS_AS_A_COST.match(text) or _is_arithmetic(text) for text in texts):
        return False
    return len(texts) < len(column) or not any(_is_formula(text) for text in texts)


def _select_filled(column: pd.Series) -> pd.Series:
    texts = as_text(column)
    return texts[~is_missing(texts)]


def _is_arithmetic(text: str) -> bool:
    """Tell a formula from words that happen to be one, as `rare` and `follow-up` are."""
    return bool(re.search(r"[\d*/+(_]", text)) and _is_formula(text)


def _is_formula(text: str) -> bool:
    try:
        Formula(text)
    except MisclassError:
        return False
    return True
