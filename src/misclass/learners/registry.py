"""The one table of learners. An entry here puts a learner into `auto` and `MinimumRiskClassifier`."""

from misclass.errors import MisclassError
from misclass.learners.base import Learner
from misclass.learners.forest import ForestLearner
from misclass.learners.gbdt_portfolio import GbdtLearner
from misclass.learners.kernel import KernelLearner
from misclass.learners.neural import LogisticLearner, NetworkLearner, SplinesLearner
from misclass.learners.validation import Candidate, Validation

# In the order in which `auto` fits them: the most useful first, since a time limit cuts off the last.
LEARNERS: dict[str, Learner] = {
    "gbdt": GbdtLearner(),
    "splines": SplinesLearner(),
    "logistic": LogisticLearner(),
    "network": NetworkLearner(),
    "forest": ForestLearner(),
    "kernel": KernelLearner(),
}


def monotone_learners() -> list[str]:
    """Name the learners that can keep a column monotone."""
    return [name for name, learner in LEARNERS.items() if learner.can_be_monotone]


def fit_candidate(name: str, validation: Validation) -> Candidate:
    """Fit a learner on these folds, once for all the methods that want it.

    Raises
    ------
    MisclassError
        If the learner does not apply to the rows.
    """
    learner = LEARNERS[name]
    if validation.rows.monotone and not learner.can_be_monotone:
        raise MisclassError(f"The learner {name} cannot keep a column monotone.")
    if reason := learner.reason_to_skip(validation.rows):
        raise MisclassError(f"The learner {name} does not apply. {reason}")
    return validation.rows.remember((name, validation), lambda: learner.fit(validation))
