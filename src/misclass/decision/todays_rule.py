"""Working on top of today's rule, where that rule has hidden some outcomes.

A declined applicant never shows whether the loan would have been repaid. A model of the other rows knows nothing of
such applicants, so it leaves them today's action and decides only the rest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions, text_of
from misclass._utils.storable import storable
from misclass.decision.limits import Limit
from misclass.errors import MisclassError, listing, row_count

OPEN = NOT_FOUND  # in place of a kept action, for a row that the model decides


@storable("today's rule")
@dataclass(frozen=True, eq=False)
class TodaysRule:
    """Which rows keep today's action.

    Attributes
    ----------
    open_actions : tuple of str
        Today's actions under which outcomes were seen. The model decides these rows, and all others keep their action.
    kept_shares : dict of str to float
        By action, the share of the training table that kept it.
    column : str, optional
        Holds today's action for each row.
    imitation : classifier, optional
        Predicts today's action instead, or for the rows that the column leaves open. With neither, all rows are open,
        as those of a comparison's folds are.
    """

    open_actions: tuple[str, ...]
    kept_shares: dict[str, float]
    column: str | None = None
    imitation: Any = None

    @property
    def open_share(self) -> float:
        """The share of the training table that the model decides."""
        return 1 - sum(self.kept_shares.values())

    def kept_actions(self, frame: pd.DataFrame, actions: Array) -> Array:
        """Give the number of the action that each row keeps, or `OPEN`."""
        kept = np.full(len(frame), OPEN)
        if self.column is not None:
            [column_index] = find_columns([self.column], frame.columns, "for today's action, which some rows keep")
            kept = self._number(frame.iloc[:, column_index], actions)
        if self.imitation is not None:
            kept = np.where(kept == OPEN, self._number(pd.Series(self.imitation.predict(frame)), actions), kept)
        return kept

    def _number(self, todays: pd.Series, actions: Array) -> Array:
        codes, distinct = pd.factorize(todays)
        numbers = np.array(positions(distinct, actions), int)
        is_open = np.array(positions(distinct, self.open_actions), int) != NOT_FOUND
        if (codes < 0).any():
            raise MisclassError(
                f"{self.column!r} is missing in {row_count((codes < 0).sum())}. The model works on top of today's "
                "rule, so fill in today's action for each row."
            )
        if len(strangers := distinct[(numbers == NOT_FOUND) & ~is_open]):
            shown = listing(map(text_of, strangers), known=actions)
            raise MisclassError(f"Today's action is {shown} in some rows. Use those of the costs: {listing(actions)}.")
        return np.where(is_open, OPEN, numbers)[codes]


def kept_shares(kept: Array, actions: Array, weight: Array | None) -> dict[str, float]:
    """Give the share of the rows that keep each action, given each row's kept action or `OPEN`."""
    numbers = np.unique(kept[kept != OPEN])
    return {text_of(actions[number]): float(np.average(kept == number, weights=weight)) for number in numbers}


def room_per_open_row(rule: TodaysRule | None, limit: Limit, mean_use: float) -> float:
    """Give a limit's room for each row that the model decides. The kept rows bring room, and may use some."""
    if rule is None:
        return limit.rate or 0
    return max(0.0, (limit.rate or 0) - _kept_share(rule, limit.action) * mean_use) / rule.open_share


def share_of_open_rows(rule: TodaysRule | None, action: object, share: float) -> float:
    """Give the share of the rows that the model decides at which an action has this share of the whole table."""
    return share if rule is None else (share - _kept_share(rule, action)) / rule.open_share


def _kept_share(rule: TodaysRule, action: object) -> float:
    [index] = positions([action], rule.kept_shares)
    return 0 if index == NOT_FOUND else list(rule.kept_shares.values())[index]
