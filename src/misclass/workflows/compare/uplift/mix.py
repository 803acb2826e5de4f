"""The cheapest way to meet the requirements without targeting: actions that are drawn at random, in fixed shares."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from misclass._utils.arrays import Array, normalise
from misclass._utils.names import positions
from misclass.decision.arithmetic import unit_free
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.workflows.case import Case

_SCALINGS = 2000  # leave an error below 0.1%, even where an action must go to all the rows that are allowed it
_NO_SHARE = 1e-12


class Mix(NamedTuple):
    """Actions that are drawn at random. Only the hard rules tell one row from another."""

    shares: Array  # [action]
    chances: Array  # [row, action]


def cheapest_mix(case: Case) -> Mix | None:
    """Find the mix that costs least on the ledger within the rules, limits and requirements; None if there is none."""
    is_allowed = ~forbidden_actions(case.never, case.data.X, case.actions)
    allowed, kinds = np.unique(is_allowed, axis=0, return_inverse=True)
    sizes = np.bincount(kinds, case.weight) / case.weight.sum()
    costs = np.average(case.ledger.costs, axis=0, weights=case.weight)
    shares = cheapest_shares(costs, allowed, sizes, *_caps_on_shares(case))
    return None if shares is None else Mix(shares, spread(shares, allowed, sizes)[kinds])


def _caps_on_shares(case: Case) -> tuple[Array, Array]:
    """State the limits and the requirements, which are all on shares, as `uses @ shares <= caps`."""
    uses = [np.average(case.use_of(limit), axis=0, weights=case.weight) for limit in case.limits]
    caps = [limit.rate or 0.0 for limit in case.limits]
    for requirement in case.requirements:
        [action] = positions([requirement.action], case.actions)
        uses.append(-requirement.sign * np.eye(len(case.actions))[action])
        caps.append(-requirement.sign * requirement.level)
    return np.array(uses), np.array(caps)


def cheapest_shares(costs: Array, allowed: Array, sizes: Array, uses: Array, caps: Array) -> Array | None:
    """Give the actions' shares that cost least with `uses @ shares <= caps`; None if there are none.

    Each kind of row is `allowed` some actions, as `[kind, action]`, and is a share `sizes` of all rows.
    """
    kinds, actions = np.nonzero(allowed)
    is_of_kind = np.arange(len(sizes))[:, None] == kinds
    solution = linprog(unit_free(costs)[actions], A_ub=uses[:, actions], b_ub=caps, A_eq=is_of_kind, b_eq=sizes)
    return np.bincount(actions, solution.x.clip(0), len(costs)) if solution.success else None


def spread(shares: Array, allowed: Array, sizes: Array) -> Array:
    """Spread the shares over the kinds of rows as evenly as they are allowed, by iterative proportional fitting."""
    chances = normalise(allowed.astype(float))
    for _ in range(_SCALINGS):
        chances = normalise(chances * shares.clip(_NO_SHARE) / (sizes @ chances).clip(_NO_SHARE))
    return chances.round(9)
