"""Find the classifier that costs least, and show the evidence.

The public names load on first use, so importing the package is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from misclass.costs.matrix import CostMatrix
    from misclass.datasets.loading import load_dataset
    from misclass.errors import MisclassError, MisclassWarning
    from misclass.methods.auto import AutoClassifier
    from misclass.methods.baselines import ConstantClassifier, CostBlindClassifier
    from misclass.methods.boosting import AdaMECClassifier, CostBoostClassifier
    from misclass.methods.cost_loss import CostLossNetworkClassifier
    from misclass.methods.min_risk import MinimumRiskClassifier
    from misclass.methods.networks import (
        BaggedEnsembleClassifier,
        BPClassifier,
        HardEnsembleClassifier,
        OverSamplingClassifier,
        SMOTEClassifier,
        SoftEnsembleClassifier,
        ThresholdMovingClassifier,
        UnderSamplingClassifier,
    )
    from misclass.methods.reductions import GBSEClassifier, MetaCostClassifier, RescaleClassifier
    from misclass.methods.registry import make_classifier
    from misclass.methods.samplers import CostOverSampler, CostSMOTE, CostUnderSampler
    from misclass.methods.storage import load, load_folds, save
    from misclass.workflows.comparing import Comparison, compare

_HOMES = {
    "costs.matrix": "CostMatrix",
    "datasets.loading": "load_dataset",
    "errors": "MisclassError MisclassWarning",
    "methods.auto": "AutoClassifier",
    "methods.baselines": "ConstantClassifier CostBlindClassifier",
    "methods.boosting": "AdaMECClassifier CostBoostClassifier",
    "methods.cost_loss": "CostLossNetworkClassifier",
    "methods.min_risk": "MinimumRiskClassifier",
    "methods.networks": "BaggedEnsembleClassifier BPClassifier HardEnsembleClassifier OverSamplingClassifier "
    "SMOTEClassifier SoftEnsembleClassifier ThresholdMovingClassifier UnderSamplingClassifier",
    "methods.reductions": "GBSEClassifier MetaCostClassifier RescaleClassifier",
    "methods.registry": "make_classifier",
    "methods.samplers": "CostOverSampler CostSMOTE CostUnderSampler",
    "methods.storage": "load load_folds save",
    "workflows.comparing": "Comparison compare",
}

__all__ = [
    "AdaMECClassifier",
    "AutoClassifier",
    "BPClassifier",
    "BaggedEnsembleClassifier",
    "Comparison",
    "ConstantClassifier",
    "CostBlindClassifier",
    "CostBoostClassifier",
    "CostLossNetworkClassifier",
    "CostMatrix",
    "CostOverSampler",
    "CostSMOTE",
    "CostUnderSampler",
    "GBSEClassifier",
    "HardEnsembleClassifier",
    "MetaCostClassifier",
    "MinimumRiskClassifier",
    "MisclassError",
    "MisclassWarning",
    "OverSamplingClassifier",
    "RescaleClassifier",
    "SMOTEClassifier",
    "SoftEnsembleClassifier",
    "ThresholdMovingClassifier",
    "UnderSamplingClassifier",
    "compare",
    "load",
    "load_dataset",
    "load_folds",
    "make_classifier",
    "save",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"misclass.{module}"), name)
    raise AttributeError(f"module 'misclass' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
