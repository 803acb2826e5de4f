"""The method to use when the cost is all that matters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.deadlines import Deadline, affordable_rows
from misclass._utils.messages import warn_caller
from misclass._utils.seeds import generator
from misclass.data.roles import as_names
from misclass.decision.choosing import Rule
from misclass.decision.policy import Policy
from misclass.errors import MisclassError
from misclass.estimators.base import parameters
from misclass.estimators.constraints import Constraints, each, one_of
from misclass.estimators.derived_features import for_new_rows, probabilities_of, validation_for
from misclass.estimators.exact_match import ExactMatchLookup
from misclass.estimators.monotone import MonotoneClassifier, obstacle_among
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.query import Outputs, Query
from misclass.estimators.training_data import Problem
from misclass.learners.blend import BlendResult, blend
from misclass.learners.registry import LEARNERS, monotone_learners
from misclass.learners.validation import EFFORTS, Validation

# Shares of a time limit.
_SHARE_FOR_FIRST_LEARNER = 0.4
_SHARE_TO_BLEND = 0.05


class _Blended(NamedTuple):
    """A blend, with the rows that it learned from and their numbers among all."""

    numbers: Array
    sample: Problem
    blending: BlendResult
    lookup: ExactMatchLookup | None
    validated: Array


@parameters
class AutoClassifier(MonotoneClassifier):
    """Diverse learners, blended and calibrated on out-of-fold predictions, then minimum risk.

    It takes costs that differ by row, and new costs without a refit. A learner that does not apply to the table, or
    fails on it, is skipped with a warning. The learners also read the words of texts, the cycles of dates, and
    out-of-fold target encodings of columns with many values.

    Parameters
    ----------
    effort : {"low", "normal"}, default="normal"
        At ``"low"`` the built-in learners have fewer folds, rounds, trees and steps.
    learners : str or list of str, optional
        Some of ``"gbdt"``, ``"splines"``, ``"logistic"``, ``"network"``, ``"forest"`` and ``"kernel"``; by default all
        that suit the table.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    time_limit : float, optional
        Seconds for `fit`. The learners are fitted in their order until then, on a sample if the first needs that, and
        a warning says what was left out. The result then depends on the machine's speed.
    monotone : dict, str or list of str, optional
        ``{"late": "bad"}`` or ``"late:bad"``: more of that number or date never makes that class less likely. It takes
        two classes. Only ``"gbdt"``, ``"splines"`` and ``"logistic"`` are then blended, and no row is looked up.

    Attributes
    ----------
    weights_ : dict of str to float
        Each learner's share of the blend, which is 0 if it was left out.
    recall_ : ExactMatchLookup or None
        The exact-match lookup of training rows, if it lowered the validation loss.
    skipped_ : dict of str to str
        The learners that were skipped, with the reason.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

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

    _constraints: ClassVar[Constraints] = {"effort": one_of(EFFORTS), "learners": each(one_of(LEARNERS))}
    _rule = Rule.MINIMUM_RISK
    _keeps_duplicates_together = True

    @property
    def _time_limit(self) -> float | None:
        return self.time_limit

    @property
    def _monotone_obstacle(self) -> str | None:
        return obstacle_among(as_names(self.learners))

    def _learn(self, problem: Problem) -> Any:
        index, sample, blending, self.recall_, _ = self._blend(problem)
        self.weights_ = dict.fromkeys(self._learner_names(), 0.0) | blending.weights
        self.skipped_ = blending.skipped
        warn_caller(f"auto goes on without one of its learners. {reason}" for reason in blending.skipped.values())
        if len(index) < (n_rows := len(problem.rows)):
            warn_caller([f"To keep to the time limit, auto learned from {len(index):,} of the {n_rows:,} rows."])
        return for_new_rows(blending.candidate.model, sample)

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        blended = self._blend(problem)
        return OutOfFold(blended.numbers[self._validation(blended.sample).index], blended.validated)

    def _blend(self, problem: Problem) -> _Blended:
        def fit() -> _Blended:
            names = monotone_learners() if problem.rows.monotone and self.learners is None else self._learner_names()
            deadline = problem.training.deadline
            if deadline.exists and self.time_limit:
                spent = self.time_limit - deadline.seconds_left  # on reading the table; finishing takes about as long
                deadline = deadline.earlier(spent + _SHARE_TO_BLEND * self.time_limit)
            index, sample = self._affordable_sample(problem, names[0], deadline)
            validation = self._validation(sample)
            if self.learners is None:
                names = [name for name in names if LEARNERS[name].may_pay(validation)]
            blending = blend(names, validation, deadline)
            lookup, validated = ExactMatchLookup.learn(sample.training, validation, blending.candidate.validated)
            return _Blended(index, sample, blending, lookup, validated)

        return problem.rows.remember(("blended", self, problem.seed), fit)

    def _affordable_sample(self, problem: Problem, first_learner: str, deadline: Deadline) -> tuple[Array, Problem]:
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

        return sample_of(affordable_rows(n_rows, _SHARE_FOR_FIRST_LEARNER * deadline.seconds_left, fit_on))

    def _learner_names(self) -> list[str]:
        names = list(LEARNERS) if self.learners is None else as_names(self.learners)
        if not names:
            raise MisclassError("learners is empty. Name at least one, or leave it None.")
        return names

    def _validation(self, problem: Problem) -> Validation:
        return validation_for(problem, self.effort, self.device)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        probabilities = probabilities_of(self.model_, query)
        if self.recall_:
            probabilities = self.recall_.apply(probabilities, query.frame, query.x)
        return Outputs(probabilities, probabilities)
