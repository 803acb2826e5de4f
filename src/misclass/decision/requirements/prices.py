"""Requirements as constraints on rows whose classes are known, and their prices beside those of the limits."""

from collections.abc import Sequence

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.decision.allocation.constraints import Constraint, compute_charges
from misclass.decision.allocation.signed_prices import SignedConstraint, find_signed_prices
from misclass.decision.requirements.requirement import RECALL, SHARE, Requirement
from misclass.decision.todays_rule import TodaysRule, share_of_open_rows


def as_constraint(
    requirement: Requirement,
    probabilities: Array,
    actual: Array,
    weight: Array,
    classes: Array,
    actions: Array,
    todays_rule: TodaysRule | None = None,
) -> SignedConstraint:
    """State a requirement on some rows.

    A row is charged by its probability, since that is all that a decision knows. It is counted by its class, so that
    the level is reached even where the probabilities are off.
    """
    counted = requirement.use_by(np.eye(len(classes))[actual], classes)
    level = 0.0  # that of a precision is in its use
    if requirement.kind == SHARE:
        level = share_of_open_rows(todays_rule, requirement.action, requirement.level)
    elif requirement.kind == RECALL:
        level = requirement.level
    [action] = positions([requirement.action], actions)
    return SignedConstraint(action, requirement.use_by(probabilities, classes), counted, level * (weight @ counted))


def leaving_room_for(drawn: Array, share: float, constraint: SignedConstraint, weight: Array) -> SignedConstraint:
    """Tighten a constraint for exploring a `share` of the rows, which get the actions with the chances `drawn`."""
    by_draws = share * (weight * constraint.counted) @ drawn[:, constraint.action]
    return constraint._replace(capacity=(constraint.capacity - by_draws) / (1 - share))


def find_joint_prices(
    losses: Array, limits: Sequence[Constraint], required: Sequence[SignedConstraint], weight: Array, order: Array
) -> Array:
    """Give the prices of the limits, followed by those of the requirements, or raise `InfeasibleError`."""
    shut = np.array([np.inf if limit.capacity == 0 else 0.0 for limit in limits])
    signed = [SignedConstraint(action, use, use, capacity) for action, use, capacity in limits]
    open_losses = losses + compute_charges(shut, limits, losses.shape)
    prices = find_signed_prices(open_losses, [*signed, *required], weight, order)
    prices[: len(limits)] += shut
    return prices


def requirement_charges(
    requirements: Sequence[Requirement], prices: Array, probabilities: Array, classes: Array, actions: Array
) -> Array:
    """Give what the prices add to each action's loss, as `[row, action]`."""
    charges = np.zeros((len(probabilities), len(actions)))
    for requirement, price in zip(requirements, prices, strict=True):
        charges[:, positions([requirement.action], actions)[0]] += price * requirement.use_by(probabilities, classes)
    return charges
