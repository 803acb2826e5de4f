"""The scorecard of a comparison: refitted on all rows, and priced against the winner."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from misclass.estimators.base import CostClassifier
from misclass.estimators.scorecard import ScorecardClassifier
from misclass.runner.worker import fit_task
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.validation import CrossValidation

SCORECARD = "scorecard"


@dataclass(frozen=True, eq=False)
class Readability:
    """What it takes to use a model that can be read.

    Attributes
    ----------
    model : ScorecardClassifier
        The winner if that is a scorecard, and else the board's.
    extra_cost : Estimate or None
        What it costs beyond the winner, per row of the table, on the rows that `Savings` prices. None if it won.
    """

    model: ScorecardClassifier
    extra_cost: Estimate | None

    @classmethod
    def of(cls, validation: CrossValidation, winner: CostClassifier) -> Self | None:
        """Refit and price the scorecard. None if there is none on the board."""
        if isinstance(winner, ScorecardClassifier):
            return cls(winner, None)
        if SCORECARD not in validation.results:
            return None

        plan, case = validation.plan, validation.case
        data = case.data.take(plan.sample(np.arange(len(case.data)))) if plan.most_rows else case.data
        with warnings.catch_warnings(action="ignore"):  # the winner's own fit gives them
            model = fit_task(plan.tasks[SCORECARD], plan.options.seed, data)
        if not isinstance(model, ScorecardClassifier):  # a user's estimator has that name
            return None
        saving = validation.judged.saving(validation.judged_answers(), validation.judged_answers(SCORECARD))
        return cls(model, saving.times(case.open_share))
