"""Columns that were recorded after the action, such as whether the offer was opened.

Such a column differs between the actions. But so does a column that the old rule looked at, which must be kept.
Recorded propensities tell the two apart. Without them, only some columns give themselves away.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import is_among, loose, text_of
from misclass._utils.spelling import option
from misclass.data.checks.doubts import LEAK, Doubt
from misclass.data.dataset import Dataset
from misclass.data.propensities import inverse_chance_totals
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.cells import as_text

_MOST_ROWS = 50_000
_MOST_CATEGORIES = 6
_BLANKS = ("", "0", "no", "n", "none")
_CLEAR = 5.0  # standard errors
_NOTABLE = 3.0
_LEAST_DIFFERENCE = 0.03  # standard deviations of a column
_SURELY_SOME = 20  # rows that are expected, of which none turning up is no accident
_PURE = 0.995
_MOST_COLLIDERS = 4  # if more columns differ, the old rule did look at the rows


class Imbalance(NamedTuple):
    """The columns that differ between the actions, most first, and the doubts about them."""

    columns: list[str]
    doubts: list[Doubt]


def check_balance(
    data: Dataset, taken: Array, actions: Array, cheapest: Array, in_formulas: Sequence[str] = ()
) -> Imbalance:
    """Look at how each column that is learned from differs between the actions.

    Parameters
    ----------
    data : Dataset
        Rows that have an outcome.
    taken : ndarray of shape (n_rows,)
        The number of each one's action.
    actions : ndarray of shape (n_actions,)
        Their labels.
    cheapest : ndarray of int
        The actions that may be doing nothing.
    in_formulas : sequence of str, optional
        The columns that the costs and the limits read.
    """
    rows = np.flatnonzero(np.ones(len(data)) if data.propensity is None else data.propensity < 1)
    if len(rows) < _SURELY_SOME:
        return Imbalance([], [])
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    data, taken = data.take(rows), taken[rows]
    test = _BalanceTest(data, taken, len(actions))
    summaries = {str(name): _summarise(values) for name, values in data.learned_from.items()}
    scores = {name: float(np.abs(test.scores(summary)).max(initial=0)) for name, summary in summaries.items()}
    differing = sorted((name for name in scores if scores[name] > _CLEAR), key=lambda name: -scores[name])

    signs = {}
    for name in (name for name in scores if scores[name] > _NOTABLE):
        is_blank = _is_blank(data.X[name])
        sign = _only_in_one_class(data, is_blank)
        if data.propensity is None:
            sign = sign or _only_after_acting(is_blank, taken, actions, cheapest)
        elif name in differing:
            sign = "It differs between the actions by more than their propensities explain."
        if sign:
            signs[name] = sign
    if data.propensity is None:
        others = {name: summary for name, summary in summaries.items() if name not in signs}
        signs |= _colliders(others, [name for name in differing if name in others], test)
    return Imbalance(differing, [_doubt(name, sign, in_formulas) for name, sign in signs.items()])


def _doubt(column: str, sign: str, in_formulas: Sequence[str]) -> Doubt:
    also = ", and write formulas that do not use it" if is_among(column, in_formulas) else ""
    return Doubt(
        LEAK,
        column,
        f"Column {column!r} seems to have been recorded after the action. {sign} Such a column hides the action's "
        "effect, and new rows will not have it.",
        f"Leave it out with {option('drop', column)}{also}.",
        "If it was known before the action was chosen",
    )


class _BalanceTest:
    """Tests whether numbers have the same mean under each action: as they are, or weighted by the propensities."""

    def __init__(self, data: Dataset, taken: Array, n_actions: int) -> None:
        self._weight = np.ones(len(data)) if data.test_weight is None else data.test_weight / data.test_weight.mean()
        self._groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
        self.got = np.eye(n_actions)[taken][:, np.unique(taken)]
        self.contrasts = self.got - np.average(self.got, 0, self._weight)
        if data.propensity is not None:
            totals, errors = inverse_chance_totals(taken, data.propensity, self._weight, n_actions)
            could_reach_all = (totals > 1 - 2 * errors)[np.unique(taken)]
            self.contrasts = (self.got / data.propensity[:, None] - 1)[:, could_reach_all]

    def scores(self, numbers: Array) -> Array:
        """Give each difference in standard errors, as `[number, action]`. One that is too small to matter is 0."""
        weighted = (numbers - np.average(numbers, 0, self._weight)) * self._weight[:, None]
        sums = weighted.T @ self.contrasts
        squares, contrast_squares = np.square(weighted), np.square(self.contrasts)
        variances = np.maximum(squares.T @ contrast_squares, np.outer(squares.sum(0), contrast_squares.mean(0)))
        variances += np.outer(squares.max(0), contrast_squares.max(0))  # one more of the rarest rows
        if self._groups is not None:
            for number, action in np.ndindex(sums.shape):
                by_group = np.bincount(self._groups, weighted[:, number] * self.contrasts[:, action])
                variances[number, action] = max(variances[number, action], by_group @ by_group)
        is_large = np.abs(sums) > _LEAST_DIFFERENCE * np.outer(squares.sum(0), contrast_squares.sum(0)) ** 0.5 / 2
        return is_large * sums / np.sqrt(variances + 1e-300)


def _summarise(values: pd.Series) -> Array:
    """Describe a column by a few numbers for each row: its rank or its commonest values, and whether it has any."""
    kind = kind_of(values)
    if kind == "categorical":
        texts = as_text(values).fillna("")
        numbers = [texts == text for text in texts.value_counts().index[:_MOST_CATEGORIES]]
    else:
        ordered = pd.Series(as_numbers(values, kind))
        numbers = [ordered.rank(pct=True).fillna(0.5), ordered.isna(), ordered == 0]
    table = np.array(numbers, float).T
    return table[:, np.ptp(table, axis=0) > 0]


def _is_blank(values: pd.Series) -> Array:
    """Mark the cells that say that nothing happened."""
    if (kind := kind_of(values)) != "categorical":
        return np.nan_to_num(as_numbers(values, kind)) == 0
    codes, texts = pd.factorize(as_text(values).fillna(""))
    return np.array([loose(text) in _BLANKS for text in texts])[codes]


def _only_in_one_class(data: Dataset, is_blank: Array) -> str | None:
    """Notice a part of the outcome, as a purchase is of a visit."""
    sizes, filled = (
        np.bincount(actual, minlength=len(data.classes)) for actual in (data.actual, data.actual[~is_blank])
    )
    label = filled.argmax()
    if filled[label] < max(_SURELY_SOME, _PURE * filled.sum()) or label == sizes.argmax():
        return None
    return f"It differs between the actions, and all the rows that have a value are {text_of(data.classes[label])!r}."


def _only_after_acting(is_blank: Array, taken: Array, actions: Array, cheapest: Array) -> str | None:
    for action in cheapest:
        got_it = taken == action
        if is_blank[got_it].all() and (~is_blank[~got_it]).mean() * got_it.sum() >= _SURELY_SOME:
            return f"It is empty or 0 on every row that got {text_of(actions[action])!r}, but not on the others."
    return None


def _colliders(summaries: dict[str, Array], differing: list[str], test: _BalanceTest) -> Iterator[tuple[str, str]]:
    """Notice a few columns that differ between the actions, while the columns that predict them do not.

    Had the old rule looked at them, their predictors would differ too. So the action must have changed them.
    """
    predictors = [summary for name, summary in summaries.items() if name not in differing]
    if not 0 < len(differing) <= _MOST_COLLIDERS or not predictors:
        return
    suspects, others = np.hstack([summaries[name] for name in differing]), np.hstack(predictors)
    n_rows, n_others = others.shape
    if 10 * n_others > n_rows:
        return
    action = np.abs(test.scores(suspects)).max(axis=0).argmax()
    suspects = suspects - suspects.mean(axis=0)
    telling = suspects @ np.linalg.lstsq(suspects, test.contrasts[:, action])[0]
    predicted = others @ np.linalg.lstsq(np.hstack([others, test.got]), telling)[0][:n_others]
    if not np.ptp(predicted):
        return

    explained = max(0, np.corrcoef(predicted, telling)[0, 1] ** 2 - 2 * n_others / n_rows)
    of_telling, of_predicted = test.scores(np.column_stack([telling, predicted]))[:, action]
    if np.sqrt(explained) * of_telling > _CLEAR + _NOTABLE and abs(of_predicted) < _NOTABLE:
        for name in differing:
            yield name, "It differs between the actions, although the columns that predict it do not."
