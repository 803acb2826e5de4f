"""What the test rows reached of each requirement, and what each costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misclass._utils.arrays import Array
from misclass.decision.policy import Policy
from misclass.decision.requirements.requirement import Requirement
from misclass.stats.intervals import Estimate
from misclass.workflows.case import Case
from misclass.workflows.compare.plan import CONSTANT, CURRENT
from misclass.workflows.compare.replay import Replay, Scenario
from misclass.workflows.compare.validation import CrossValidation


class RequirementFinding(NamedTuple):
    """What the judged rows show of one requirement.

    Attributes
    ----------
    requirement : Requirement
        What was asked for.
    reached : Estimate or None
        The share, recall or precision of the answers behind the saving. None if no row counts towards it.
    reached_today : Estimate or None
        The same of today's rule, if that is known.
    cost : Estimate or None
        What the winner would save without it, per row of the table. None if that could not be worked out.
    """

    requirement: Requirement
    reached: Estimate | None
    reached_today: Estimate | None
    cost: Estimate | None

    @property
    def is_missed(self) -> bool:
        """Whether the whole interval falls short of the level."""
        return self.requirement.is_missed_by(self.reached)

    @property
    def is_missed_today(self) -> bool:
        """The same for today's rule."""
        return self.requirement.is_missed_by(self.reached_today)


def examine_requirements(
    validation: CrossValidation, policy: Policy, case: Case, todays_case: Case
) -> list[RequirementFinding]:
    """Measure and price each requirement. `policy` is that of the refitted winner.

    The two cases differ only in the actions of the rows outside the ledger: the winner's, and today's.
    """
    if not case.requirements:
        return []
    ledger, with_all = validation.judged, _decide_again(validation, policy, case.requirements)
    findings = []
    for requirement in case.requirements:
        reached = case.reach(requirement, ledger, validation.judged_answers())
        today = None
        if validation.case.current is not None:
            today = todays_case.reach(requirement, ledger, validation.judged_answers(CURRENT))
        without = _decide_again(validation, policy, [other for other in case.requirements if other != requirement])
        cost = None
        if without is not None:
            answers = validation.judged_answers(validation.winner) if with_all is None else with_all
            cost = ledger.saving(without, answers).times(case.open_share)
        findings.append(RequirementFinding(requirement, reached, today, cost))
    return findings


def _decide_again(validation: CrossValidation, policy: Policy, requirements: Sequence[Requirement]) -> Array | None:
    """Give the winner's answers to the judged rows under these requirements; None if they do not hold there."""
    case, ledger = validation.case, validation.judged
    policy = replace(policy, requirements=tuple(requirements), base_rates=None, todays_rule=case.data.todays_rule)
    if (winner := validation.winner) == CONSTANT:
        constant = case.cheapest_constant(ledger, case.open_actions(case.limits), policy)
        return constant[1] if constant else None

    said = validation.of_choices("probabilities", winner), validation.judged_answers(winner)
    replay = Replay.of(validation, policy, winner, ledger, *said)
    return replay.decide_at_new_prices(Scenario(case, case.table, case.limits))
