"""Minimum-risk decisions on any probabilistic classifier."""

from __future__ import annotations

from dataclasses import field
from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.frozen import FrozenEstimator

from misclass._utils.aliases import Classifier
from misclass.decision.choosing import Rule
from misclass.decision.policy import Policy
from misclass.errors import MisclassError
from misclass.estimators.base import parameters
from misclass.estimators.constraints import Constraints, classifier, name_or, one_of, optional
from misclass.estimators.derived_features import DerivedModel, for_new_rows, probabilities_of, validation_for
from misclass.estimators.external.wrapper import Wrapped, fit_wrapped, held_out_probabilities
from misclass.estimators.monotone import MonotoneClassifier, obstacle_among
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.query import Outputs, Query
from misclass.estimators.training_data import Problem
from misclass.learners.calibration import CALIBRATIONS, Calibrator
from misclass.learners.models import Model
from misclass.learners.registry import LEARNERS, fit_candidate
from misclass.learners.validation import EFFORTS, Validation


@parameters
class MinimumRiskClassifier(MonotoneClassifier):
    """Gives the answer with the least expected cost, on the probabilities of a learner or of your own classifier.

    It takes costs that differ by row, and new costs without a refit.

    Parameters
    ----------
    estimator : str or classifier, default="gbdt"
        ``"gbdt"``, ``"splines"``, ``"logistic"``, ``"network"``, ``"forest"`` or ``"kernel"``, or any scikit-learn
        classifier with ``predict_proba``. A pipeline gets the table as it is; a bare estimator gets text columns
        one-hot. One that refuses the labels, as XGBoost does text, gets them numbered. A fitted model inside
        ``FrozenEstimator`` is never refitted, and gets the columns that it was fitted on. If it knows the classes as
        0, 1, ..., those stand for the labels in sorted order.
    calibration : {"sigmoid", "isotonic"}, optional
        Calibrate the probabilities on out-of-fold predictions; those of a frozen model on all the given rows,
        which must be new to it.
    effort : {"low", "normal"}, default="normal"
        At ``"low"`` the built-in learners have fewer folds, rounds, trees and steps.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    monotone : dict, str or list of str, optional
        ``{"late": "bad"}`` or ``"late:bad"``: more of that number or date never makes that class less likely. It takes
        two classes, and the estimator ``"gbdt"``, ``"splines"`` or ``"logistic"``.

    Attributes
    ----------
    estimator_ : classifier
        The fitted copy of your own estimator.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    The answer is ``argmin_j sum_i p(i|x) * cost[i, j]``, as in [1]_. A tie goes to the costliest class, and then to the
    rarest.

    References
    ----------
    .. [1] C. Elkan, "The foundations of cost-sensitive learning", IJCAI, 2001.

    Examples
    --------
    A review costs 10 and a missed fraud its amount, so the same risk is worth a review only on the larger payment:

    >>> import pandas as pd
    >>> from sklearn.dummy import DummyClassifier
    >>> from misclass import MinimumRiskClassifier
    >>> costs = {"legit": {"fraud": 10}, "fraud": {"legit": "amount", "fraud": 10}}
    >>> past = pd.DataFrame({"amount": [100] * 10})
    >>> model = MinimumRiskClassifier(DummyClassifier(), costs=costs).fit(past, ["fraud"] + ["legit"] * 9)
    >>> model.predict(pd.DataFrame({"amount": [20, 2000]})).tolist()
    ['legit', 'fraud']
    """

    estimator: str | Classifier = field(default="gbdt", kw_only=False)
    calibration: str | None = None
    effort: str = "normal"
    device: str = "cpu"

    _constraints: ClassVar[Constraints] = {
        "estimator": name_or(LEARNERS, classifier("predict_proba")),
        "calibration": optional(one_of(CALIBRATIONS)),
        "effort": one_of(EFFORTS),
    }
    _rule = Rule.MINIMUM_RISK

    @property
    def _keeps_duplicates_together(self) -> bool:
        makes_folds = isinstance(self.estimator, str) or bool(self.calibration or self.limits or self.require)
        return makes_folds and not isinstance(self.estimator, FrozenEstimator)

    @property
    def _is_calibrated(self) -> bool:
        return bool(self.calibration)

    @property
    def _monotone_obstacle(self) -> str | None:
        if isinstance(self.estimator, str):
            return obstacle_among([self.estimator])
        return "misclass cannot keep a column monotone in your own estimator."

    def _learn(self, problem: Problem) -> Any:
        model: Model | DerivedModel | Wrapped
        if isinstance(self.estimator, str):
            model = for_new_rows(fit_candidate(self.estimator, self._validation(problem)).model, problem)
        else:
            if isinstance(self.estimator, FrozenEstimator) and self.base_rates is not None and not self.calibration:
                raise MisclassError(
                    "A frozen model cannot be corrected to base rates as it is, since the class shares that it "
                    'learned from are not known. Add calibration="sigmoid".'
                )
            model = fit_wrapped(self.estimator, problem.training, np.arange(len(problem.rows)), problem.seed)

        self.calibrator_: Calibrator | None = None
        if self.calibration:
            index, probabilities = self._held_out(problem)
            self.calibrator_ = CALIBRATIONS[self.calibration].learn(probabilities, problem.rows.take(index))
        return model

    def _validation(self, problem: Problem) -> Validation:
        return validation_for(problem, self.effort, self.device)

    def _held_out(self, problem: Problem) -> OutOfFold:
        """Give out-of-fold probabilities before calibration, which are computed once."""
        if isinstance(self.estimator, str):
            validation = self._validation(problem)
            return OutOfFold(validation.index, fit_candidate(self.estimator, validation).validated)
        cross_validate = partial(held_out_probabilities, self.estimator, problem.training, problem.seed)
        return problem.rows.remember(("held out", self, problem.seed), cross_validate)

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        index, probabilities = self._held_out(problem)
        return OutOfFold(index, self.calibrator_(probabilities) if self.calibrator_ else probabilities)

    @property
    def estimator_(self) -> Any:
        """The fitted copy of a user's estimator."""
        if not isinstance(self.model_, Wrapped):
            raise AttributeError("Only a model around your own estimator has estimator_.")
        return self.model_.estimator

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        if isinstance(self.model_, Wrapped):
            probabilities = self.model_.probabilities_of(query)
        else:
            probabilities = probabilities_of(self.model_, query)
        if self.calibrator_:
            probabilities = self.calibrator_(probabilities)
        return Outputs(probabilities, probabilities)
