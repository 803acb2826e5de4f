"""Which columns are spread otherwise than in training."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import rel_entr

from misclass.arrays import Array
from misclass.costs.describe import amount
from misclass.features.distributions import MISSING, MOST_CATEGORIES, UNSEEN, Distributions, Histograms
from misclass.features.encoder import Encoder
from misclass.methods.asking import Query
from misclass.stats.significance import LEVEL, holm

_LEAST_SHARE = 1e-4  # stands for an empty bin, whose logarithm the index needs


class Drift(NamedTuple):
    """How far one column has moved."""

    column: str
    psi: float  # the population stability index
    is_beyond_chance: bool
    is_date: bool  # which moves on by itself
    change: str  # the largest, in words


class _Change(NamedTuple):
    values: str
    before: float
    after: float

    @property
    def size(self) -> float:
        return psi(np.array([self.before, 1 - self.before]), np.array([self.after, 1 - self.after]))


def measure_drift(
    distributions: Distributions, encoder: Encoder, query: Query, weight: Array, groups: Array | None
) -> list[Drift]:
    """Set each column of some rows against training.

    Parameters
    ----------
    distributions : Distributions
        The model's.
    encoder : Encoder
        The model's.
    query : Query
        The rows.
    weight : ndarray of shape (n_rows,)
        How much each counts.
    groups : ndarray of shape (n_rows,) or None
        Rows with the same number are not independent.

    Returns
    -------
    list of Drift
        The largest index first. If nothing has changed, 95% of such lists have no column beyond chance.
    """
    before = distributions.training
    after = Histograms.of(distributions.bins(encoder, query.x, query.frame), weight, groups)
    indices = range(len(after.shares))
    is_beyond_chance = holm(np.array([_p_value(before, after, index) for index in indices])) < LEVEL

    names = [column.name for column in encoder.used] + distributions.cost_columns
    categories = {column.name: column.known_values for column in encoder.used if column.features[0].levels}
    date_columns = {column.name for column in encoder.used if column.value_type == "date"}
    drifts = []
    for index in indices:
        is_date = names[index] in date_columns
        shares = np.array([before.shares[index], after.shares[index]], float)
        changes = [_Change("missing", *shares[:, MISSING]), _Change("a new or rare value", *shares[:, UNSEEN])]
        if names[index] in categories:
            changes += _changes_of_categories(shares, categories[names[index]])
        else:
            changes += _changes_of_numbers(shares, distributions.edges[index], is_date)
        drifts.append(Drift(names[index], psi(*shares), bool(is_beyond_chance[index]), is_date, _largest(changes)))
    return sorted(drifts, key=lambda drift: -drift.psi)


def psi(before: Array, after: Array) -> float:
    """Give the population stability index of two sets of shares.

    Examples
    --------
    >>> round(psi(np.array([0.5, 0.5]), np.array([0.25, 0.75])), 4)  # ln(2) / 4 + ln(1.5) / 4
    0.2747
    """
    before, after = np.maximum([before, after], _LEAST_SHARE)
    return float(((after - before) * np.log(after / before)).sum())


def _p_value(before: Histograms, after: Histograms, column_index: int) -> float:
    """Make a G-test of one column's two histograms, each counted as the independent rows that it is worth."""
    samples = (before, after)
    design_effects = np.array([sample.design_effects[column_index] for sample in samples], float)
    n_groups = [sample.n_groups for sample in samples if sample.n_groups is not None]
    if len(n_groups) == 1:  # the other rows came in groups too, although nobody said so
        design_effects[:] = design_effects.max()
    sizes = np.array([sample.size for sample in samples]) / design_effects

    counts = np.array([sample.shares[column_index] for sample in samples], float) * sizes[:, None]
    counts = counts[:, counts.any(axis=0)]
    freedom = counts.shape[1] - 1
    if freedom == 0 or 1 in n_groups:
        return 1.0

    g = 2 * rel_entr(counts, stats.contingency.expected_freq(counts)).sum()
    g /= 1 + (freedom + 2) / (6 * sizes.min())  # Williams' correction for few rows
    if n_groups:  # a design effect that was measured on few groups is itself uncertain
        return float(stats.f.sf(g / freedom, freedom, min(n_groups) - 1))
    return float(stats.chi2.sf(g, freedom))


def _changes_of_categories(shares: Array, categories: list[str]) -> list[_Change]:
    if len(categories) > MOST_CATEGORIES:  # they share their bins
        largest = np.abs(shares[1] - shares[0])[:MOST_CATEGORIES].argmax()
        return [_Change("one set of its many values", *shares[:, largest])]
    return [_Change(repr(category), *shares[:, code]) for code, category in enumerate(categories)]


def _changes_of_numbers(shares: Array, edges: Array, are_dates: bool) -> list[_Change]:
    """Give the shares above each edge; or below a value that has a bin to itself."""
    up_to = shares[:, : len(edges)].cumsum(axis=1)
    filled = 1 - shares[:, MISSING]
    changes = []
    for index, edge in enumerate(edges):
        next_number = np.nextafter(edge, np.inf)
        if next_number in edges:
            changes.append(_Change(f"below {_written(next_number, are_dates)}", *up_to[:, index]))
        else:
            changes.append(_Change(f"above {_written(edge, are_dates)}", *np.abs(filled - up_to[:, index])))
    return changes


def _written(value: float, is_date: bool) -> str:
    return str(np.datetime64(int(np.floor(value)), "D")) if is_date else amount(value)


def _largest(changes: list[_Change]) -> str:
    # Of changes that are equal but for rounding, the first is the plainest.
    values, before, after = max(changes, key=lambda change: round(change.size, 4))
    return f"{values} in {after:.1%} of the rows, against {before:.1%} in training"
