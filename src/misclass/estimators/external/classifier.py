"""A user's bare estimator as one of our models, so that it is compared, saved and served like them."""

from __future__ import annotations

from dataclasses import field
from typing import Any, cast

import numpy as np
import pandas as pd

from misclass._utils.aliases import Classifier
from misclass._utils.names import NOT_FOUND, positions
from misclass.decision.policy import Policy
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.external.inputs import RawTable
from misclass.estimators.external.wrapper import Wrapped, fit_wrapped
from misclass.estimators.query import Outputs, Query
from misclass.estimators.training_data import Problem


@parameters
class ForeignClassifier(CostClassifier):
    """Answers what the user's estimator predicts. The costs only put a price on that.

    Parameters
    ----------
    estimator : classifier
        It gets the table and the labels as they are, or else as numbers.

    Attributes
    ----------
    estimator_ : classifier
        The fitted copy.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    """

    estimator: Classifier = field(kw_only=False)

    _names_its_actions = True

    @property
    def estimator_(self) -> Any:
        """The fitted copy of the user's estimator."""
        return self._wrapped.estimator

    @property
    def _gives_probabilities(self) -> bool:
        return hasattr(self.estimator_, "predict_proba")

    @property
    def _wrapped(self) -> Wrapped:
        return cast(Wrapped, self.model_)

    def _learn(self, problem: Problem) -> Any:
        all_rows = np.arange(len(problem.rows))
        return fit_wrapped(self.estimator, problem.training, all_rows, problem.seed, raw_first=True)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        wrapped = self._wrapped
        codes, answers = pd.factorize(wrapped.answers_of(query), use_na_sentinel=False)
        action_indices = np.array(positions(answers, policy.actions), int)
        if NOT_FOUND in action_indices:
            strangers = answers[action_indices == NOT_FOUND]
            raise MisclassError(f"It gives answers for which there is no cost: {listing(strangers)}.")
        votes = np.eye(len(policy.actions))[action_indices[codes]]

        if hasattr(wrapped.estimator, "predict_proba"):
            return Outputs(wrapped.probabilities_of(query), votes)
        if policy.costs.other_actions:
            return Outputs(np.tile(policy.priors, (len(votes), 1)), votes)
        return Outputs(votes, votes)


def unwrap(model: CostClassifier) -> Any:
    """Give the user's own fitted estimator if it takes the table and gives the labels unaided, and else the model."""
    if not isinstance(model, ForeignClassifier):
        return model
    wrapped = model._wrapped
    is_overruled = model.todays_rule_ is not None or model.never_ or model.requirements_
    needs_no_help = not is_overruled and isinstance(wrapped.inputs, RawTable) and wrapped.numbered_classes is None
    return wrapped.estimator if needs_no_help else model
