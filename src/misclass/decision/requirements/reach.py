"""What share, recall or precision some answers reach on rows whose classes are known."""

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.decision.ledger import Ledger
from misclass.decision.requirements.requirement import PRECISION, RECALL, Requirement
from misclass.stats.intervals import Estimate, Observation, estimate_mean


def count_hits(
    requirement: Requirement, ledger: Ledger, answers: Array, classes: Array, actions: Array
) -> tuple[Array, Array]:
    """Mark the rows that a requirement's figure is a share of, and those that count towards it."""
    has_action = ledger.actions_of(answers) == positions([requirement.action], actions)[0]
    if requirement.label is None:
        return ledger.weight > 0, has_action
    is_member = ledger.actual == positions([requirement.label], classes)[0]
    is_counted = {RECALL: is_member, PRECISION: has_action}[requirement.kind]
    return is_counted & (ledger.weight > 0), has_action & is_member


def estimate_share(ledger: Ledger, is_counted: Array, is_hit: Array) -> Estimate:
    """Estimate the share of hits among the counted rows. Each bound adds a pseudo-observation, a hit or a miss."""
    weight = ledger.weight[is_counted]
    blocks = np.unique(ledger.blocks[is_counted], return_inverse=True)[1]
    extremes = [Observation(0.0, weight.max()), Observation(weight.max(), weight.max())]
    estimate = estimate_mean(np.bincount(blocks, weight * is_hit[is_counted]), np.bincount(blocks, weight), extremes)
    return Estimate(*np.clip(estimate.widen(ledger.stretch), 0, 1).tolist())
