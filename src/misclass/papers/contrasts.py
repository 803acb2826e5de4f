"""Setting one way of doing a thing against another, across data sets."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from misclass.reports.page import p_text

TEST_IN_WORDS = "p is that of Wilcoxon's signed-rank test over the data sets."


class Contrast(NamedTuple):
    """How something does against a reference.

    Attributes
    ----------
    change : float
        The geometric mean of the ratios of their costs, or the mean difference of their scores.
    better, sets : int
        On how many data sets it does better, and on how many both were tried.
    p : float
        By Wilcoxon's signed-rank test.
    """

    change: float
    better: int
    sets: int
    p: float

    @classmethod
    def of_costs(cls, costs: pd.Series, reference: pd.Series) -> "Contrast":
        """Compare two costs on each data set, leaving out those on which either is 0."""
        logs = np.log(costs.where(costs > 0) / reference.where(reference > 0)).dropna()
        return cls(float(np.exp(logs.mean())), int((logs < 0).sum()), len(logs), _signed_rank_p(logs))

    @classmethod
    def of_scores(cls, scores: pd.Series, reference: pd.Series) -> "Contrast":
        """Compare two scores on each data set, of which the higher is the better."""
        gains = (scores - reference).dropna()
        return cls(float(gains.mean()), int((gains > 0).sum()), len(gains), _signed_rank_p(gains))

    def columns(self, change_title: str) -> dict[str, object]:
        """Give it as part of a table's row."""
        return {change_title: self.change, "better": self.better, "sets": self.sets, "p": self.p}


def _signed_rank_p(differences: pd.Series) -> float:
    nonzero = differences[differences != 0]
    return float(wilcoxon(nonzero).pvalue) if len(nonzero) > 1 else 1.0


def shown_contrasts(table: pd.DataFrame) -> pd.DataFrame:
    """Word a table that has the `columns` of a contrast for reading."""
    better = table.better.astype(str) + " of " + table.sets.astype(str)
    shown = table.assign(better=better, p=table.p.map(p_text)).drop(columns="sets")
    return shown.rename(columns={"better": "better on sets"}).rename(columns=lambda name: name.replace("_", " "))


def total_costs(scores: pd.DataFrame) -> pd.DataFrame:
    """Add up the costs over settings, repeats and folds: a row for each data set, and a column for each method."""
    return scores.pivot_table(index="dataset", columns="method", values="cost", aggfunc="sum", sort=False)
