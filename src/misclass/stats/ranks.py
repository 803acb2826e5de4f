"""Comparing methods across data sets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.stats.significance import LEVEL


class Clique(NamedTuple):
    """A run of methods that cannot be told apart, as positions in `Ranking.ranks`, both included."""

    first: int
    last: int


@dataclass
class Ranking:
    """How methods rank over several data sets.

    Attributes
    ----------
    ranks : Series
        Each method's mean rank, best first.
    p_value : float
        Of Friedman's test that all methods are alike.
    critical_difference : float
        Nemenyi's: two methods differ significantly if their mean ranks are further apart.
    datasets : int
        The number of data sets.
    """

    ranks: pd.Series
    p_value: float
    critical_difference: float
    datasets: int

    def cliques(self) -> list[Clique]:
        """List the runs of two or more methods that cannot be told apart, except those inside a longer run."""
        ranks = self.ranks.to_numpy()
        last_alike = np.searchsorted(ranks, ranks + self.critical_difference, side="right") - 1

        cliques: list[Clique] = []
        for first, last in enumerate(last_alike.tolist()):
            inside_previous = bool(cliques) and last <= cliques[-1].last
            if last > first and not inside_previous:
                cliques.append(Clique(first, last))
        return cliques


def friedman(losses: pd.DataFrame) -> Ranking:
    """Rank the methods on each data set, and test whether their mean ranks differ.

    Parameters
    ----------
    losses : DataFrame
        A row for each data set and a column for each method. The lowest loss ranks first, and ties share their ranks.

    Returns
    -------
    Ranking
        Its p-value is 1 if all methods tie on every data set.
    """
    from scipy.stats import chi2, studentized_range  # slow to load

    n_datasets, n_methods = losses.shape
    ranks = losses.rank(axis=1)

    # This is `scipy.stats.friedmanchisquare`, which refuses two methods and gives NaN where all tie.
    deviations = ranks - (n_methods + 1) / 2
    total_spread = (deviations**2).to_numpy().sum()
    spread_of_methods = (deviations.sum() ** 2).sum()
    statistic = (n_methods - 1) * spread_of_methods / total_spread if total_spread else 0.0

    standard_error = np.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))
    return Ranking(
        ranks=ranks.mean().sort_values(kind="stable"),
        p_value=float(chi2.sf(statistic, n_methods - 1)),
        critical_difference=float(studentized_range.ppf(1 - LEVEL, n_methods, np.inf) * standard_error),
        datasets=n_datasets,
    )
