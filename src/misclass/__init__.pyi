from .datasets.recipes import load_dataset
from .decision.costs.matrix import CostMatrix
from .decision.limits import Limit
from .errors import MisclassError, MisclassWarning
from .estimators.auto import AutoClassifier
from .estimators.base import CostClassifier
from .estimators.baselines import ConstantClassifier, CostBlindClassifier
from .estimators.literature.cost_loss import CostLossNetworkClassifier
from .estimators.literature.gbse import GBSEClassifier
from .estimators.literature.metacost import MetaCostClassifier
from .estimators.literature.rescale import RescaleClassifier
from .estimators.literature.yin import AdaMECClassifier, CostBoostClassifier
from .estimators.literature.zhou_liu.ensembles import (
    BaggedEnsembleClassifier,
    HardEnsembleClassifier,
    SoftEnsembleClassifier,
)
from .estimators.literature.zhou_liu.plain import BPClassifier, ThresholdMovingClassifier
from .estimators.literature.zhou_liu.resampled import OverSamplingClassifier, SMOTEClassifier, UnderSamplingClassifier
from .estimators.literature.zhou_liu.samplers import CostOverSampler, CostSMOTE, CostUnderSampler
from .estimators.min_risk import MinimumRiskClassifier
from .estimators.registry import make_classifier
from .estimators.scorecard import ScorecardClassifier
from .estimators.scorer import cost_scorer
from .estimators.scores import ScoresClassifier
from .estimators.uplift import SingleActionClassifier, UpliftClassifier
from .papers.api import Study, study
from .persistence.storage import load, load_folds, save
from .sql.query import to_sql
from .workflows.compare.api import compare
from .workflows.compare.result import Comparison
from .workflows.evaluate.api import evaluate
from .workflows.evaluate.result import Evaluation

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
    "CostClassifier",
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
    "ScorecardClassifier",
    "ScoresClassifier",
    "SingleActionClassifier",
    "SoftEnsembleClassifier",
    "Study",
    "ThresholdMovingClassifier",
    "UnderSamplingClassifier",
    "UpliftClassifier",
    "compare",
    "cost_scorer",
    "evaluate",
    "load",
    "load_dataset",
    "load_folds",
    "make_classifier",
    "save",
    "study",
    "to_sql",
]
