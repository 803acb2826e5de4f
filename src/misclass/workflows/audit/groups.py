"""Dividing rows into groups by one column. No group is small, and no name gives a rare value away."""

import math
from collections.abc import Callable, Iterator
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.data.features.privacy import fewest_to_name
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.cells import as_text

MISSING, OTHER = "(missing)", "(other)"
_MOST_CATEGORIES = 30
_BANDS = 5
_FEW_VALUES = 8  # up to so many, each number has a band of its own
_LEEWAY = 0.04  # the share of the rows by which a cut may move to be a round number
_UNNAMED = -1


class Groups(NamedTuple):
    """The names of the groups, and each row's group as an index into them."""

    names: list[str]
    numbers: Array


class _Scale(NamedTuple):
    """How the bands of a kind of value are cut and named."""

    steps: Callable[[float], Iterator[float]]  # from the size of the values to round steps, largest first
    write: Callable[[float], str]
    first: str
    middle: str
    last: str


def find_groups(values: pd.Series) -> Groups:
    """Give each common category a group, and put numbers and dates into bands.

    Examples
    --------
    >>> find_groups(pd.Series(np.arange(18, 78).repeat(10))).names
    ['under 30', '30 to under 40', '40 to under 55', '55 to under 65', '65 or more']
    >>> find_groups(pd.Series(["north"] * 150 + ["south"] * 90 + ["Tristan da Cunha"])).names
    ['north (and a few others)', 'south']
    """
    fewest, kind = fewest_to_name(len(values)), kind_of(values)
    if kind == "categorical":
        return _merge_the_rest(_group_categories(values, fewest), values.isna().to_numpy(), fewest)
    numbers = as_numbers(values, kind)
    if kind == "date":
        months = np.nan_to_num(numbers).astype("datetime64[D]").astype("datetime64[M]").astype(int) + 1970 * 12
        numbers = np.where(np.isnan(numbers), np.nan, months)
    return _merge_the_rest(_band(numbers, fewest, _MONTHS if kind == "date" else _NUMBERS), np.isnan(numbers), fewest)


def _merge_the_rest(named: Groups, is_missing: Array, fewest: float) -> Groups:
    """Group the gaps and the rare values. If they are too few even together, they join the largest group."""
    names, numbers = list(named.names), named.numbers.copy()
    if is_missing.sum() >= fewest:
        numbers[is_missing] = len(names)
        names.append(MISSING)
    is_left = numbers == _UNNAMED
    if is_left.sum() >= fewest or not names:
        numbers[is_left] = len(names)
        names.append(OTHER)
    elif is_left.any():
        largest = int(np.bincount(numbers[~is_left]).argmax())
        numbers[is_left] = largest
        names[largest] += " (and a few others)"
    return Groups(names, numbers)


def _group_categories(values: pd.Series, fewest: float) -> Groups:
    texts = as_text(values).mask(values.isna())
    keys = texts.str.casefold()
    sizes = keys.value_counts()
    common = sizes.index[sizes >= fewest][:_MOST_CATEGORIES].sort_values()
    numbers = common.get_indexer(keys)
    return Groups([texts[numbers == number].mode().iloc[0] for number in range(len(common))], numbers)


def _band(numbers: Array, fewest: float, scale: _Scale) -> Groups:
    known = np.sort(numbers[~np.isnan(numbers)])
    if len(known) < fewest:
        return Groups([], np.full(len(numbers), _UNNAMED))
    cuts, starts = [], [0]
    for cut in _propose_cuts(known, scale):
        n_below = int(np.searchsorted(known, cut))
        if min(n_below - starts[-1], len(known) - n_below) >= fewest:
            cuts.append(cut)
            starts.append(n_below)

    bands = zip(np.split(known, starts[1:]), pairwise([None, *cuts, None]), strict=True)
    names = [_name_band(members, low, high, scale) for members, (low, high) in bands]
    return Groups(names, np.where(np.isnan(numbers), _UNNAMED, np.searchsorted(cuts, numbers, side="right")))


def _propose_cuts(known: Array, scale: _Scale) -> list[float]:
    """Give round numbers that divide sorted values about evenly."""
    distinct, sizes = np.unique(known, return_counts=True)
    if len(distinct) <= _FEW_VALUES:
        return [_roundest(low, high, scale) for low, high in pairwise(distinct)]
    shares_below = np.cumsum(sizes)[:-1] / len(known)
    cuts = set()
    for share in np.arange(1, _BANDS) / _BANDS:
        distances = np.abs(shares_below - share)
        near = np.flatnonzero(distances <= max(_LEEWAY, distances.min()))
        cuts.add(_roundest(distinct[near[0]], distinct[near[-1] + 1], scale))
    return sorted(cuts)


def _roundest(low: float, high: float, scale: _Scale) -> float:
    """Give the roundest number above `low` and up to `high`."""
    for step in scale.steps(max(abs(low), abs(high))):
        cut = float(f"{math.floor(round(high / step, 9)) * step:.15g}")  # or 3 * 0.1 would lie above 0.3
        if low < cut <= high:
            return cut
        if step < high - low:
            break
    return float(high)


def _name_band(members: Array, low: float | None, high: float | None, scale: _Scale) -> str:
    if members[0] == members[-1]:
        return scale.write(members[0])
    if low is None:
        return "known" if high is None else scale.first.format(scale.write(high))
    if high is None:
        return scale.last.format(scale.write(low))
    return scale.middle.format(scale.write(low), scale.write(high))


def _decimal_steps(size: float) -> Iterator[float]:
    for exponent in count(math.floor(math.log10(size)), -1):
        yield from (10.0**exponent, 10.0**exponent / 2)


def _write_number(number: float) -> str:
    return f"{number + 0.0:,.15g}" if abs(number) >= 10_000 else f"{number + 0.0:.15g}"  # a year has no comma


def _write_month(months: float) -> str:
    return f"{int(months // 12)}-{int(months % 12) + 1:02}"


_NUMBERS = _Scale(_decimal_steps, _write_number, "under {}", "{} to under {}", "{} or more")
_MONTHS = _Scale(lambda _: iter([120, 60, 12, 6, 3, 1]), _write_month, "before {}", "{} to before {}", "{} or later")
