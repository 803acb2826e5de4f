"""Whether the latest rows cost more than was promised, which a long good past would hide."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from misclass._utils.arrays import Array
from misclass.stats.intervals import Estimate
from misclass.stats.significance import LEVEL
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows, by_class, moved
from misclass.workflows.evaluate.promise_check import exceeds
from misclass.workflows.evaluate.stages import REPLAY
from misclass.workflows.evaluate.totals import PERIOD

_LENGTHS = (1, 2, 4)  # in periods; the latest may have only just begun
_STRICT_LEVEL = 0.005 / len(_LENGTHS)  # one-sided, by Bonferroni
_STRICT_STRETCH = stats.norm.ppf(_STRICT_LEVEL) / stats.norm.ppf(LEVEL / 2)


class DearStretch(NamedTuple):
    """The latest periods with labels, in which the model's own actions cost significantly more than was promised.

    Attributes
    ----------
    periods : range
        Their numbers.
    start : float
        The time of their first row.
    cost : Estimate
        Per row.
    is_beyond_chance : bool
        Whether that holds at a strict level, and is more than the ups and downs of the earlier periods explain.
    may_be_young : bool
        Whether the outcomes that are still missing could explain it.
    """

    periods: range
    start: float
    cost: Estimate
    is_beyond_chance: bool
    may_be_young: bool

    @property
    def is_proven(self) -> bool:
        """Whether it is reason enough to retrain."""
        return self.is_beyond_chance and not self.may_be_young


def find_dear_stretch(rows: EvaluatedRows, promised: Estimate) -> DearStretch | None:
    """Give the shortest such stretch that is proven, or else the shortest. It spans at most half of the periods."""
    periods = np.unique(rows.lines[PERIOD][rows.case.is_labelled])
    tested = [range(periods[-length], periods[-1] + 1) for length in _LENGTHS if 2 * length <= len(periods)]
    found = [stretch for latest in tested if (stretch := _test(rows, latest, promised))]
    return max(found, key=lambda stretch: stretch.is_proven, default=None)


def _test(rows: EvaluatedRows, periods: range, promised: Estimate) -> DearStretch | None:
    cost = rows.cost(REPLAY, periods)
    if not exceeds(cost, promised):
        return None
    assert rows.case.data.time is not None
    is_late, is_early = rows.in_period(periods), rows.lines[PERIOD] < periods.start
    strict_cost, strict_promise = cost.widen(_STRICT_STRETCH), promised.widen(_STRICT_STRETCH)
    is_beyond_chance = exceeds(strict_cost, strict_promise) and _stands_out(rows, is_late, is_early)

    # The missing outcomes are given the benefit of the doubt: each is of the class that costs least.
    least = np.average(by_class(rows.case.table, rows.chosen)[is_late].min(axis=1), weights=rows.case.weight[is_late])
    at_best = moved(moved(cost, -least).times(_find_completeness(rows, is_late, is_early)), least)
    start = float(rows.case.data.time[is_late].min())
    return DearStretch(periods, start, cost, is_beyond_chance, not exceeds(at_best, promised))


def _stands_out(rows: EvaluatedRows, is_late: Array, is_early: Array) -> bool:
    """Make a t-test against the earlier periods, whose scatter includes that of good and bad days."""
    labelled = rows.case.is_labelled
    early, late = rows.case.seen(is_early), rows.case.seen(is_late)
    early_answers, late_answers = rows.chosen[labelled & is_early], rows.chosen[labelled & is_late]
    periods = np.unique(rows.lines[PERIOD][labelled & is_early], return_inverse=True)[1]
    sizes = np.bincount(periods, early.weight)
    if len(sizes) < 2:
        return False
    usual = early.mean(early_answers)
    means = np.bincount(periods, early.weight * early.paid(early_answers)) / sizes
    variance = sizes @ (means - usual) ** 2 / (len(sizes) - 1)  # for one row
    error = np.sqrt(variance / late.weight.sum() + variance / sizes.sum())
    return bool(late.mean(late_answers) - usual > stats.t.isf(_STRICT_LEVEL, len(sizes) - 1) * error)


def _find_completeness(rows: EvaluatedRows, is_late: Array, is_early: Array) -> float:
    """Estimate the share of the late rows' outcomes that have come, by the early rows.

    A log has every decision. Another table may lack the rows that are still open, so there its pace counts too.
    """
    weight, time = rows.case.evidence_weight, rows.case.data.time
    assert time is not None
    seen = weight * rows.case.is_labelled
    ratios = [1.0, seen[is_late].sum() / weight[is_late].sum() / (seen[is_early].sum() / weight[is_early].sum())]
    first, middle, last = time[is_early].min(), time[is_early].max(), time[is_late].max()
    if not rows.is_log and (n_early := seen[is_early & (time > first)].sum()):
        ratios.append(seen[is_late].sum() / (last - middle) / (n_early / (middle - first)))
    return float(min(ratios))
