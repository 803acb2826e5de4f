"""Our own classes as a user's estimator may hold them, under their present and their former names.

skops names a class by its module. We look ours up by the class's name alone, so a class may move to another module
at any time. A class that is renamed needs an entry in `_RENAMED`.
"""

from typing import Any

import misclass
from misclass._utils.names import KnownNames
from misclass._utils.storable import PARTS
from misclass.data.features.kinds.base import Feature
from misclass.data.features.kinds.hidden_names import CategoryNames
from misclass.decision.costs.formula import Formula
from misclass.decision.costs.matrix import CostMatrix
from misclass.estimators.base import CostClassifier
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.estimators.external.trial_rows import TrialRows
from misclass.estimators.registry import METHODS
from misclass.estimators.scorer import CostScorer
from misclass.estimators.scores import ScoresClassifier
from misclass.estimators.uplift import SingleActionClassifier, UpliftClassifier
from misclass.learners.boosted_trees import Trees
from misclass.learners.kernel_ridge import Landmarks

# From a former name to the present one. A former name is never given to another class.
_RENAMED = {
    "Deriving": "DerivedModel",
    "Foreign": "UserModel",
    "Platt": "CalibratedVote",
    "Ramps": "LinearSplines",
    "Recall": "ExactMatchLookup",
    "Scorer": "TargetEncoder",
    "Votes": "WeightedVote",
}

# What estimators and storable parts hold beside their stored fields.
_HELPERS = [CategoryNames, CostMatrix, CostScorer, Feature, Formula, KnownNames, Landmarks, Trees, TrialRows]


def estimator_classes() -> dict[str, type[CostClassifier]]:
    """Give the estimators that can be saved, by name."""
    estimators = [method.estimator for method in METHODS.values()]
    estimators += [ScoresClassifier, ForeignClassifier, UpliftClassifier, SingleActionClassifier]
    return {estimator.__name__: estimator for estimator in estimators}


def harmless_types() -> dict[str, type]:
    """Give our classes that any saved model may build without the user's trust, by name."""
    return {ours.__name__: ours for ours in [*PARTS.values(), *estimator_classes().values(), *_HELPERS]}


def find_ours(name: str) -> Any:
    """Find one of our classes or public functions by a dotted name that it has or once had. Others give None."""
    module, _, short_name = name.rpartition(".")
    if module.partition(".")[0] != "misclass":
        return None
    short_name = _RENAMED.get(short_name, short_name)
    public = getattr(misclass, short_name) if short_name in misclass.__all__ else None
    return harmless_types().get(short_name, public)


def present_name(name: str) -> str:
    """Bring a dotted name up to date. One that is not ours stays as it is."""
    ours = find_ours(name)
    return dotted_name(ours) if ours else name


def dotted_name(definition: Any) -> str:
    """Name a class or function as skops does."""
    return f"{definition.__module__}.{definition.__name__}"
