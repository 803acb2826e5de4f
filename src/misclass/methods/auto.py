"""The method to use when the cost is all that matters."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from misclass.arrays import Array
from misclass.costs.policy import Policy, Rule
from misclass.deadlines import Deadline, affordable_rows
from misclass.errors import MisclassError, MisclassWarning, require_known
from misclass.learners.blend import Blending, blend
from misclass.learners.registry import LEARNERS
from misclass.learners.validation import Validation
from misclass.methods.asking import Outputs, Query
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.deriving import for_new_rows, probabilities_of, validation_for
from misclass.methods.pricing import Validated
from misclass.methods.recall import Recall
from misclass.methods.training_data import Problem, as_names
from misclass.seeds import generator

# Of a time limit.
_FIRST_LEARNERS_SHARE = 0.4
_SHARE_TO_BLEND = 0.05


class _Blended(NamedTuple):
    """A blend, with the rows that it learned from and their numbers among all."""

    numbers: Array
    sample: Problem
    blending: Blending
    recall: Recall | None
    validated: Array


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
        Some of ``"gbdt"``, ``"splines"``, ``"logistic"``, ``"network"``, ``"forest"`` and ``"kernel"``; by default all
        that suit the table. The kernel learner keeps up to 4,000 training rows in the model.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    time_limit : float, optional
        Seconds for `fit`. The learners are fitted in their order until then, on a sample if the first needs that, and
        a warning says what was left out. The result then depends on the machine's speed.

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
    recall_ : Recall or None
        The classes of the training rows, if it pays to recall them for new rows that are equal.
    skipped_ : dict of str to str
        The learners that were skipped, with the reason.

    Examples
    --------
    >>> from misclass import AutoClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = AutoClassifier(costs=costs, effort="low", random_state=0).fit(X, y)
    >>> sorted(model.weights_)
    ['forest', 'gbdt', 'kernel', 'logistic', 'network', 'splines']
    >>> model.predict(X.head(2)).tolist()
    ['live', 'live']
    """

    effort: str = "normal"
    learners: str | Sequence[str] | None = None
    device: str = "cpu"
    time_limit: float | None = None

    _rule = Rule.MINIMUM_RISK
    _keeps_copies_together = True

    @property
    def _time_limit(self) -> float | None:
        return self.time_limit

    def _learn(self, problem: Problem) -> Any:
        index, sample, blending, self.recall_, _ = self._blended(problem)
        self.weights_ = dict.fromkeys(self._learner_names(), 0.0) | blending.weights
        self.skipped_ = blending.skipped
        notes = [f"auto goes on without one of its learners. {reason}" for reason in blending.skipped.values()]
        if len(index) < len(problem.rows):
            notes.append(
                f"To keep to the time limit, auto learned from {len(index):,} of the {len(problem.rows):,} rows."
            )
        for note in notes:
            warnings.warn(note, MisclassWarning, stacklevel=2)
        return for_new_rows(blending.candidate.model, sample)

    def _validated(self, problem: Problem) -> Validated:
        blended = self._blended(problem)
        return Validated(blended.numbers[self._validation(blended.sample).index], blended.validated)

    def _blended(self, problem: Problem) -> _Blended:
        def fit() -> _Blended:
            names = self._learner_names()
            deadline = problem.training.deadline
            if deadline.exists and self.time_limit:
                spent = self.time_limit - deadline.seconds_left  # on the table, as about as much will be afterwards
                deadline = deadline.earlier(spent + _SHARE_TO_BLEND * self.time_limit)
            index, sample = self._affordable(problem, names[0], deadline)
            validation = self._validation(sample)
            if self.learners is None:
                names = [name for name in names if LEARNERS[name].may_pay(validation)]
            blending = blend(names, validation, deadline)
            recall, validated = Recall.learn(sample.training, validation, blending.candidate.validated)
            return _Blended(index, sample, blending, recall, validated)

        return problem.rows.remember(("blended", self, problem.seed), fit)

    def _affordable(self, problem: Problem, first_learner: str, deadline: Deadline) -> tuple[Array, Problem]:
        """Take as many rows as the first learner can learn from well before the deadline, with their numbers."""
        n_rows = len(problem.rows)
        if not deadline.exists:
            return np.arange(n_rows), problem
        order = problem.rows.sampling_order(generator(problem.seed, "sample"))

        @cache
        def sample_of(size: int) -> tuple[Array, Problem]:
            index = np.sort(order[:size])
            return index, problem if size == n_rows else problem.take(index)

        def fit_on(size: int) -> None:
            _, sample = sample_of(size)
            blend([first_learner], self._validation(sample))

        return sample_of(affordable_rows(n_rows, _FIRST_LEARNERS_SHARE * deadline.seconds_left, fit_on))

    def _learner_names(self) -> list[str]:
        names = list(LEARNERS) if self.learners is None else as_names(self.learners)
        require_known("learner", names, LEARNERS)
        if not names:
            raise MisclassError("learners is empty. Name at least one, or leave it None.")
        return names

    def _validation(self, problem: Problem) -> Validation:
        return validation_for(problem, self.effort, self.device)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        probabilities = probabilities_of(self.model_, query)
        if self.recall_:
            probabilities = self.recall_.applied_to(probabilities, query.frame, query.x)
        return Outputs(probabilities, probabilities)
