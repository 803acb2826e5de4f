"""Checking the costs that a user gave, and putting them into one form."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.names import NOT_FOUND, loose, positions, text_of
from misclass._utils.spelling import option
from misclass.decision.costs.formula import Formula
from misclass.decision.costs.headings import Axis, find_axis, means_gains
from misclass.errors import MisclassError, listing, suggestion

Cell = float | Formula
Cells = dict[str, dict[str, Cell]]  # by class, then by action

_EXAMPLE = '{"good": {"bad": 1}, "bad": {"good": 5}}'
_INFINITE = ("inf", "infinity", "∞")
_LARGEST_COST = 1e100
_MOST_PROBLEMS = 12


class StatedCosts(NamedTuple):
    """Values as the user gave them, by class and answer, and the heading which says that they are gains, if any."""

    values: Mapping[Any, Mapping[Any, Any]]
    gain_heading: str | None = None


def as_stated(costs: object, classes: Sequence[Any] | None) -> StatedCosts:
    """Take the values out of a mapping, a DataFrame, or an array with its `classes`."""
    if isinstance(costs, StatedCosts):
        return costs
    if isinstance(costs, str | os.PathLike):
        raise MisclassError("To read a cost file, use CostMatrix.read(path).")
    if classes is not None:
        return StatedCosts(_array_as_mapping(costs, classes))
    if isinstance(costs, pd.DataFrame):
        return _read_frame(costs)
    if isinstance(costs, Mapping) and len(costs) == 1 and means_gains(*costs):
        [(heading, gains)] = costs.items()
        return as_stated(gains, None)._replace(gain_heading=heading)
    if isinstance(costs, Mapping) and all(isinstance(row, Mapping) for row in costs.values()):
        return StatedCosts(costs)
    raise MisclassError(
        f"Costs must name their classes, as costs[actual][predicted]: {_EXAMPLE}. For an array, use "
        "CostMatrix(array, classes=[...])."
    )


def _read_frame(frame: pd.DataFrame) -> StatedCosts:
    if "actual" in frame:
        frame = frame.set_index("actual")
    elif isinstance(frame.index, pd.RangeIndex) and frame.shape[1] > 2 and means_gains(frame.columns[0]):
        frame = frame.set_index(frame.columns[0])  # as `read_csv` gives a matrix with this corner
    gain_heading = next((str(name) for name in (frame.index.name, frame.columns.name) if means_gains(name)), None)

    rows_are_actual, columns_are_actual = (find_axis(axis.name) is Axis.ACTUAL for axis in frame.axes)
    if loose(frame.index.name).startswith("pred") or (columns_are_actual and not rows_are_actual):
        frame = frame.T
    if not (frame.index.is_unique and frame.columns.is_unique):
        raise MisclassError("Costs must name their classes once each, as the DataFrame's index and columns.")
    return StatedCosts(frame.astype(object).where(frame.notna(), None).to_dict("index"), gain_heading)


def _array_as_mapping(costs: object, classes: Sequence[Any]) -> Mapping[Any, Mapping[Any, Any]]:
    matrix = np.asarray(costs, dtype=object)
    names = np.atleast_1d(np.asarray(classes, dtype=object)).tolist()
    if matrix.shape != (len(names), len(names)) or len(set(names)) < len(names):
        raise MisclassError(f"The costs need a row and a column for each of {listing(names)}, once.")
    return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, matrix, strict=True)}


def complete_cells(costs: Mapping[Any, Mapping[Any, Any]]) -> Cells:
    """Check every cost, and fill in 0 for a right answer that has none.

    Parameters
    ----------
    costs : mapping
        `costs[actual][answer]`, where None is an empty cell.

    Returns
    -------
    dict of dict
        A number or a formula for each class and action, whose names are text in one spelling.

    Raises
    ------
    MisclassError
        One error for all the cells that are missing, repeated or misspelt.
    """
    size_limits.require_at_most(len(costs), size_limits.CLASSES, "classes in the costs", "Merge some.")
    classes = [text_of(name) for name in costs]
    answers = _list_answers(costs, classes)
    size_limits.require_at_most(len(answers), size_limits.CLASSES, "answers in the costs", "Merge some.")
    problems = [f"{name!r} has two rows" for name in classes if classes.count(name) > 1]
    problems += _find_misspelt_classes(costs, classes, answers)

    cells: Cells = {}
    for actual, row in zip(classes, costs.values(), strict=True):
        cells[actual] = {}
        for cost, answer_index in zip(row.values(), positions(row, answers), strict=True):
            answer = answers[answer_index]
            if answer in cells[actual]:
                problems.append(f"{_describe_cell(actual, answer)} has two costs")
            elif cost is not None:
                cells[actual][answer] = _parse_cell(cost, _describe_cell(actual, answer))
        if actual in answers:
            cells[actual].setdefault(actual, 0.0)

    for actual, row in cells.items():
        problems += [f"{_describe_cell(actual, answer)} has no cost" for answer in answers if answer not in row]
    if min(len(classes), len(answers)) < 2 and not problems:
        problems.append("they need at least two classes and two answers")
    if problems:
        problems = list(dict.fromkeys(problems))
        shown = "; ".join(problems[:_MOST_PROBLEMS])
        if len(problems) > _MOST_PROBLEMS:
            shown += f"; and {len(problems) - _MOST_PROBLEMS:,} more"
        raise MisclassError(
            f"The costs are not complete: {shown}. Give each answer one cost for each class; either every class is "
            "among the answers, or none is."
        )
    return {actual: {answer: row[answer] for answer in answers} for actual, row in cells.items()}


def negate_cells(cells: Cells) -> Cells:
    """Turn gains into costs."""
    return {
        actual: {answer: cell.negate() if isinstance(cell, Formula) else 0.0 - cell for answer, cell in row.items()}
        for actual, row in cells.items()
    }


def find_doubtful_costs(costs: Mapping[Any, Mapping[Any, Any]]) -> list[str]:
    """Warn of valid costs that may have been meant otherwise, such as `amount + 10%`."""
    warnings = []
    for actual, row in costs.items():
        for answer, cost in row.items():
            if not isinstance(cost, str):
                continue
            formula = Formula(cost)
            where = _describe_cell(text_of(actual), text_of(answer))
            value = "" if formula.columns else f" It comes to {formula({}):g}."
            warnings += [f"The cost of {where}, {formula.text!r}, {doubt}{value}" for doubt in formula.doubts]
    return warnings[:_MOST_PROBLEMS]


def _list_answers(costs: Mapping[Any, Mapping[Any, Any]], classes: list[str]) -> list[str]:
    """List all the classes if any is an answer, and then the other answers as they were first spelt."""
    others: list[str] = []
    names_a_class = False
    for row in costs.values():
        for written, index in zip(row, positions(row, classes + others), strict=True):
            if index == NOT_FOUND:
                others.append(text_of(written))
            elif index < len(classes):
                names_a_class = True
    return classes + others if names_a_class else others


def _find_misspelt_classes(costs: Mapping[Any, Mapping[Any, Any]], classes: list[str], answers: list[str]) -> list[str]:
    """Name the answers that were probably meant as classes: they stand where a class is missing, or have gaps."""
    times_named = Counter(answers[index] for row in costs.values() for index in positions(row, answers))
    lacks_a_class = any(name in answers and not times_named[name] for name in classes) or len(classes) < 2
    problems = []
    for answer in answers:
        if answer in classes:
            continue
        hint = suggestion(answer, classes)
        has_gaps = times_named[answer] < len(classes)
        if lacks_a_class or (hint and has_gaps):
            problems.append(f"{answer!r}{hint} is an answer but has no row as an actual class")
    return problems


def _describe_cell(actual: str, answer: str) -> str:
    return f"answering {answer!r} when it is {actual!r}"


def _parse_cell(cost: object, where: str) -> Cell:
    """Give a cost as a finite number, or as a formula if it depends on columns."""
    number = cost
    if isinstance(cost, Decimal):
        number = float(cost)
    elif isinstance(cost, str) and not _spells_non_finite(cost):
        formula = Formula(cost)
        if formula.columns:
            return formula
        number = float(formula({}))

    is_number = isinstance(number, Real) and not isinstance(number, bool)
    if is_number and abs(cast(float, number)) < _LARGEST_COST:
        return float(cast(float, number))
    advice = "Give a finite number or a formula."
    if str(cost).strip().lower().lstrip("+") in _INFINITE or (is_number and cast(float, number) > 0):
        advice += f" To forbid an action, give a hard rule such as {option('never', 'approve if age < 18')}."
    raise MisclassError(f"The cost of {where} is {cost!r}. {advice}")


def _spells_non_finite(text: str) -> bool:
    """Say whether the text is a word that a formula would mistake for a column's name."""
    return text.strip().lstrip("+-.").lower() in (*_INFINITE, "nan")
