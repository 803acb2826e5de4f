"""Minimum-risk decisions on any probabilistic classifier."""

from dataclasses import field
from functools import partial
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from misclass.aliases import Classifier
from misclass.costs.policy import Policy, Rule
from misclass.errors import MisclassError, require_known
from misclass.learners.calibration import CALIBRATIONS, Calibrator
from misclass.learners.foreign import require_classifier
from misclass.learners.models import Model
from misclass.learners.registry import LEARNERS, fit_candidate
from misclass.learners.validation import Validation
from misclass.methods.asking import Outputs, Query
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.deriving import Deriving, for_new_rows, probabilities_of, validation_for
from misclass.methods.pricing import Validated
from misclass.methods.training_data import Problem
from misclass.methods.wrapping import Wrapped, fit_wrapped, held_out_probabilities


@parameters
class MinimumRiskClassifier(CostClassifier):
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
    calibration : {"sigmoid", "isotonic"}, optional
        Calibrate the probabilities on out-of-fold predictions; those of a frozen model on all the given rows,
        which must be new to it.
    effort : {"low", "normal", "high"}, default="normal"
        Scales the built-in learners' folds, rounds, trees and steps.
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
    estimator_ : classifier
        The fitted copy of your own estimator.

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

    _rule = Rule.MINIMUM_RISK

    @property
    def _keeps_copies_together(self) -> bool:
        makes_folds = isinstance(self.estimator, str) or bool(self.calibration or self.limits)
        return makes_folds and not isinstance(self.estimator, FrozenEstimator)

    @property
    def _is_calibrated(self) -> bool:
        return bool(self.calibration)

    def _learn(self, problem: Problem) -> Any:
        require_known("calibration", [self.calibration], [None, *CALIBRATIONS])
        model: Model | Deriving | Wrapped
        if isinstance(self.estimator, str):
            model = for_new_rows(fit_candidate(self.estimator, self._validation(problem)).model, problem)
        else:
            require_classifier(self.estimator, "predict_proba")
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
        require_known("estimator", [self.estimator], LEARNERS)
        return validation_for(problem, self.effort, self.device)

    def _held_out(self, problem: Problem) -> Validated:
        """Give out-of-fold probabilities before calibration, which are computed once."""
        if isinstance(self.estimator, str):
            validation = self._validation(problem)
            return Validated(validation.index, fit_candidate(self.estimator, validation).validated)
        cross_validate = partial(held_out_probabilities, self.estimator, problem.training, problem.seed)
        return problem.rows.remember(("held out", self, problem.seed), cross_validate)

    def _validated(self, problem: Problem) -> Validated:
        index, probabilities = self._held_out(problem)
        return Validated(index, self.calibrator_(probabilities) if self.calibrator_ else probabilities)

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
