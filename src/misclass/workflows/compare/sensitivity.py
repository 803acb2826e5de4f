"""The cost curve: what each method would cost if mistakes on the costly class cost more or less than was stated."""

import numpy as np
import pandas as pd

from misclass.decision.costs.describe import best_actions
from misclass.decision.policy import Policy
from misclass.workflows.compare.plan import CURRENT
from misclass.workflows.compare.replay import Replay, Scenario
from misclass.workflows.compare.validation import CrossValidation

FACTORS = 2.0 ** np.arange(-4, 4.5, 0.5)


def sweep_costs(validation: CrossValidation, policy: Policy, names: list[str]) -> pd.DataFrame:
    """Give some entries' cost per row at each of the `FACTORS`. One that would need a refit keeps its answers."""
    tested = validation.tested
    replays = {
        name: Replay.of(validation, policy, name, tested, validation.probabilities(name), validation.answers(name))
        for name in names
        if name != CURRENT
    }
    costs = pd.DataFrame(np.nan, FACTORS, names)
    for factor in FACTORS:
        scenario = _scale_mistakes(validation, factor)
        ledger = scenario.reprice(tested)
        for name in names:
            answers = validation.answers(name) if factor == 1 or name == CURRENT else replays[name].decide(scenario)
            if answers is not None:
                costs.loc[factor, name] = ledger.mean(answers)
    return costs


def _scale_mistakes(validation: CrossValidation, factor: float) -> Scenario:
    """Multiply what each mistake on the costly class costs beyond the right answer."""
    case, costly = validation.case, validation.costly_class
    right_action = best_actions(case.costs, case.mean_costs)[costly]
    scaled = case.table.copy()
    scaled[:, costly] += (factor - 1) * (case.table[:, costly] - case.table[:, costly, [right_action]])
    return Scenario(case, scaled, case.limits)
