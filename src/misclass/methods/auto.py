"""The method to use when the cost is all that matters."""

import warnings
from collections.abc import Sequence
from typing import Any

from misclass.costs.policy import Policy, Rule
from misclass.errors import MisclassError, MisclassWarning, require_known
from misclass.learners.blend import blend
from misclass.learners.registry import LEARNERS
from misclass.learners.validation import Validation
from misclass.methods.asking import Outputs, Query
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.deriving import Deriving, for_new_rows, validation_for
from misclass.methods.pricing import Validated
from misclass.methods.training_data import Problem, as_names


@parameters
class AutoClassifier(CostClassifier):
    """Diverse learners, blended and calibrated on out-of-fold predictions, then minimum risk.

    It takes costs that differ by row, and new costs without a refit. A learner that does not apply to the table, or
    fails on it, is skipped with a warning. The learners also read the words of texts, the cycles of dates, and what
    each of a column's many values said about the class, which is learned out of fold.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    effort : {"low", "normal", "high"}, default="normal"
        Scales the built-in learners' folds, rounds, trees and steps.
    learners : str or list of str, optional
        Some of ``"logistic"``, ``"network"``, ``"gbdt"``, ``"forest"`` and ``"kernel"``; by default all. The kernel
        learner keeps up to 4,000 training rows in the model.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.
    weights_ : dict of str to float
        Each learner's share of the blend.
    skipped_ : dict of str to str
        The learners that were skipped, with the reason.

    Examples
    --------
    >>> from misclass import AutoClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = AutoClassifier(costs=costs, effort="low", random_state=0).fit(X, y)
    >>> sorted(model.weights_)
    ['forest', 'gbdt', 'kernel', 'logistic', 'network']
    >>> model.predict(X.head(2)).tolist()
    ['live', 'live']
    """

    effort: str = "normal"
    learners: str | Sequence[str] | None = None
    device: str = "cpu"

    _rule = Rule.MINIMUM_RISK
    _keeps_copies_together = True

    def _learn(self, problem: Problem) -> Any:
        blending = blend(self._learner_names(), self._validation(problem))
        self.weights_ = blending.weights
        self.skipped_ = blending.skipped
        for reason in blending.skipped.values():
            warnings.warn(f"auto goes on without one of its learners. {reason}", MisclassWarning, stacklevel=2)
        return for_new_rows(blending.candidate.model, problem)

    def _validated(self, problem: Problem) -> Validated:
        validation = self._validation(problem)
        fitted = [name for name in self._learner_names() if name not in self.skipped_]
        return Validated(validation.index, blend(fitted, validation).candidate.validated)

    def _learner_names(self) -> list[str]:
        names = list(LEARNERS) if self.learners is None else as_names(self.learners)
        require_known("learner", names, LEARNERS)
        if not names:
            raise MisclassError("learners is empty. Name at least one, or leave it None.")
        return names

    def _validation(self, problem: Problem) -> Validation:
        return validation_for(problem, self.effort, self.device)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        if not isinstance(self.model_, Deriving):
            return super()._outputs(query, policy)
        probabilities = self.model_.probabilities_of(query)
        return Outputs(probabilities, probabilities)
