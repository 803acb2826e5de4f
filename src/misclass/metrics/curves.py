"""Cost curves (Drummond & Holte) and calibration curves."""

import numpy as np
import pandas as pd

from misclass.arrays import Array


def miss_cost(pcf: float, positive_share: float) -> float:
    """The cost of a missed positive, in false alarms, at which the probability cost PCF(+) is `pcf`."""
    return pcf / (1 - pcf) * (1 - positive_share) / positive_share


def normalised_cost(pcf: Array, tpr: Array, tnr: Array) -> Array:
    """Expected cost as a share of the cost of getting every row wrong."""
    return (1 - tpr) * pcf + (1 - tnr) * (1 - pcf)


def calibration_curve(probability: Array, happened: Array, bins: int = 10) -> pd.DataFrame:
    """Mean stated probability, observed share and size of groups of rows of about equal size."""
    edges = np.unique(np.quantile(probability, np.linspace(0, 1, bins + 1)[1:-1]))
    groups = pd.DataFrame({"stated": probability, "observed": happened}).groupby(np.searchsorted(edges, probability))
    return groups.mean().assign(rows=groups.size()).reset_index(drop=True)
