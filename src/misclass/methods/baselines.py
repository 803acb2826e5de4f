"""What every other method must beat."""

from sklearn.utils import Tags

from misclass.learners.base import Constant, Model
from misclass.learners.foreign import fit_learner
from misclass.methods.base import CostClassifier, Rule
from misclass.methods.training_data import Problem


class ConstantClassifier(CostClassifier):
    """The one answer that costs least over the training rows."""

    _rule = Rule.MEAN_RISK

    def _learn(self, problem: Problem) -> Model:
        return Constant(problem.rows.priors())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class CostBlindClassifier(CostClassifier):
    """Gradient boosting that answers the likeliest class."""

    _rule = Rule.BLIND

    def _learn(self, problem: Problem) -> Model:
        return fit_learner(None, problem.rows, problem.seed)
