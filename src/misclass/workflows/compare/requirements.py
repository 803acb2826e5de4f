"""What the test rows reached of each requirement, and what each costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.policy import Policy
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.requirements.requirement import Requirement
from misclass.errors import MisclassError
from misclass.estimators.limit_prices import MOST_PRICING_ROWS
from misclass.stats.intervals import Estimate
from misclass.workflows.case import Case
from misclass.workflows.compare.plan import CONSTANT, CURRENT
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
    if validation.winner == CONSTANT:
        constant = case.cheapest_constant(ledger, case.open_actions(case.limits), policy)
        return constant[1] if constant else None

    # Stored probabilities are at the base rates already, and the ledger's weights are too.
    probabilities, frame = validation.of_choices("probabilities", validation.winner), case.data.X.iloc[ledger.rows]
    sample = np.arange(0, len(frame), 1 + len(frame) // MOST_PRICING_ROWS)
    of_sample = probabilities[sample], ledger.actual[sample], ledger.weight[sample], frame.iloc[sample]
    try:
        return policy.priced(list(policy.limits), PricingRows.of(*of_sample, policy.columns)).choose(
            probabilities, frame
        )
    except MisclassError:
        return None
