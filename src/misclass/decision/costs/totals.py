"""A row or a column of totals in a cost matrix, which is no class and no action."""

import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

from misclass._utils.names import is_among, loose

_TOTAL = re.compile(r"(?:(?:grand|row|column) )?(?:totals?|sums?|summe|gesamt)(?: costs?| profit)?(?: ?\(.*\))?:?")
_MARGIN = "all"  # as pandas heads its totals
_ROUNDING = 0.01  # a sheet shows rounded numbers, but sums the exact ones

_Costs = Mapping[Any, Mapping[Any, Any]]


def drop_totals(costs: _Costs) -> tuple[_Costs, list[Any]]:
    """Give `costs[actual][answer]` without its totals, and the names of those.

    A class may well be called `total`, as a total loss is. So a row is dropped only if it adds up the others.
    A column is dropped also if it does not, unless it is the answer for such a class.
    """
    rows = [name for name in costs if _is_named_as_total(name) and _adds_up(costs, name)]
    costs = {name: row for name, row in costs.items() if name not in rows}

    columns = []
    for name in filter(_is_named_as_total, dict.fromkeys(answer for row in costs.values() for answer in row)):
        is_a_class = is_among(name, costs)
        if not is_a_class and (loose(name) != _MARGIN or _adds_up(_transpose(costs), name)):
            columns.append(name)
    kept = {actual: {name: cost for name, cost in row.items() if name not in columns} for actual, row in costs.items()}
    return kept, list(dict.fromkeys(rows + columns))


def _is_named_as_total(name: object) -> bool:
    return loose(name) == _MARGIN or bool(_TOTAL.fullmatch(loose(name)))


def _adds_up(costs: _Costs, name: object) -> bool:
    """Tell whether a row is the sum of at least two others, in each column that holds no formula."""
    others = [row for other, row in costs.items() if other != name]
    for column, total in costs[name].items():
        parts = [row.get(column) or 0 for row in others]
        is_checkable = all(isinstance(cost, Real) for cost in [total, *parts])
        if is_checkable and not math.isclose(total, sum(parts), abs_tol=_ROUNDING * sum(map(abs, parts))):
            return False
    return len(others) > 1


def _transpose(costs: _Costs) -> _Costs:
    answers = dict.fromkeys(answer for row in costs.values() for answer in row)
    return {answer: {actual: row.get(answer) for actual, row in costs.items()} for answer in answers}
