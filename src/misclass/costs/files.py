"""Cost files: a matrix or a list, as a table, YAML or JSON.

Every form is first brought to one list of entries, each an actual class, a predicted class and a cost as written.
The entries' numbers and formulas are then read in the file's notation.
"""

import json
import os
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import yaml

from misclass import size_limits
from misclass.costs.remarks import is_headed_as_remarks, reads_as_remarks
from misclass.costs.spelling import with_spaced_arguments
from misclass.errors import MisclassError, listing
from misclass.names import NOT_FOUND, loose, positions
from misclass.reading.cells import as_text, is_missing
from misclass.reading.formats import explaining_read_errors, opened, opened_seekable
from misclass.reading.header import LOOKS_LIKE_DATA
from misclass.reading.notation import Notation, sole
from misclass.reading.numbers import COMMA, read_numbers
from misclass.reading.source import Layout
from misclass.reading.stored_numbers import unambiguous
from misclass.reading.tables import all_rows
from misclass.reading.type_inference import Interpreter

VERSION = 1  # YAML and JSON may state it: {version: 1, costs: ...}

# `cells[actual][predicted]` is a number, a formula, or None where the file leaves it empty.
CostCells: TypeAlias = dict[str, dict[str, float | str | None]]

_DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json")
_LIST_HEADER = ["actual", "predicted", "cost"]
_NARROWEST_MATRIX = 3  # columns: the names of the rows, and two classes
_DASHES = ["-", "\N{EN DASH}", "\N{EM DASH}"]  # as people write on the diagonal
_TABLE_ADVICE = "Write a matrix whose rows are the actual classes, or a list with the header actual,predicted,cost."
_EMPTY_IN_XLS = (
    "An empty cell for a right answer counts as 0, but in xls a formula with an error or without a stored value looks "
    "empty too. Write the 0, or save the file as xlsx."
)

# Numbers inside a formula.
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


class _Entry(NamedTuple):
    """One cost as the file gives it. Each field is text, a number or a missing value."""

    actual: object
    predicted: object
    cost: object


@dataclass
class CostFile:
    """A cost file that has been read.

    Attributes
    ----------
    cells : dict
        ``cells[actual][predicted]``: a number, a formula with decimal points, or None where the cell is empty.
    notes, warnings : list of str
        How it was understood, and what may have been meant otherwise.
    """

    cells: CostCells = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_cost_file(path: Path, notation: Notation, encoding: str | None = None) -> CostFile:
    """Read a cost file.

    Parameters
    ----------
    path : Path
        YAML or JSON if its name ends so, and otherwise a table in any format.
    notation : Notation
        The user's word on the decimal mark.
    encoding : str, optional
        The encoding of the file if it is not Unicode. The user names it for the table, which may be saved otherwise.

    Returns
    -------
    CostFile
        The cells, with what there is to say about them.
    """
    layout = Layout(encoding, unless_unicode=True)
    file = CostFile()
    with explaining_read_errors(path):
        if path.suffix.lower() in _DOCUMENT_SUFFIXES:
            entries = _document_entries(_load_document(path, layout, file.notes))
            delimiter: str | None = ","  # their numbers are written as in plain CSV
        else:
            with opened(path, ["actual"], size_limits.COST_FILE_BYTES, layout) as source:
                table = all_rows(source)
            file.notes += [note for note in source.notes if note != LOOKS_LIKE_DATA]
            entries = _table_entries(table, file)
            delimiter = source.delimiter
            if source.description == "xls" and any(pd.isna(entry.cost) or entry.cost == "" for entry in entries):
                file.warnings.append(_EMPTY_IN_XLS)

        file.cells = _as_cells(entries, notation, delimiter, file.warnings)
    return file


# From a table to entries


def _table_entries(table: pd.DataFrame, file: CostFile) -> list[_Entry]:
    list_columns = _list_fields(table.columns)
    if NOT_FOUND in list_columns:
        return _matrix_entries(table, file)
    _require_few_entries(len(table))
    return [_Entry(*row) for row in table.iloc[:, list_columns].itertuples(index=False, name=None)]


def _require_few_entries(count: int) -> None:
    size_limits.require_at_most(count, size_limits.CLASSES**2, "costs", "Merge some classes or answers.")


def _list_fields(names: Iterable[object]) -> list[int]:
    """Find a list's three fields among these names. The second may also be called `action`."""
    actual, predicted, cost, action = positions([*_LIST_HEADER, "action"], names)
    return [actual, action if predicted == NOT_FOUND else predicted, cost]


def _matrix_entries(table: pd.DataFrame, file: CostFile) -> list[_Entry]:
    if len(table.columns) < _NARROWEST_MATRIX:
        raise MisclassError(_TABLE_ADVICE)

    # The rows' names are in the column called `actual`, wherever it stands, or else in the first.
    corner, *column_classes = sorted(table.columns, key=lambda name: loose(name) != "actual")
    rows_are_predictions = _says_rows_are_predictions(corner)
    size_limits.require_at_most(len(table), size_limits.CLASSES, "classes", "Merge some.")
    table = _without_footnotes(table, corner, file)
    column_classes = _without_remarks(table, corner, column_classes, file)
    _require_few_entries(len(table) * len(column_classes))

    entries = []
    for row_class, *costs in table[[corner, *column_classes]].itertuples(index=False, name=None):
        for column_class, cost in zip(column_classes, costs, strict=True):
            if rows_are_predictions:
                entries.append(_Entry(actual=column_class, predicted=row_class, cost=cost))
            else:
                entries.append(_Entry(actual=row_class, predicted=column_class, cost=cost))
    return entries


def _without_footnotes(table: pd.DataFrame, corner: str, file: CostFile) -> pd.DataFrame:
    """Leave out the rows that have nothing but a first cell, unless that is the name of a column."""
    is_blank = table.drop(columns=corner).apply(as_text).fillna("").eq("").all(axis="columns")
    is_footnote = is_blank & (np.array(positions(table[corner], table.columns)) == NOT_FOUND)
    if is_footnote.any():
        file.notes.append(f"Rows without costs are skipped: {listing(table[corner][is_footnote])}.")
    return table[~is_footnote]


def _without_remarks(table: pd.DataFrame, corner: str, names: list[str], file: CostFile) -> list[str]:
    """Leave out the columns of remarks. A column that has the name of a row is never one."""
    row_positions = positions(names, table[corner])
    others = [name for name, position in zip(names, row_positions, strict=True) if position == NOT_FOUND]
    size_limits.require_at_most(len(others), size_limits.CLASSES, "answers", "Merge some.")

    headed = [name for name in others if is_headed_as_remarks(table[name])]
    if headed:
        file.notes.append(f"Remarks are skipped: {listing(headed)}.")
    suspected = [name for name in others if name not in headed and reads_as_remarks(table[name])]
    if suspected:
        file.warnings.append(
            f"{listing(suspected)} holds words and no costs, so it is skipped as remarks. If it is an action, give it "
            "a number or a formula for each class."
        )
    return [name for name in names if name not in headed + suspected]


def _says_rows_are_predictions(corner: str) -> bool:
    if not loose(corner).startswith("pred"):
        return False
    if "actual" in loose(corner):
        raise MisclassError(f"The corner {corner!r} leaves open what the rows are. {_TABLE_ADVICE}")
    return True


# From YAML or JSON to entries


def _dict_without_repeats(pairs: Iterable[tuple[Hashable, Any]]) -> dict[Hashable, Any]:
    """Build a mapping. Both parsers would let a repeated key replace the earlier one without a word."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise MisclassError(f"It names {key!r} twice in one place. Keep one.")
        mapping[key] = value
    return mapping


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that a class called `no` stays `no`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        return _dict_without_repeats(self.construct_pairs(node, deep))


def _load_document(path: Path, layout: Layout, notes: list[str]) -> object:
    with opened_seekable(path) as file:
        size = file.seek(0, os.SEEK_END)
        size_limits.require_at_most(size, size_limits.COST_FILE_BYTES, "bytes", "Is it a cost file?")
        content = layout.decoded(file, notes).read().removeprefix("\N{BYTE ORDER MARK}")

    language = path.suffix.removeprefix(".").upper()
    try:
        if language == "JSON":
            return json.loads(content, object_pairs_hook=_dict_without_repeats)
        size_limits.require_small_yaml(content)
        return yaml.load(content, _TextLoader)
    except MisclassError:
        raise
    except (ValueError, yaml.YAMLError, RecursionError, TypeError) as error:
        raise MisclassError(f"It is not valid {language}: {error}") from error


def _document_entries(document: object) -> list[_Entry]:
    costs = _without_version(document)

    entries = []
    if isinstance(costs, dict) and all(isinstance(row, dict) for row in costs.values()):
        entries = _mapping_entries(costs)
    elif isinstance(costs, list) and all(isinstance(item, dict) for item in costs):
        _require_few_entries(len(costs))
        entries = [_list_entry(item) for item in costs]

    if not entries or any(_is_nested(entry) for entry in entries):
        raise MisclassError("Write the costs as {actual class: {predicted class: cost}}, or as a list.")
    return entries


def _without_version(document: object) -> object:
    """Take the costs out of `{version: 1, costs: ...}`. Any other document is the costs themselves."""
    if not isinstance(document, dict) or set(document) not in ({"costs"}, {"version", "costs"}):
        return document

    if document.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise MisclassError(f"Its version is not {VERSION}, the newest known here. Upgrade misclass.")
    return document["costs"]


def _mapping_entries(rows: dict[str, dict[str, object]]) -> list[_Entry]:
    size_limits.require_at_most(len(rows), size_limits.CLASSES, "classes", "Merge some.")
    _require_few_entries(sum(map(len, rows.values())))

    entries = []
    for actual, row in rows.items():
        for predicted, cost in row.items():
            entries.append(_Entry(actual, predicted, cost))
    return entries


def _list_entry(item: dict[str, object]) -> _Entry:
    key_positions = _list_fields(item)
    if NOT_FOUND in key_positions:
        raise MisclassError("Each item of the list needs the keys actual, predicted and cost.")

    values = list(item.values())
    return _Entry(*(values[position] for position in key_positions))


def _is_nested(entry: _Entry) -> bool:
    return any(isinstance(value, list | dict) for value in entry)


# From entries to cells


def _as_cells(entries: list[_Entry], notation: Notation, delimiter: str | None, warnings: list[str]) -> CostCells:
    if not entries:
        raise MisclassError(f"It holds no costs. {_TABLE_ADVICE}")
    table = pd.DataFrame(map(_with_cost_as_text, entries), columns=_LIST_HEADER, dtype=object).apply(as_text)
    class_names = table[["actual", "predicted"]].fillna("")
    if (class_names == "").any(axis=None):
        raise MisclassError(f"A row has no class name. {_TABLE_ADVICE}")

    costs = _read_costs(table["cost"], notation, delimiter)
    warnings += _lone_percentages(table["cost"], costs)

    cells: CostCells = {}
    for actual, predicted, cost in zip(_actual_classes(table), table["predicted"], costs, strict=True):
        row = cells.setdefault(actual, {})
        if predicted in row:
            raise MisclassError(f"Answering {predicted!r} when it is {actual!r} has two costs. Keep one.")
        row[predicted] = cost
    return cells


def _with_cost_as_text(entry: _Entry) -> _Entry:
    """Keep a cost that the file stores as a number out of reach of the decimal mark."""
    if isinstance(entry.cost, float) and not pd.isna(entry.cost):
        return entry._replace(cost=unambiguous(entry.cost))
    return entry


def _lone_percentages(texts: pd.Series, costs: list[float | str | None]) -> list[str]:
    """Warn of `2%` among sums of money, where it was probably meant as a share of some column."""
    stated = [(text, cost) for text, cost in zip(texts, costs, strict=True) if cost]
    percentages = [text for text, cost in stated if isinstance(cost, float) and "%" in text]
    if not percentages or len(percentages) == len(stated):
        return []
    example = percentages[0]
    return [f"The cost {example!r} is read as a plain fraction. For a share of a column, write {example} * COLUMN."]


def _actual_classes(table: pd.DataFrame) -> pd.Series:
    """Spell each actual class one way. Names that differ only in case are one class, unless both price one answer."""
    loose_names = table["actual"].map(loose)
    merged = pd.DataFrame({"actual": loose_names, "predicted": table["predicted"]})
    if merged.duplicated().any():
        return table["actual"]
    return table["actual"].groupby(loose_names).transform("first")


def _read_costs(texts: pd.Series, notation: Notation, delimiter: str | None) -> list[float | str | None]:
    """Turn each text into a number, a formula with decimal points, or None."""
    is_empty = is_missing(texts) | texts.isin(_DASHES)
    is_number = read_numbers(texts.mask(is_empty, "")).readable()
    number_texts = texts[is_number]
    formulas = texts[~is_number & ~is_empty]

    decimal = notation.decimal or _evident_decimal_mark(number_texts, formulas, delimiter)
    interpreter = Interpreter(Notation(decimal), delimiter, kinds={"cost": "numeric"})

    cost_by_row = interpreter.typed(number_texts.to_frame("cost"))["cost"].to_dict()
    for row, formula in formulas.items():
        cost_by_row[row] = _with_decimal_points(formula, decimal, delimiter)
    return [cost_by_row.get(row) for row in texts.index]


def _evident_decimal_mark(number_texts: pd.Series, formulas: pd.Series, delimiter: str | None) -> str | None:
    marks = read_numbers(number_texts).evident_marks()
    if delimiter == ";" and any(_DECIMAL_COMMA.search(with_spaced_arguments(formula)) for formula in formulas):
        marks.add(COMMA)
    return sole(marks)


def _with_decimal_points(formula: str, decimal: str | None, delimiter: str | None) -> str:
    """Rewrite a formula from a file with decimal commas: `min(0,5 * x; 1.500)` becomes `min(0.5 * x, 1500)`."""
    if decimal == COMMA:
        formula = _NUMBER_WITH_THOUSANDS_POINTS.sub(lambda number: number.group().replace(".", ""), formula)
        formula = _DECIMAL_COMMA.sub(r"\g<whole_number>.", with_spaced_arguments(formula))
        return formula.replace(";", ",")

    if decimal is None and delimiter == ";":
        ambiguous = _NUMBER_WITH_THOUSANDS_POINTS.search(formula)
        if ambiguous:
            raise MisclassError(f"In {formula!r}, {ambiguous.group()} is ambiguous. Say --decimal . or --decimal ,")
    return formula
