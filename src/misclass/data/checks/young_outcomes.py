"""Noticing that the latest rows are too young for their outcomes to be known."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from scipy import stats

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.spelling import option, option_name
from misclass.data.checks.calendar_columns import age_columns, calendar_columns
from misclass.data.checks.doubts import YOUNG_OUTCOMES, Doubt
from misclass.data.dataset import Dataset

_TAILS = (0.2, 0.1, 0.05)  # shares of the rows that count as the latest
_EARLY_SHARE = 0.6  # of the rows, which the latest are set against
_LEVEL = 1e-4  # strict, since several tails, classes and columns are tried
_THINNED = 0.8  # the latest rows' share of outcomes, over the early rows'
_FADED = 0.5  # likewise for a class's share, which swells by the inverse
_STANDARD_ERRORS = 3.5  # an early stretch that is further from the usual share was a season, and not chance


def find_young_outcomes(data: Dataset, time_column: str | None) -> list[Doubt]:
    """Look for outcomes that thin out, or a class that fades or swells, towards the latest dates.

    Parameters
    ----------
    data : Dataset
        With the rows that have no outcome. Without its own times, each of its columns of dates is tried.
    time_column : str or None
        The column that its times are from.
    """
    return list(islice(_signs(data, time_column), 1))


def _signs(data: Dataset, time_column: str | None) -> Iterator[Doubt]:
    wait = option("matures", "12mo")
    if data.time is not None:
        remedy = f"Say how long an outcome takes, as in {wait}, and younger rows are left out."
        if data.maturity:
            remedy = f"If an outcome can take longer than you said, raise {option_name('matures')}."
        yield from _doubt(data, time_column, data.time, remedy)
        return

    for column, time in calendar_columns(data.X).items():
        remedy = f"Say how long an outcome takes, as in {option('time', column)} and {wait}."
        yield from _doubt(data, column, time, f"{remedy} Younger rows are then left out.")
    for column, age in age_columns(data.X).items():
        remedy = f"Remove the rows that are younger than an outcome takes, and give {option('drop', column)}."
        yield from _doubt(data, column, -age, remedy)


def _doubt(data: Dataset, column: str | None, time: Array, remedy: str) -> Iterator[Doubt]:
    if sign := _find_sign(data, time):
        by = "" if column is None else f" by {column!r}"
        cause = f"Among the latest rows{by}, {sign}. They may be too young for their outcomes to be known."
        yield Doubt(YOUNG_OUTCOMES, column, cause, remedy, "If their outcomes are final")


def _find_sign(data: Dataset, time: Array) -> str | None:
    has_time = ~np.isnan(time)
    weight = data.table_weight[has_time]
    if change := _change_at_the_end(data.has_outcome[has_time], time[has_time], weight, _THINNED, may_swell=False):
        return f"only {change[1]:.0%} have an outcome, against {change[0]:.0%} of the early ones"

    counted = has_time & data.has_outcome
    codes, labels = pd.factorize(data.y[counted])
    may_swell = not data.is_whole_log  # a class swells when the rows that are still open are left out
    weight = data.table_weight[counted]
    for code in np.argsort(np.bincount(codes, weight))[:-1]:  # the commonest class only mirrors the others
        if change := _change_at_the_end(codes == code, time[counted], weight, _FADED, may_swell):
            return f"{change[1]:.1%} are {text_of(labels[code])!r}, against {change[0]:.1%} of the early ones"
    return None


def _change_at_the_end(
    holds: Array, time: Array, weight: Array, factor: float, may_swell: bool
) -> tuple[float, float] | None:
    """Give the share of the early and of the latest rows for which something holds, if they differ by a factor.

    Where an earlier season had a lower or a higher share, the factor must hold against that too.
    """
    if not len(time):
        return None
    _, moments = np.unique(time, return_inverse=True)
    rank = _sums_before(moments, weight)[moments] / weight.sum()  # rows of one time have one rank
    for tail in _TAILS:
        is_late = rank >= rank[rank <= 1 - tail].max()
        is_early = (rank < _EARLY_SHARE) & ~is_late
        if not is_early.any():
            continue
        early, late = (np.average(holds[rows], weights=weight[rows]) for rows in (is_early, is_late))
        n_late = weight[is_late].sum()
        stretches = _moving_shares(holds[is_early], moments[is_early], weight[is_early], n_late)

        variance = np.average((weight * (holds - early) ** 2)[is_early], weights=weight[is_early])  # for one row
        by_chance = _STANDARD_ERRORS * np.sqrt(variance / n_late)
        seasons = [early, *stretches[np.abs(stretches - early) > by_chance]]
        fades = late < factor * min(seasons)
        swells = may_swell and late > max(seasons) / factor
        counts = [np.bincount(holds[rows], minlength=2) for rows in (is_early, is_late)]
        if (fades or swells) and stats.fisher_exact(counts).pvalue < _LEVEL:
            return float(early), float(late)
    return None


def _moving_shares(holds: Array, moments: Array, weight: Array, n_rows: float) -> Array:
    """Give the share for which something holds in each stretch of time that has so many rows."""
    rows_before, holding_before = _sums_before(moments, weight), _sums_before(moments, weight * holds)
    ends = np.searchsorted(rows_before, rows_before + min(n_rows, rows_before[-1]))
    starts = np.flatnonzero(ends < len(rows_before))
    ends = ends[starts]
    return (holding_before[ends] - holding_before[starts]) / (rows_before[ends] - rows_before[starts])


def _sums_before(moments: Array, values: Array) -> Array:
    return np.append(0, np.bincount(moments, values).cumsum())
