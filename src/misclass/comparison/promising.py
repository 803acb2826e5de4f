"""The promise that a comparison saves with its winner, for `evaluate` to check."""

import numpy as np

from misclass.comparison.evidence import Evidence
from misclass.costs.arithmetic import expected, of_rows
from misclass.methods.promise import Promise


def promise_of(evidence: Evidence) -> Promise:
    """Sum up what the winner should cost and do in use."""
    table = of_rows(evidence.intake.table, evidence.tested)
    answers = evidence.answers(evidence.winner)
    expected_costs = expected(evidence.probabilities(evidence.winner), table)[np.arange(len(answers)), answers]
    return Promise(
        *evidence.winner_cost,
        expected_cost=float(np.average(expected_costs, weights=evidence.intake.weight[evidence.tested])),
        actions=evidence.action_shares(evidence.winner),
        currency=evidence.plan.settings.currency,
    )
