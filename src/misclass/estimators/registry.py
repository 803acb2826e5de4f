"""The one table from a method's name to its estimator. An entry here puts a method everywhere."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from misclass._utils.aliases import SeedLike
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import CostsLike
from misclass.errors import require_known
from misclass.estimators.auto import AutoClassifier
from misclass.estimators.base import CostClassifier
from misclass.estimators.baselines import ConstantClassifier, CostBlindClassifier
from misclass.estimators.literature.cost_loss import CostLossNetworkClassifier
from misclass.estimators.literature.gbse import GBSEClassifier
from misclass.estimators.literature.metacost import MetaCostClassifier
from misclass.estimators.literature.rescale import RescaleClassifier
from misclass.estimators.literature.yin import AdaMECClassifier, CostBoostClassifier
from misclass.estimators.literature.zhou_liu.ensembles import (
    BaggedEnsembleClassifier,
    HardEnsembleClassifier,
    SoftEnsembleClassifier,
)
from misclass.estimators.literature.zhou_liu.plain import BPClassifier, ThresholdMovingClassifier
from misclass.estimators.literature.zhou_liu.resampled import (
    OverSamplingClassifier,
    SMOTEClassifier,
    UnderSamplingClassifier,
)
from misclass.estimators.min_risk import MinimumRiskClassifier
from misclass.estimators.scorecard import ScorecardClassifier
from misclass.estimators.uplift import UpliftClassifier

# The families.
MINIMUM_RISK = "minimum risk"
BASELINE = "baseline"
NETWORKS = "Zhou & Liu"
BOOSTING = "boosting"
RELATED = "related"
UPLIFT = "uplift"


@dataclass(frozen=True)
class Method:
    """An estimator class, and the parameters that make it this method."""

    family: str
    estimator: type[CostClassifier]
    summary: str
    params: dict[str, Any] = field(default_factory=dict)

    @property
    def rule(self) -> Rule:
        """When its costs enter."""
        return self.estimator(**self.params)._rule

    @property
    def two_classes_only(self) -> bool:
        """Whether more classes are refused."""
        return self.estimator._two_classes_only

    @property
    def uses_class_means(self) -> bool:
        """Whether per-row costs reach it only as their mean for each class."""
        return self.rule not in (Rule.MINIMUM_RISK, Rule.BLIND) and not self.estimator._trains_on_row_costs

    @cached_property
    def parameter_names(self) -> list[str]:
        """Those of the estimator."""
        return list(self.estimator().get_params())

    def accepted(self, params: dict[str, Any]) -> dict[str, Any]:
        """Keep those of the parameters that the estimator has."""
        return {name: value for name, value in params.items() if name in self.parameter_names}


def _boosting(rule: str, summary: str) -> Method:
    return Method(BOOSTING, CostBoostClassifier, summary, {"rule": rule})


def _minimum_risk(learner: str, summary: str) -> Method:
    params = {"estimator": learner, "calibration": "sigmoid"}
    return Method(MINIMUM_RISK, MinimumRiskClassifier, f"minimum risk on {summary}", params)


METHODS = {
    "auto": Method(MINIMUM_RISK, AutoClassifier, "minimum risk on a calibrated blend of diverse learners"),
    "min-risk-gbdt": _minimum_risk("gbdt", "gradient boosting"),
    "min-risk-forest": _minimum_risk("forest", "extra trees"),
    "min-risk-network": _minimum_risk("network", "a weight-decayed network"),
    "min-risk-logistic": _minimum_risk("logistic", "logistic regression"),
    "scorecard": Method(MINIMUM_RISK, ScorecardClassifier, "minimum risk on whole points for bands of a few columns"),
    "constant": Method(BASELINE, ConstantClassifier, "the cheapest single answer"),
    "cost-blind": Method(BASELINE, CostBlindClassifier, "gradient boosting that answers the likeliest class"),
    "bp": Method(NETWORKS, BPClassifier, "the cost-blind network"),
    "over-sampling": Method(NETWORKS, OverSamplingClassifier, "a network on duplicated costly rows"),
    "under-sampling": Method(NETWORKS, UnderSamplingClassifier, "a network on thinned cheap rows"),
    "smote": Method(NETWORKS, SMOTEClassifier, "a network on synthetic costly rows"),
    "threshold-moving": Method(NETWORKS, ThresholdMovingClassifier, "a network's outputs times the costs"),
    "hard-ensemble": Method(NETWORKS, HardEnsembleClassifier, "the vote of three cost-sensitive networks"),
    "soft-ensemble": Method(NETWORKS, SoftEnsembleClassifier, "the mean of three cost-sensitive networks"),
    "adaboost": _boosting("adaboost", "cost-blind boosting"),
    "adacost": _boosting("adacost", "boosting with a cost adjustment in the exponent"),
    "csb1": _boosting("csb1", "boosting with a cost factor and a fixed step"),
    "csb2": _boosting("csb2", "boosting with a cost factor on AdaBoost's step"),
    "adac1": _boosting("adac1", "boosting with the cost inside the exponent"),
    "adac2": _boosting("adac2", "boosting with the cost outside the exponent"),
    "adac3": _boosting("adac3", "boosting with the cost inside and outside the exponent"),
    "metacost": Method(RELATED, MetaCostClassifier, "one model on rows relabelled by minimum risk"),
    "rescale": Method(RELATED, RescaleClassifier, "class weights from the costs, pairwise if need be"),
    "gbse": Method(RELATED, GBSEClassifier, "boosting on pairs of a row and a label"),
    "cost-loss-network": Method(RELATED, CostLossNetworkClassifier, "a network that minimises expected cost"),
    "adamec": Method(RELATED, AdaMECClassifier, "calibrated AdaBoost, then minimum risk"),
    "bagged-ensemble": Method(RELATED, BaggedEnsembleClassifier, "the soft ensemble on bootstrap samples"),
}

# These learn from the actions that were taken, and so stand on no board with the others.
UPLIFT_METHODS = {
    "uplift": Method(UPLIFT, UpliftClassifier, "a constant effect, blended with effects that differ by row"),
    "uplift-risk": Method(UPLIFT, UpliftClassifier, "a constant effect, which ranks by risk", {"members": []}),
    "uplift-linear": Method(UPLIFT, UpliftClassifier, "effects that change along many columns", {"members": "linear"}),
    "uplift-sparse": Method(UPLIFT, UpliftClassifier, "effects that change along a few columns", {"members": "sparse"}),
    "uplift-forest": Method(UPLIFT, UpliftClassifier, "effects that differ between segments", {"members": "forest"}),
    "uplift-gbdt": Method(
        UPLIFT, UpliftClassifier, "effects from trees that also read the action", {"members": "gbdt"}
    ),
}


def all_methods() -> dict[str, Method]:
    """Give every method that `make_classifier` knows."""
    return METHODS | UPLIFT_METHODS


def make_classifier(
    name: str, costs: CostsLike | None = None, random_state: SeedLike | None = None, **params: Any
) -> CostClassifier:
    """Make an unfitted scikit-learn classifier for a method's name.

    Parameters
    ----------
    name : str
        Such as ``"auto"``, ``"adac2"`` or ``"uplift"``. The command ``misclass methods`` lists them all.
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    **params : dict
        Further parameters of the method's class.

    Returns
    -------
    classifier
        One of the estimators of this package.

    Examples
    --------
    >>> from misclass import make_classifier
    >>> make_classifier("adac2", costs={"good": {"bad": 1}, "bad": {"good": 5}}, n_estimators=50).n_estimators
    50
    """
    require_known("method", [name], all_methods())
    method = all_methods()[name]
    require_known(f"parameter of {name}", params, method.parameter_names)
    return method.estimator(costs=costs, random_state=random_state, **(method.params | params))
