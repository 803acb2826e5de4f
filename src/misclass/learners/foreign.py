"""A user's own scikit-learn classifier, as a learner inside our methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from misclass.arrays import Array
from misclass.errors import MisclassError
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.base import Constant, Model


def require_classifier(estimator: Any, method: str = "predict") -> None:
    """Refuse what cannot be fitted and then asked by `method`."""
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("get_params", "fit", method)):
        raise MisclassError(f"estimator must be a scikit-learn classifier with {method}, not {estimator!r}.")


def weight_argument(estimator: Any) -> str | None:
    """The name under which `fit` takes row weights, if it does."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := weight_argument(last)) and f"{name}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def seeded(estimator: Any, seed: int) -> Any:
    """Give the estimator, and those inside it, this seed where they have none."""
    params = estimator.get_params()
    unseeded = [name for name, value in params.items() if name.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(unseeded, seed % 2**31))


def fit_copy(estimator: Any, X: Any, y: Array, weight: Array | None, seed: int) -> Any:
    """Fit a clone, seeded where it has no seed. One that takes no weights gets a sample drawn by them."""
    copy = seeded(clone(estimator), seed)
    if weight is None:
        return copy.fit(X, y)
    if argument := weight_argument(copy):
        return copy.fit(X, y, **{argument: weight})
    drawn = np.random.default_rng(seed).choice(len(y), len(y), p=weight / weight.sum())
    drawn = np.append(drawn, np.unique(y, return_index=True)[1])  # so that no class is lost
    return copy.fit(X.take(drawn, axis=0), y[drawn])


def relative(weight: Array) -> Array | None:
    """Weights whose mean is 1, so that a penalty keeps its strength; None if they are all equal."""
    return weight / weight.mean() if np.ptp(weight) else None


def unscaled(design: Design, x: Array, estimator: Any) -> Array:
    """Numbers as they are and categories one-hot. Missing numbers stay so if the estimator accepts that."""
    matrix, numbers = design.matrix(x).astype(np.float64), x[:, design.numeric]
    if not (hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan):
        numbers = np.where(np.isnan(numbers), design.scaling[0], numbers)
    matrix[:, : len(design.numeric)] = numbers
    return matrix


@dataclass
class Foreign:
    """A fitted classifier whose labels are class numbers."""

    design: Design
    estimator: Any
    classes: int

    def probabilities(self, x: Array) -> Array:
        """Its probabilities, or else its votes."""
        matrix, found = unscaled(self.design, x, self.estimator), np.zeros((len(x), self.classes))
        if hasattr(self.estimator, "predict_proba"):
            found[:, self.estimator.classes_] = self.estimator.predict_proba(matrix)
        else:
            found[np.arange(len(x)), self.estimator.predict(matrix)] = 1
        return found


def fit_learner(estimator: Any, rows: Rows, seed: int, **gbdt_settings: Any) -> Model:
    """The user's estimator, or gradient boosting if that is None. Rows of one class give a constant."""
    if (rows.counts() > 0).sum() == 1:
        return Constant(rows.priors())
    if estimator is None:
        from misclass.learners.gbdt import fit_gbdt

        return fit_gbdt(rows, seed, **gbdt_settings)[0]
    require_classifier(estimator)
    design = Design.of(rows)
    fitted = fit_copy(estimator, unscaled(design, rows.x, estimator), rows.y, relative(rows.weight), seed)
    return Foreign(design, fitted, rows.n_classes)
