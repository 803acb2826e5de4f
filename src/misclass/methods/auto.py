"""The method to use when the cost is all that matters."""

from typing import Any

from misclass.errors import MisclassError, require_known
from misclass.learners.base import EFFORTS, Model, Validation
from misclass.learners.blend import LEARNERS, blend
from misclass.methods.base import CostClassifier, Rule, parameters
from misclass.methods.training_data import Problem, as_names


@parameters
class AutoClassifier(CostClassifier):
    """Diverse learners, blended and calibrated on out-of-fold predictions, then minimum risk.

    effort: `low`, `normal` or `high`.
    learners: some of `logistic`, `network`, `forest`, `gbdt` and `kernel`; by default all.

    After `fit`, `weights_` maps each learner to its share of the blend.
    """

    effort: str = "normal"
    learners: Any = None
    device: str = "cpu"

    _rule = Rule.MINIMUM_RISK

    def _learn(self, problem: Problem) -> Model:
        names = list(LEARNERS) if self.learners is None else as_names(self.learners)
        require_known("effort", [self.effort], EFFORTS)
        require_known("learner", names, LEARNERS)
        if not names:
            raise MisclassError("learners is empty. Name at least one, or leave it None.")
        validation = Validation.of(problem.rows, EFFORTS[self.effort], problem.seed)
        model, self.weights_ = blend(names, validation, self.device)
        return model
