"""Sums over a table's rows, by kind of row. They are exact at any length, and do not grow with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array

# What makes a kind of row, beside the action at each stage. `CURRENT` and `AS_PROMISED` are actions too.
PERIOD, ACTUAL = "period", "actual"
RECORDED = "recorded"  # the class, also where the row cannot count because only an override showed it
CURRENT, AS_PROMISED = "current", "as promised"  # today's, and the model's under its own costs

# What is summed, beside the cost of each of those actions under its name. All but the rows are weighted.
ROWS, WEIGHT, EXPECTED = "rows", "weight", "expected"
STAKE = "stake"  # the most that a row can cost
EVIDENCE = "evidence"  # one over its propensity


def always(action: int) -> str:
    """Name the cost of giving all rows one action."""
    return f"always {action}"


@dataclass(frozen=True, eq=False)
class Totals:
    """A line of sums for each kind of row. Until they are added up, each row has a line of its own.

    Attributes
    ----------
    kinds : DataFrame of int
        Each line's period, class and actions. The class is -1 where there is no outcome, and all costs are then 0.
    sums : DataFrame of float
        Its sums.
    """

    kinds: pd.DataFrame
    sums: pd.DataFrame

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Put lines below each other. What not all of the parts have is dropped."""
        frames = zip(*((part.kinds, part.sums) for part in parts), strict=True)
        return cls(*(pd.concat(of_parts, ignore_index=True, join="inner") for of_parts in frames))

    def added_up(self) -> Self:
        """Give one line for each kind."""
        sums = self.sums.groupby([values for _, values in self.kinds.items()]).sum()
        return type(self)(sums.index.to_frame(index=False), sums.reset_index(drop=True))

    def __getitem__(self, kind: str) -> Array:
        return self.kinds[kind].to_numpy()

    def __contains__(self, kind: str) -> bool:
        return kind in self.kinds

    def take(self, lines: Array) -> Self:
        """Select lines by a mask."""
        return type(self)(self.kinds[lines], self.sums[lines])

    def labelled(self) -> Self:
        """Select the rows that have an outcome."""
        return self.take(self[ACTUAL] >= 0)

    @property
    def n_recorded(self) -> int:
        """How many rows have an outcome, whether it counts or not."""
        return self.take(self[RECORDED if RECORDED in self else ACTUAL] >= 0).n_rows

    def in_period(self, period: int | range | None) -> Self:
        """Select the rows of a period or of several, or with None all."""
        return self if period is None else self.take(np.isin(self[PERIOD], period))

    def reweighted(self, weight: Array) -> Self:
        """Give each line another weight."""
        sums = self.sums.mul(weight / self.weight, axis=0).assign(**{ROWS: self.rows})
        return type(self)(self.kinds, sums)

    @property
    def rows(self) -> Array:
        """How many rows each line has, or stands for."""
        return self.sums[ROWS].to_numpy()

    @property
    def weight(self) -> Array:
        """How much each line counts."""
        return self.sums[WEIGHT].to_numpy()

    @property
    def n_rows(self) -> int:
        """How many rows there are."""
        return round(self.rows.sum())

    def mean(self, figure: str) -> float:
        """Give a figure per row."""
        return float(self.sums[figure].sum() / self.weight.sum())

    def share(self, lines: Array) -> float:
        """Give the share of the rows that a mask of the lines selects."""
        return float(np.average(lines, weights=self.weight))

    def shares(self, kind: str, n_values: int) -> Array:
        """Give the share of the rows that have each action or class."""
        return np.bincount(self[kind], self.weight, n_values) / (self.weight.sum() or 1)
