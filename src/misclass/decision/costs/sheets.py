"""Cost files that are tables: finding the list or the matrix among titles, headings, footnotes and remarks."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.names import NOT_FOUND, loose, positions
from misclass._utils.paths import FilePath
from misclass.decision.costs.entries import TABLE_ADVICE, CostEntry, CostFile, find_list_fields, require_few_entries
from misclass.decision.costs.grid import read_cost_grid
from misclass.decision.costs.headings import Axis, find_axis, find_row_axis, means_costs, means_gains
from misclass.decision.costs.remarks import is_headed_as_remarks, reads_as_remarks
from misclass.errors import MisclassError, listing
from misclass.io.formats.header import column_names
from misclass.io.formats.source import Layout
from misclass.io.parsing.cells import as_text

_NARROWEST_MATRIX = 3  # columns: the names of the rows, and two answers
_LONGEST_TITLE = 30  # lines
_EMPTY_IN_XLS = (
    "An empty cell for a right answer counts as 0, but in xls a formula with an error or without a stored value looks "
    "empty too. Write the 0, or save the file as xlsx."
)


class _Headings(NamedTuple):
    """The texts around a matrix, by where they stand."""

    titles: list[str]  # above it, at the left edge
    above_columns: list[str]
    beside_rows: list[str]
    corner: str
    footnotes: list[str]


def read_sheet(path: FilePath, layout: Layout) -> CostFile:
    """Read a matrix or a list from a table in any format."""
    cells, first_row, source = read_cost_grid(path, layout)
    file = CostFile(delimiter=source.delimiter, notes=source.notes)

    texts = cells.apply(as_text).fillna("")
    is_filled = texts != ""
    texts = texts.loc[is_filled.any(axis="columns"), is_filled.any()]

    for line, row in texts.head(_LONGEST_TITLE).iterrows():
        if fields := find_list_fields(row):
            _settle_gains(row.iloc[fields[-1]], _list_filled(texts[texts.index < line]), file)
            rows = cells.loc[texts.index[texts.index > line], texts.columns[fields]]
            file.entries = [CostEntry(*values) for values in rows.itertuples(index=False, name=None)]
            break
    else:
        _read_matrix(cells, texts, first_row, file)

    if source.description == "xls" and any(pd.isna(entry.cost) or entry.cost == "" for entry in file.entries):
        file.warnings.append(_EMPTY_IN_XLS)
    return file


def _read_matrix(cells: pd.DataFrame, texts: pd.DataFrame, first_row: int, file: CostFile) -> None:
    if texts.shape[1] < _NARROWEST_MATRIX:
        raise MisclassError(TABLE_ADVICE)
    size_limits.require_at_most(len(texts), size_limits.CLASSES + 2 * _LONGEST_TITLE, "rows", "Merge some classes.")

    margin = texts.iloc[:, : int(_has_margin(texts))]
    texts = texts.drop(columns=margin.columns)
    line = _find_header(texts, first_row if margin.empty else 0)
    above, body = texts[texts.index < line], texts[texts.index > line]

    header = texts.loc[line][(texts.loc[line:] != "").any()]
    names = pd.Series(column_names(header.tolist()), header.index)
    corner = _find_corner(header, body)
    columns = header.index.drop(corner).tolist()
    table = cells.loc[body.index, [corner, *columns]].set_axis(names[[corner, *columns]].tolist(), axis="columns")

    has_costs = (body[columns] != "").any(axis="columns")
    is_side_heading = ~has_costs & (body.index == body.index.min()) & body[corner].map(find_axis).notna()
    is_side_heading &= np.array(positions(body[corner], header[columns])) == NOT_FOUND
    is_footnote = _find_footnotes(body[corner], has_costs, header) | (body[corner] == "") & ~_has_digits(body)
    beside = _list_filled(margin[margin.index >= line])
    headings = _Headings(
        titles=_list_filled(margin[margin.index < line]) + _list_filled(above[[corner]]),
        above_columns=_list_filled(above.drop(columns=corner)),
        beside_rows=beside + body[corner][is_side_heading].tolist(),
        corner=header[corner],
        footnotes=_list_filled(body[is_footnote]),
    )
    if is_side_heading.any():  # pandas writes the rows' heading so, and then has the columns' heading in the corner
        headings = headings._replace(above_columns=[*headings.above_columns, headings.corner])
    if headings.footnotes:
        file.notes.append(f"Rows without costs are skipped: {listing(headings.footnotes)}.")

    table = _drop_remarks(table[~is_footnote & ~is_side_heading], file)
    require_few_entries(len(table) * (table.shape[1] - 1))
    _settle_gains(headings.corner, [*headings.titles, *headings.above_columns, *headings.beside_rows], file)
    rows_are_answers = _find_row_axis(headings, file) is Axis.ANSWER
    for row_name, *costs in table.itertuples(index=False, name=None):
        for column_name, cost in zip(table.columns[1:], costs, strict=True):
            actual, answer = (column_name, row_name) if rows_are_answers else (row_name, column_name)
            file.entries.append(CostEntry(actual, answer, cost))


def _list_filled(texts: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(text for text in texts.to_numpy().ravel() if text))


def _has_digits(texts: pd.DataFrame) -> pd.Series:
    return pd.Series([any(re.search(r"\d", text) for text in row) for row in texts.to_numpy()], texts.index, bool)


def _has_margin(texts: pd.DataFrame) -> bool:
    """Tell whether the rows' names are in the second column, and the first holds only a heading or a title."""
    is_matrix_row = (texts.iloc[:, 1] != "") & (texts.iloc[:, 2:] != "").any(axis="columns")
    beside = texts.iloc[:, 0][is_matrix_row]
    holds_no_names = all(not text or find_axis(text) or means_gains(text) for text in beside)
    return texts.shape[1] > _NARROWEST_MATRIX and len(beside) > 1 and len(set(beside) - {""}) < 2 and holds_no_names


def _find_header(texts: pd.DataFrame, first_row: int) -> int:
    """Find the first row that names two columns. A heading that spans them is one word, however often it stands."""
    for line, (corner, *names) in zip(texts.index, texts.to_numpy().tolist(), strict=True):
        distinct = set(names) - {""}
        is_heading = len(distinct) == 1 and (loose(corner) != "actual" or find_axis(*distinct))
        if line >= first_row and distinct and not is_heading:
            return int(line)
    raise MisclassError(TABLE_ADVICE)


def _find_corner(header: pd.Series, body: pd.DataFrame) -> int:
    """Find the column of the rows' names. It is the first, unless another is headed as a corner is."""
    called_actual = [column for column in header.index if loose(header[column]) == "actual"]
    without_digits = [column for column in header.index if not _has_digits(body[[column]]).any()]
    called_profit = [column for column in without_digits[:1] if means_gains(header[column]) and body[column].is_unique]
    return int([*called_actual, *called_profit, header.index[0]][0])


def _find_footnotes(row_names: pd.Series, has_costs: pd.Series, header: pd.Series) -> pd.Series:
    """Tell a footnote from a class whose costs are not filled in yet: it follows a matrix, and names no column."""
    follows_matrix = (has_costs.cumsum() == has_costs.sum()) & (has_costs.sum() > 1)
    is_sentence = row_names.str.contains(r": |\w+ \w+ \w+ \w") & has_costs.any()
    return ~has_costs & (follows_matrix | is_sentence) & (np.array(positions(row_names, header)) == NOT_FOUND)


def _drop_remarks(table: pd.DataFrame, file: CostFile) -> pd.DataFrame:
    """Leave out the columns of remarks. A column that has the name of a row is never one."""
    names = table.columns[1:]
    others = [name for name, row in zip(names, positions(names, table.iloc[:, 0]), strict=True) if row == NOT_FOUND]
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
    return table.drop(columns=headed + suspected)


def _settle_gains(heading: str, titles: list[str], file: CostFile) -> None:
    """See whether the heading of the values, or a title, says that they are gains."""
    file.gain_heading = next(filter(means_gains, [heading, *titles]), None)
    if file.gain_heading and (contrary := next(filter(means_costs, [heading, *titles]), None)):
        raise MisclassError(
            f"{file.gain_heading!r} says that it holds gains, and {contrary!r} that it holds costs. Change one of them."
        )
    skipped = [title for title in titles if not (find_axis(title) or find_row_axis(title) or means_gains(title))]
    if skipped := [title for title in skipped if title != heading]:
        file.notes.append(f"The text above the costs is skipped: {listing(skipped, 3)}.")


def _find_row_axis(headings: _Headings, file: CostFile) -> Axis:
    """Tell what a matrix's rows are. Unless a heading says otherwise, they are the actual classes."""
    above = {text: axis.opposite for text in headings.above_columns if (axis := find_axis(text))}
    beside = {text: axis for text in headings.beside_rows if (axis := find_axis(text))}
    sentences = [*headings.titles, *headings.above_columns, headings.corner, *headings.footnotes]
    claims = [*above.items(), *beside.items(), *((text, axis) for text in sentences if (axis := find_row_axis(text)))]

    corner = loose(headings.corner)
    if (headings.corner not in above or not beside) and not find_row_axis(corner):
        if corner.startswith("pred") and "actual" not in corner:
            claims.append((headings.corner, Axis.ANSWER))
        elif find_axis(corner) is Axis.ACTUAL:  # but a corner such as `action` may as well head the columns
            claims.append((headings.corner, Axis.ACTUAL))
    if not claims and corner.startswith("pred"):
        raise MisclassError(f"The corner {headings.corner!r} leaves open what the rows are. {TABLE_ADVICE}")
    if not claims:
        claims = [(text, axis.opposite) for text in headings.titles if (axis := find_axis(text))]
        file.warnings += [
            f"{text!r} is taken to head the columns. If it heads the rows, move it into the corner."
            for text, _ in claims
        ]

    words = listing(dict.fromkeys(text for text, _ in claims))
    axis, *other_axes = {axis for _, axis in claims} or {Axis.ACTUAL}
    if other_axes:
        raise MisclassError(f"By its headings {words}, the rows and the columns are both the same. {TABLE_ADVICE}")
    if axis is Axis.ANSWER or any(text != headings.corner for text, _ in claims):
        file.notes.append(f"Going by {words}, the rows are {axis.value} and the columns are {axis.opposite.value}.")
    return axis
