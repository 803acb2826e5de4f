"""The model and the costs that the options of `evaluate` name."""

from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import MisclassError, WrongTypeError
from misclass.estimators.base import CostClassifier
from misclass.persistence.storage import load
from misclass.tracking.model_addresses import locate_model
from misclass.workflows.options import EvaluateOptions


class NoNewRowsError(MisclassError):
    """The model was trained on every row of the table."""


def load_model(options: EvaluateOptions) -> CostClassifier:
    """Give the model, from memory or from where it was saved."""
    model: object = options.model
    if isinstance(model, str):
        with locate_model(model) as folder:
            return load(folder, options.trust)
    if not isinstance(model, CostClassifier):
        raise WrongTypeError(
            f"evaluate takes one of misclass's own models, not a {type(model).__name__}. Give a comparison's "
            "deployed_model, or wrap a fitted estimator as MinimumRiskClassifier(FrozenEstimator(...))."
        )
    _ = model.policy_  # which refuses a model that is not fitted
    return model


def read_costs(options: EvaluateOptions, model: CostClassifier) -> CostMatrix:
    """Give the costs of the evaluation, in the order of the model's own."""
    if options.costs is None:
        return model.costs_
    if not isinstance(options.costs, str):
        return model.policy_.read_costs(options.costs)
    costs = CostMatrix.read(options.costs, options.decimal, options.encoding).in_order_of(model.costs_)
    return model.policy_.read_costs(costs) if model.policy_.is_uplift else costs
