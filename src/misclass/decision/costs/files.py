"""Cost files: a matrix or a list, as a table, YAML or JSON.

`sheets` and `documents` bring every form to one list of entries, each an actual class, an answer and a cost as written.
Here the entries' numbers and formulas are read in the file's notation.
"""

import re
from typing import TypeAlias

import numpy as np
import pandas as pd

from misclass._utils.names import loose
from misclass._utils.paths import FilePath
from misclass._utils.spelling import option
from misclass.decision.costs import documents
from misclass.decision.costs.entries import TABLE_ADVICE, CostEntry, CostFile
from misclass.decision.costs.formula_spelling import space_arguments
from misclass.decision.costs.sheets import read_sheet
from misclass.errors import MisclassError, listing
from misclass.io.formats.detection import explain_read_errors
from misclass.io.formats.source import Layout
from misclass.io.parsing.cells import as_text, is_missing
from misclass.io.parsing.notation import Notation, sole
from misclass.io.parsing.numbers import COMMA, parse_numbers
from misclass.io.parsing.stored_numbers import unambiguous
from misclass.io.parsing.units import is_currency
from misclass.io.type_inference import TypeInferrer

# `cells[actual][answer]` is a number, a formula with decimal points, or None where the file leaves it empty.
CostCells: TypeAlias = dict[str, dict[str, float | str | None]]

_DASHES = ["-", "\N{EN DASH}", "\N{EM DASH}"]  # as people write on the diagonal
_ACCOUNTING_ZERO = re.compile(r" *- {2,}")  # as Excel saves 0 when it shows no currency

# Numbers inside a formula.
_MONEY = re.compile(r"(?<![\w$])[$€£¥] ?\d+|(?<![\w.,])\d+(?:[.,]\d+)? ?[$€£¥]")
_DECIMAL_COMMA = re.compile(r"(?<![\w.])(?P<whole_number>\d+),(?=\d)")
_NUMBER_WITH_THOUSANDS_POINTS = re.compile(
    r"""
    (?<![\w.,])     # not the end of a name or of a longer number
    [1-9]\d{0,2}
    (?:\.\d{3})+    # 1.500 or 12.000.000
    (?!\d)
    """,
    re.VERBOSE,
)


def read_cost_file(path: FilePath, notation: Notation, encoding: str | None = None) -> tuple[CostCells, CostFile]:
    """Read a cost file.

    Parameters
    ----------
    path : Path
        YAML or JSON if its name ends so, and otherwise a table in any format.
    notation : Notation
        The decimal mark, if the user stated it.
    encoding : str, optional
        The encoding of the file if it is not Unicode. The user names it for the table, which may be saved otherwise.

    Returns
    -------
    cells : dict of dict
        ``cells[actual][answer]``, with the signs that the file gives them.
    file : CostFile
        What there is to say about them.
    """
    layout = Layout(encoding, unless_unicode=True)
    with explain_read_errors(path, layout):
        read = documents.read_document if path.suffix.lower() in documents.SUFFIXES else read_sheet
        file = read(path, layout)
        return _parse_entries(file, notation), file


def _parse_entries(file: CostFile, notation: Notation) -> CostCells:
    if not file.entries:
        raise MisclassError(f"It holds no costs. {TABLE_ADVICE}")
    table = pd.DataFrame(map(_spell_out_cost, file.entries), dtype=object).apply(as_text)
    if (table[["actual", "predicted"]].fillna("") == "").any(axis=None):
        raise MisclassError(f"A row has no class name. {TABLE_ADVICE}")

    _require_one_currency(table["cost"].dropna())
    costs = _read_costs(table["cost"], notation, file.delimiter)
    file.warnings += _warn_of_percentages(table["cost"], costs)

    cells: CostCells = {}
    for actual, predicted, cost in zip(_unify_class_names(table), table["predicted"], costs, strict=True):
        row = cells.setdefault(actual, {})
        if predicted in row:
            raise MisclassError(f"Answering {predicted!r} when it is {actual!r} has two costs. Keep one.")
        row[predicted] = cost
    return cells


def _spell_out_cost(entry: CostEntry) -> CostEntry:
    """Write a stored number so that no decimal mark can change it, and an accounting zero before it is trimmed."""
    if isinstance(entry.cost, float) and not pd.isna(entry.cost):
        return entry._replace(cost=unambiguous(entry.cost))
    if isinstance(entry.cost, str) and _ACCOUNTING_ZERO.fullmatch(entry.cost):
        return entry._replace(cost="0")
    return entry


def _require_one_currency(texts: pd.Series) -> None:
    amounts = pd.Series([amount for text in texts for amount in [text, *_MONEY.findall(text)]], dtype="str")
    currencies = [unit for unit in pd.unique(np.asarray(parse_numbers(amounts).units)) if is_currency(unit)]
    if len(currencies) > 1:
        raise MisclassError(f"It has several currencies: {listing(currencies)}. Convert all its costs to one of them.")


def _warn_of_percentages(texts: pd.Series, costs: list[float | str | None]) -> list[str]:
    """Warn of `2%` among sums of money, where it was probably meant as a share of some column."""
    stated = [(text, cost) for text, cost in zip(texts, costs, strict=True) if cost]
    percentages = [text for text, cost in stated if isinstance(cost, float) and "%" in text]
    if not percentages or len(percentages) == len(stated):
        return []
    example = percentages[0]
    return [f"The cost {example!r} is read as a plain fraction. For a share of a column, write {example} * COLUMN."]


def _unify_class_names(table: pd.DataFrame) -> pd.Series:
    """Spell each actual class one way. Names that differ only in case are one class, unless both price one answer."""
    loose_names = table["actual"].map(loose)
    merged = pd.DataFrame({"actual": loose_names, "predicted": table["predicted"]})
    if merged.duplicated().any():
        return table["actual"]
    return table["actual"].groupby(loose_names).transform("first")


def _read_costs(texts: pd.Series, notation: Notation, delimiter: str | None) -> list[float | str | None]:
    """Turn each text into a number, a formula with decimal points, or None."""
    is_empty = is_missing(texts) | texts.isin(_DASHES)
    is_number = parse_numbers(texts.mask(is_empty, "")).readable()
    number_texts = texts[is_number]
    formulas = texts[~is_number & ~is_empty]

    decimal = notation.decimal or _find_decimal_mark(number_texts, formulas, delimiter)
    inferrer = TypeInferrer(Notation(decimal), delimiter, kinds={"cost": "numeric"})

    cost_by_row = inferrer.typed(number_texts.to_frame("cost"))["cost"].to_dict()
    for row, formula in formulas.items():
        cost_by_row[row] = _to_decimal_points(formula, decimal, delimiter)
    return [cost_by_row.get(row) for row in texts.index]


def _find_decimal_mark(number_texts: pd.Series, formulas: pd.Series, delimiter: str | None) -> str | None:
    marks = parse_numbers(number_texts).evident_marks()
    if delimiter == ";" and any(_DECIMAL_COMMA.search(space_arguments(formula)) for formula in formulas):
        marks.add(COMMA)
    return sole(marks)


def _to_decimal_points(formula: str, decimal: str | None, delimiter: str | None) -> str:
    """Rewrite a formula from a file with decimal commas: `min(0,5 * x; 1.500)` becomes `min(0.5 * x, 1500)`."""
    if decimal == COMMA:
        formula = _NUMBER_WITH_THOUSANDS_POINTS.sub(lambda number: number.group().replace(".", ""), formula)
        formula = _DECIMAL_COMMA.sub(r"\g<whole_number>.", space_arguments(formula))
        return formula.replace(";", ",")

    if decimal is None and delimiter == ";":
        ambiguous = _NUMBER_WITH_THOUSANDS_POINTS.search(formula)
        if ambiguous:
            raise MisclassError(
                f"In {formula!r}, {ambiguous.group()} is ambiguous. "
                f"Say {option('decimal', '.')} or {option('decimal', ',')}"
            )
    return formula
