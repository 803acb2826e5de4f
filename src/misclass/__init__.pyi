from .comparison.workflow import Comparison, compare
from .costs.matrix import CostMatrix
from .datasets.loading import load_dataset
from .errors import MisclassError, MisclassWarning
from .methods.auto import AutoClassifier
from .methods.baselines import ConstantClassifier, CostBlindClassifier
from .methods.boosting import AdaMECClassifier, CostBoostClassifier
from .methods.cost_loss import CostLossNetworkClassifier
from .methods.min_risk import MinimumRiskClassifier
from .methods.networks import (
    BaggedEnsembleClassifier,
    BPClassifier,
    HardEnsembleClassifier,
    OverSamplingClassifier,
    SMOTEClassifier,
    SoftEnsembleClassifier,
    ThresholdMovingClassifier,
    UnderSamplingClassifier,
)
from .methods.reductions import GBSEClassifier, MetaCostClassifier, RescaleClassifier
from .methods.registry import make_classifier
from .methods.samplers import CostOverSampler, CostSMOTE, CostUnderSampler
from .methods.storage import load, load_folds, save

__version__: str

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
