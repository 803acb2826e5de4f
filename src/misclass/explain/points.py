"""A scorecard's reasons, which are its points. Each figure can be checked against the card."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.errors import counted
from misclass.explain.reasons import cell_in_words, margins_over, next_best_actions


class ColumnPoints(NamedTuple):
    """A column of a scorecard, and where some rows fall in it."""

    name: str
    points: Array  # [band, class]
    bands: Array  # [row]


def point_reasons(
    columns: Sequence[ColumnPoints], assessment: Assessment, actions: Array, policy: Policy, count: int
) -> dict[str, ExtensionArray]:
    """Give each row's reasons, such as ``late = 4 (+31 points)``.

    The action gains most over the next best if the row is of one class, and least if it is of another. A column counts
    by how far the row's band favours the first over the second, measured from the column's least favourable band.

    Parameters
    ----------
    columns : sequence of ColumnPoints
        The scorecard.
    assessment : Assessment
        Of the rows, by this scorecard and policy.
    actions : ndarray of shape (n_rows,)
        What the policy chose for them.
    policy : Policy
        Gives the costs.
    count : int
        How many reasons to give.

    Returns
    -------
    dict of str to array of shape (n_rows,)
        ``reason_1``, ``reason_2``, ..., strongest first. A text is empty where no further column speaks for the action.
    """
    frame, rows = assessment.frame, np.arange(len(actions))
    margins = margins_over(frame, actions, next_best_actions(assessment, actions), policy)
    favoured, opposed = margins.argmax(axis=1), margins.argmin(axis=1)

    figures = np.zeros((len(rows), len(columns)), int)
    for column_index, column in enumerate(columns):
        leads = column.points[:, favoured] - column.points[:, opposed]  # [band, row]
        figures[:, column_index] = leads[column.bands, rows] - leads.min(axis=0)
    ranking = np.argsort(-figures, axis=1, kind="stable")[:, :count]

    texts = np.full((len(rows), count), "", dtype=object)
    places = find_columns([column.name for column in columns], frame.columns, "by the model")
    for column_index, (column, place) in enumerate(zip(columns, places, strict=True)):
        explained, ranks = np.nonzero((ranking == column_index) & (figures[:, [column_index]] > 0))
        # Of two classes only one gets points. What speaks for the other is a lack of them.
        is_a_lack = (len(policy.classes) == 2) & (column.points.max(axis=0)[favoured[explained]] == 0)
        cells = zip(frame.iloc[explained, place], is_a_lack, figures[explained, column_index].tolist(), strict=True)
        texts[explained, ranks] = [
            f"{column.name} {cell_in_words(cell)} ({'-' if lacks else '+'}{counted(points, 'point')})"
            for cell, lacks, points in cells
        ]
    return {f"reason_{rank + 1}": pd.array(texts[:, rank], dtype="str") for rank in range(count)}
