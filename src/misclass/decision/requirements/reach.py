"""What share, recall or precision some answers reach on rows whose classes are known."""

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.decision.ledger import Ledger
from misclass.decision.requirements.requirement import RECALL, Requirement
from misclass.stats.intervals import Estimate
from misclass.stats.shares import estimate_shares


def estimate_reach(
    requirement: Requirement, ledger: Ledger, answers: Array, classes: Array, actions: Array, in_periods: bool
) -> Estimate | None:
    """Estimate a requirement's figure, with `in_periods` as `estimate_shares` takes it. None if no row counts."""
    has_action = ledger.actions_of(answers) == positions([requirement.action], actions)[0]
    is_hit, is_counted = has_action, ledger.weight > 0
    if requirement.label is not None:
        is_member = ledger.actual == positions([requirement.label], classes)[0]
        is_hit = has_action & is_member
        is_counted &= is_member if requirement.kind == RECALL else has_action
    if not is_counted.any():
        return None
    hits, weight, blocks = (values[is_counted] for values in (is_hit, ledger.weight, ledger.blocks))
    _, of_hits = estimate_shares(hits, weight, blocks, 2, ledger.stretch, in_periods)
    return of_hits
