"""Cost curves (Drummond & Holte) and calibration curves.

A cost curve's horizontal axis is the probability cost PCF(+): the positives' share of the cost of getting every
row wrong.
"""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array

_CALIBRATION_GROUPS = 10  # at most; there are fewer where many probabilities are equal


def miss_cost(pcf: float, positive_share: float) -> float:
    """Give the cost of a missed positive, in false alarms, at which the probability cost PCF(+) is `pcf`."""
    return pcf / (1 - pcf) * (1 - positive_share) / positive_share


def normalised_cost(pcf: Array, tpr: Array, tnr: Array) -> Array:
    """Give the expected cost as a share of the cost of getting every row wrong."""
    return (1 - tpr) * pcf + (1 - tnr) * (1 - pcf)


def calibration_curve(probability: Array, happened: Array, weight: Array | None = None) -> pd.DataFrame:
    """Compare stated probabilities with what happened, in groups of rows of about equal size.

    scikit-learn's function makes the same groups, but does not give their sizes.

    Parameters
    ----------
    probability : ndarray of shape (n_rows,)
        The stated probability of an event.
    happened : ndarray of shape (n_rows,)
        Whether it happened.
    weight : ndarray of shape (n_rows,), optional
        How much each row counts. A group's `rows` are then as many unweighted ones as would be equally precise.

    Returns
    -------
    DataFrame
        For each group, in rising order, the mean `stated` probability, the `observed` share and the number of `rows`.
    """
    inner_quantiles = np.linspace(0, 1, _CALIBRATION_GROUPS + 1)[1:-1]
    edges = np.unique(np.quantile(probability, inner_quantiles))
    group_of_row = np.searchsorted(edges, probability)

    if weight is None:
        weight = np.ones(len(probability))
    terms = {"stated": probability * weight, "observed": happened * weight, "weight": weight, "squares": weight**2}
    sums = pd.DataFrame(terms).groupby(group_of_row).sum().reset_index(drop=True)
    means = sums[["stated", "observed"]].div(sums.weight, axis="index")
    return means.assign(rows=sums.weight**2 / sums.squares)
