"""Which columns are spread otherwise than in training."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import rel_entr

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass.data.features.distributions import MISSING, MOST_CATEGORIES, UNSEEN, Distributions, Histograms
from misclass.data.features.encoder import Encoder
from misclass.decision.costs.describe import amount
from misclass.estimators.query import Query
from misclass.stats.significance import LEVEL, holm

_LEAST_SHARE = 1e-4  # stands for an empty bin, whose logarithm the index needs


class Drift(NamedTuple):
    """How far one column has moved."""

    column: str
    psi: float  # the population stability index
    is_beyond_chance: bool
    change: str  # the largest, in words


class _Change(NamedTuple):
    values: str
    before: float
    after: float

    @property
    def size(self) -> float:
        return compute_psi(np.array([self.before, 1 - self.before]), np.array([self.after, 1 - self.after]))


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
        The largest index first. If nothing has changed, 95% of such lists have no column beyond chance. A date
        is listed only if it has shifted otherwise than by moving on.
    """
    before = distributions.training
    after = Histograms.of(distributions.bins(encoder, query.x, query.frame), weight, groups)
    indices = range(len(after.shares))
    dates = [index for index, column in enumerate(encoder.used) if column.value_type == "date"]
    for index in dates:
        after.shares[index] = _discount_moving_on(before.shares[index], after.shares[index])
    is_beyond_chance = holm(np.array([_run_g_test(before, after, index) for index in indices])) < LEVEL

    names = [column.name for column in encoder.used] + distributions.cost_columns
    places = find_columns([column.name for column in encoder.used], query.frame.columns, "by the model")
    categories = {
        column.name: column.names_by(query.frame.iloc[:, place])
        for column, place in zip(encoder.used, places, strict=True)
        if column.features[0].levels
    }
    drifts = []
    for index in indices:
        is_date = index in dates
        if is_date and not is_beyond_chance[index]:
            continue
        shares = np.array([before.shares[index], after.shares[index]], float)
        changes = [_Change("missing", *shares[:, MISSING]), _Change("a new or rare value", *shares[:, UNSEEN])]
        if names[index] in categories:
            changes += _list_category_changes(shares, categories[names[index]])
        elif is_date:
            changes += _list_date_changes(shares, distributions.edges[index])
        else:
            changes += _list_number_changes(shares, distributions.edges[index])
        drifts.append(
            Drift(names[index], compute_psi(*shares), bool(is_beyond_chance[index]), _describe_largest(changes))
        )
    return sorted(drifts, key=lambda drift: -drift.psi)


def compute_psi(before: Array, after: Array) -> float:
    """Give the population stability index of two sets of shares.

    Examples
    --------
    >>> round(compute_psi(np.array([0.5, 0.5]), np.array([0.25, 0.75])), 4)  # ln(2) / 4 + ln(1.5) / 4
    0.2747
    """
    before, after = np.maximum([before, after], _LEAST_SHARE)
    return float(((after - before) * np.log(after / before)).sum())


def _discount_moving_on(before: Array, after: Array) -> Array:
    """Give a date's shares as in training, but for two things that time does not bring: gaps, and more early dates."""
    first = np.argmax(before > 0)
    filled = before * (np.arange(len(before)) != MISSING)
    shares = filled * (1 - after[MISSING]) / (filled.sum() or 1)
    early = after[: first + 1].sum()
    if early > shares[first] and shares[first + 1 :].any():
        shares[first + 1 :] *= max(1 - after[MISSING] - early, 0) / shares[first + 1 :].sum()
        shares[first] = early
    shares[MISSING] = after[MISSING]
    return shares


def _run_g_test(before: Histograms, after: Histograms, column_index: int) -> float:
    """Make a G-test of one column's two histograms, each counted as the independent rows that it is worth."""
    samples = (before, after)
    design_effects = np.array([sample.design_effects[column_index] for sample in samples], float)
    n_groups = [sample.n_groups for sample in samples if sample.n_groups is not None]
    if len(n_groups) == 1:  # only one sample names its groups, but the other's rows are as dependent
        design_effects[:] = design_effects.max()
    sizes = np.array([sample.size for sample in samples]) / design_effects

    counts = np.array([sample.shares[column_index] for sample in samples], float) * sizes[:, None]
    counts = counts[:, counts.any(axis=0)]
    freedom = counts.shape[1] - 1
    if freedom == 0 or 1 in n_groups:
        return 1.0

    g = 2 * rel_entr(counts, stats.contingency.expected_freq(counts)).sum()
    g /= _compute_williams_correction(counts)
    if n_groups:  # a design effect that was measured on few groups is itself uncertain
        return float(stats.f.sf(g / freedom, freedom, min(n_groups) - 1))
    return float(stats.chi2.sf(g, freedom))


def _compute_williams_correction(counts: Array) -> float:
    """Give the factor by which G exceeds chi-squared in a sparse table of two samples by bins (Williams, 1976).

    The formula grows without bound as a bin empties, while the true excess does not. So a bin adds at most a half.
    """
    total = counts.sum()
    of_samples = (total / counts.sum(axis=1)).sum() - 1
    of_bins = (total / np.maximum(counts.sum(axis=0), of_samples / 3)).sum() - 1
    return float(1 + of_samples * max(of_bins, 0) / (6 * total * (counts.shape[1] - 1)))


def _list_category_changes(shares: Array, categories: list[str]) -> list[_Change]:
    if len(categories) > MOST_CATEGORIES:  # they share their bins
        largest = np.abs(shares[1] - shares[0])[:MOST_CATEGORIES].argmax()
        return [_Change("one set of its many values", *shares[:, largest])]
    return [_Change(repr(category), *shares[:, code]) for code, category in enumerate(categories)]


def _list_number_changes(shares: Array, edges: Array) -> list[_Change]:
    """Give the shares above each edge; or below a value that has a bin to itself."""
    up_to = shares[:, : len(edges)].cumsum(axis=1)
    filled = 1 - shares[:, MISSING]
    changes = []
    for index, edge in enumerate(edges):
        next_number = np.nextafter(edge, np.inf)
        if next_number in edges:
            changes.append(_Change(f"below {amount(next_number)}", *up_to[:, index]))
        else:
            changes.append(_Change(f"above {amount(edge)}", *np.abs(filled - up_to[:, index])))
    return changes


def _list_date_changes(shares: Array, edges: Array) -> list[_Change]:
    first = np.argmax(shares[0] > 0)
    if first >= len(edges):
        return []
    return [_Change(f"up to {np.datetime64(int(np.floor(edges[first])), 'D')}", *shares[:, first])]


def _describe_largest(changes: list[_Change]) -> str:
    # Of changes that are equal but for rounding, the first is the plainest.
    values, before, after = max(changes, key=lambda change: round(change.size, 4))
    return f"{values} in {after:.1%} of the rows, against {before:.1%} in training"
