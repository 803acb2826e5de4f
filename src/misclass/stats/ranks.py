"""Comparing methods across data sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass.stats.significance import LEVEL


@dataclass
class Ranking:
    """Mean ranks, best first, with Friedman's p-value and Nemenyi's critical difference."""

    ranks: pd.Series
    p_value: float
    critical_difference: float
    datasets: int

    def cliques(self) -> list[tuple[int, int]]:
        """The first and last place of each longest run of methods that cannot be told apart."""
        values = self.ranks.to_numpy()
        ends = np.searchsorted(values, values + self.critical_difference, "right") - 1
        return [(i, int(end)) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]


def friedman(losses: pd.DataFrame) -> Ranking:
    """Rank the columns within each row, lowest first. Ties share their ranks."""
    from scipy.stats import chi2, studentized_range

    ranks, (n, k) = losses.rank(axis=1), losses.shape
    spread = ((ranks - (k + 1) / 2) ** 2).to_numpy().sum()
    statistic = (k - 1) * ((ranks.sum() - n * (k + 1) / 2) ** 2).sum() / spread if spread else 0.0
    critical = studentized_range.ppf(1 - LEVEL, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))
    return Ranking(ranks.mean().sort_values(kind="stable"), float(chi2.sf(statistic, k - 1)), float(critical), n)
