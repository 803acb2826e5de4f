"""A fitted model's typical values. One that was saved in format 1 has none, so its parts are asked."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.boosting.bins import Bins
from misclass.costs.policy import Policy
from misclass.features.design import Design
from misclass.features.typical import N_TYPICAL, Replacer, TypicalValues
from misclass.learners.gbdt import Gbdt
from misclass.methods.base import CostClassifier

_COMMONEST_CATEGORY = 0


def replacer_for(model: CostClassifier, frame: pd.DataFrame, policy: Policy) -> Replacer:
    """Prepare to replace cells of aligned rows by the model's typical values."""
    typical = model.typical_values_ or _recovered(model)
    return Replacer(frame, model.encoder_, typical, policy.costs.columns)


def _recovered(model: CostClassifier) -> TypicalValues:
    """Give each column one typical value: the commonest category, or a middle that a part of the model remembers."""
    levels = model.encoder_.levels
    middles = np.where(levels > 0, _COMMONEST_CATEGORY, np.nan)
    for remembered in _middles_in(model.model_):
        for feature, middle in remembered.items():
            if feature < len(middles) and np.isnan(middles[feature]):  # GBSE adds a feature of its own
                middles[feature] = middle
        if not np.isnan(middles).any():
            break
    return TypicalValues(np.tile(middles, (N_TYPICAL, 1)), in_formulas={})


def _middles_in(part: object) -> Iterator[dict[int, float]]:
    """Yield the middle of some features from each part that scales or splits them."""
    match part:
        case Design():
            middles = part.tails[0] if len(part.tails) else part.means
            yield dict(zip(part.numeric, middles, strict=True))
        case Bins():
            yield _medians(dict(enumerate(np.split(part.edges, part.ends[:-1]))))
        case Gbdt():
            yield _medians(_thresholds(part))
        case list():
            for member in part:
                yield from _middles_in(member)
        case _ if dataclasses.is_dataclass(part):
            for field in dataclasses.fields(part):
                yield from _middles_in(getattr(part, field.name))


def _thresholds(gbdt: Gbdt) -> dict[int, Array]:
    trees = gbdt.trees
    features = trees.features[trees.splits_on_numbers]
    thresholds = trees.thresholds[trees.splits_on_numbers]
    return {feature: thresholds[features == feature] for feature in range(trees.n_features)}


def _medians(values_by_feature: dict[int, Array]) -> dict[int, float]:
    return {feature: float(np.median(values)) for feature, values in values_by_feature.items() if len(values)}
