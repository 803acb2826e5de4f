"""A 95% interval for a mean that a few rare, large values may rule.

The usual interval trusts the sample's variance, and so is narrowest just when the sample has missed the large values.
This one is Rubin's Bayesian bootstrap, in which each bound adds one pseudo-observation: a high one for the upper bound
and a low one for the lower. For values of 0 and 1 that is Clopper and Pearson's exact interval.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr as normal_share
from scipy.special import ndtri as normal_quantile
from scipy.special import stdtrit as student_quantile

from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass.stats.significance import LEVEL

_DRAWS = 10_000
_PERIODS = 10
_BINS_PER_DOUBLING = 4  # pooling then loses about 0.3% of the variance
_NEGLIGIBLE = 2.0**-14  # of the largest deviation


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> list[float]:
        """The two ends, as JSON has them."""
        return [self.low, self.high]

    @property
    def p_value(self) -> float:
        """The two-sided p-value against 0, read off the interval. It is below 0.05 just where that excludes 0."""
        margin = self.value - self.low if self.value > 0 else self.high - self.value
        if not margin:
            return float(self.value == 0)
        return float(2 * normal_share(abs(self.value) / margin * normal_quantile(LEVEL / 2)))

    def widen(self, factor: float) -> "Estimate":
        """Move both ends away from the value."""
        value, low, high = self
        return Estimate(value, value - factor * (value - low), value + factor * (high - value))

    def times(self, factor: float) -> "Estimate":
        """Give the same in another unit, such as a year's rows in place of one, or as a loss with -1."""
        return Estimate(self.value * factor, *sorted([self.low * factor, self.high * factor]))


class Observation(NamedTuple):
    """What is resampled as a whole: a row, a group or a period. `total` is its mean value times its `weight`."""

    total: float
    weight: float


def blocks_of(groups: Array | None, time: Array | None) -> Array | None:
    """Number the sets of rows that must be resampled together.

    Parameters
    ----------
    groups, time : ndarray of shape (n_rows,) or None
        Each row's group, or its time.

    Returns
    -------
    ndarray of shape (n_rows,) or None
        Each row's group, or its period among up to ten with about equal numbers of rows. None where nothing
        sets the rows apart.
    """
    if time is not None:
        rows_before = np.searchsorted(np.sort(time), time)
        groups = rows_before * _PERIODS // len(time)
    if groups is None:
        return None
    distinct, blocks = np.unique(groups, return_inverse=True)
    return blocks if len(distinct) > 1 else None


def estimate_mean(totals: Array, weights: Array, pseudo_observations: list[Observation]) -> Estimate:
    """Estimate a weighted mean from independent units.

    Parameters
    ----------
    totals, weights : ndarray of shape (n_units,)
        The fields of each `Observation` that was seen.
    pseudo_observations : list of Observation
        What might have been seen too. Each bound adds the farthest out on its side, of these and the seen ones.

    Returns
    -------
    Estimate
        The same every time, and in any order of the units.
    """
    mean = float(totals.sum() / weights.sum())
    deviations = totals - mean * weights
    candidates = [
        *pseudo_observations,
        *(Observation(totals[at], weights[at]) for at in (deviations.argmin(), deviations.argmax())),
    ]
    candidates.sort(key=lambda unit: unit.total - mean * unit.weight)

    rng = generator("Bayesian bootstrap")
    added_share = rng.standard_exponential(_DRAWS)
    drawn_totals, drawn_weights = _resample(totals, weights, _pools(deviations), rng)

    def end(added: Observation, quantile: float) -> float:
        means = (drawn_totals + added_share * added.total) / (drawn_weights + added_share * added.weight)
        return float(np.quantile(means, quantile))

    low = min(mean, end(candidates[0], LEVEL / 2))
    high = max(mean, end(candidates[-1], 1 - LEVEL / 2))
    return Estimate(mean, low, high).widen(_small_sample_stretch(weights))


def effective_size(weights: Array) -> float:
    """Give Kish's number of equally weighted units whose mean would be as precise."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _pools(deviations: Array) -> Array:
    """Number the units so that those with nearly the same deviation share a number, of about a hundred at most."""
    sizes = np.abs(deviations) / (np.abs(deviations).max() or 1.0)
    steps = np.round(_BINS_PER_DOUBLING * np.log2(np.maximum(sizes / _NEGLIGIBLE, 1)))
    return np.unique(np.sign(deviations) * steps, return_inverse=True)[1]


def _resample(totals: Array, weights: Array, pools: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Sum the units, each times an exponential draw. One gamma draw stands for those of a whole pool."""
    sizes = np.bincount(pools)
    shares = rng.standard_gamma(sizes, (_DRAWS, len(sizes))) / sizes
    return shares @ np.bincount(pools, totals), shares @ np.bincount(pools, weights)


def _small_sample_stretch(weights: Array) -> float:
    """Give Student's quantile over the normal one, since a bootstrap takes the spread of a few units as known."""
    degrees_of_freedom = max(effective_size(weights) - 1, 1)
    return float(student_quantile(degrees_of_freedom, 1 - LEVEL / 2) / normal_quantile(1 - LEVEL / 2))
