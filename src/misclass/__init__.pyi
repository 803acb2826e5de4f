from .comparison.api import compare
from .comparison.result import Comparison
from .costs.limits import Limit
from .costs.matrix import CostMatrix
from .datasets.loading import load_dataset
from .errors import MisclassError, MisclassWarning
from .methods.auto import AutoClassifier
from .methods.baselines import ConstantClassifier, CostBlindClassifier
from .methods.boosting import AdaMECClassifier, CostBoostClassifier
from .methods.cost_loss import CostLossNetworkClassifier
from .methods.gbse import GBSEClassifier
from .methods.metacost import MetaCostClassifier
from .methods.min_risk import MinimumRiskClassifier
from .methods.networks.ensembles import BaggedEnsembleClassifier, HardEnsembleClassifier, SoftEnsembleClassifier
from .methods.networks.plain import BPClassifier, ThresholdMovingClassifier
from .methods.networks.resampled import OverSamplingClassifier, SMOTEClassifier, UnderSamplingClassifier
from .methods.registry import make_classifier
from .methods.rescale import RescaleClassifier
from .methods.samplers import CostOverSampler, CostSMOTE, CostUnderSampler
from .methods.scores import ScoresClassifier
from .methods.scoring import cost_scorer
from .methods.storage import load, load_folds, save
from .monitoring.api import evaluate
from .monitoring.result import Evaluation
from .studies.api import Study, study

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
    "Evaluation",
    "GBSEClassifier",
    "HardEnsembleClassifier",
    "Limit",
    "MetaCostClassifier",
    "MinimumRiskClassifier",
    "MisclassError",
    "MisclassWarning",
    "OverSamplingClassifier",
    "RescaleClassifier",
    "SMOTEClassifier",
    "ScoresClassifier",
    "SoftEnsembleClassifier",
    "Study",
    "ThresholdMovingClassifier",
    "UnderSamplingClassifier",
    "compare",
    "cost_scorer",
    "evaluate",
    "load",
    "load_dataset",
    "load_folds",
    "make_classifier",
    "save",
    "study",
]
