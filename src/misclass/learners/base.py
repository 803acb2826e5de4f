"""What a learner is."""

from abc import ABC, abstractmethod

from misclass.data.features.design import Design
from misclass.data.rows import Rows
from misclass.learners.validation import Candidate, Validation

_MOST_DESIGN_CELLS = 2_500_000_000  # 10 GB, of which each fold needs a copy


class Learner(ABC):
    """A family of probability models, which tunes itself on the validation folds.

    `auto` blends every learner in `misclass.learners.registry.LEARNERS`, and `MinimumRiskClassifier` takes any one.

    Attributes
    ----------
    is_slow_to_answer : bool
        If so, a blend keeps its model only where the validation rows show that it helps.
    can_be_monotone : bool
        Whether its models keep to `Rows.monotone`, for any row. Otherwise it is never given such rows.
    """

    is_slow_to_answer = False
    can_be_monotone = False

    def may_pay(self, validation: Validation) -> bool:
        """Say whether this learner is worth its time in a blend for which the user has not named it."""
        return True

    def reason_to_skip(self, rows: Rows) -> str | None:
        """Say in a sentence why this learner does not apply to these rows, or give None if it does."""
        return None

    @abstractmethod
    def fit(self, validation: Validation) -> Candidate:
        """Fit a model to the validation's rows, with their weights. `Validation.search` does the usual work."""


class DesignLearner(Learner):
    """A learner that reads the robust design matrix."""

    def reason_to_skip(self, rows: Rows) -> str | None:
        """Refuse a matrix that would not fit in memory."""
        cells = len(rows) * Design.of(rows, robust=True).width
        if cells <= _MOST_DESIGN_CELLS:
            return None
        return f"With its categories one-hot the table has {cells:,} cells, and the limit is {_MOST_DESIGN_CELLS:,}."
