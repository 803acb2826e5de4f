"""A user's own scikit-learn classifier, as a learner inside our methods."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from misclass._utils.aliases import Classifier
from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.design import Design
from misclass.data.rows import Rows
from misclass.errors import MisclassError
from misclass.learners.gbdt import fit_gbdt
from misclass.learners.models import Constant, Model

_LONGEST_CAUSE = 300  # characters


def describe_error(error: BaseException) -> str:
    """Word an error of the user's code as a sentence, with the last line of a file in the working folder."""
    message = " ".join(str(error).split())[:_LONGEST_CAUSE].rstrip(".")
    location = ""
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        is_library = "site-packages" in path.parts or path.is_relative_to(Path(__file__).parents[1])
        if path.is_relative_to(Path.cwd()) and not is_library:
            location = f" ({path.relative_to(Path.cwd())}, line {frame.lineno})"
    return f"{type(error).__name__}: {message}{location}."


def require_classifier(estimator: object, method: str = "predict") -> None:
    """Refuse what cannot be fitted and then asked by `method`."""
    has_methods = all(hasattr(estimator, name) for name in ("get_params", "fit", method))
    if isinstance(estimator, type) or not has_methods:
        raise MisclassError(f"estimator must be a scikit-learn classifier with {method}, not {estimator!r}.")


def find_fit_keyword(estimator: Classifier, name: str) -> str | None:
    """Give the keyword under which `fit` takes `sample_weight`, `groups` or `time`, or None if it does not."""
    if isinstance(estimator, Pipeline):
        step_name, last_step = estimator.steps[-1]
        inner = find_fit_keyword(last_step, name)
        return f"{step_name}__{inner}" if inner else None
    return name if has_fit_parameter(estimator, name) else None


def set_seeds(estimator: Any, seed: int) -> Any:
    """Give the estimator, and those inside it, this seed where they have none."""
    params = estimator.get_params()
    unseeded = [name for name, value in params.items() if name.endswith("random_state") and value is None]
    estimator.set_params(**dict.fromkeys(unseeded, seed % 2**31))  # a frozen one returns nothing
    return estimator


def fit_arguments(estimator: Classifier, **per_row: Array | None) -> dict[str, Array]:
    """Keep those of `sample_weight`, `groups` and `time` that are given and that `fit` takes, under its keywords."""
    arguments = {}
    for name, values in per_row.items():
        keyword = find_fit_keyword(estimator, name)
        if keyword and values is not None:
            arguments[keyword] = values
    return arguments


def fit_clone(estimator: Classifier, X: Any, y: Array, rows: Rows, seed: int, weight: Array | None) -> Any:
    """Fit a clone of a user's estimator.

    Parameters
    ----------
    estimator : classifier
        Stays as it is.
    X : DataFrame or ndarray
        The rows, in the form that the estimator reads.
    y : ndarray of shape (n_rows,)
        Their labels.
    rows : Rows
        The same rows, whose groups or times are passed on if the estimator takes them.
    seed : int
        For an estimator that has none.
    weight : ndarray of shape (n_rows,) or None
        An estimator that takes no weights gets a sample that is drawn by them.

    Returns
    -------
    classifier
        The fitted clone.
    """
    if isinstance(estimator, FrozenEstimator):
        raise MisclassError(
            "This method works by fitting its estimator, so that cannot be frozen. MinimumRiskClassifier takes a "
            "fitted model."
        )
    copy = set_seeds(clone(estimator), seed)
    if weight is not None and not find_fit_keyword(copy, "sample_weight"):
        drawn = _weighted_sample(y, weight, seed)
        return fit_clone(copy, X.take(drawn, axis=0), y[drawn], rows.take(drawn), seed, weight=None)
    return copy.fit(X, y, **fit_arguments(copy, sample_weight=weight, groups=rows.groups, time=rows.time))


def _weighted_sample(y: Array, weight: Array, seed: int) -> Array:
    drawn = np.random.default_rng(seed).choice(len(y), len(y), p=weight / weight.sum())
    _, first_of_each_class = np.unique(y, return_index=True)
    return np.append(drawn, first_of_each_class)  # so that no class is lost


def scale_weights(weight: Array) -> Array | None:
    """Scale weights to a mean of 1, so that a penalty keeps its strength; give None if they are all equal."""
    return weight / weight.mean() if np.ptp(weight) else None


def unscaled_matrix(design: Design, x: Array, estimator: Classifier | None) -> Array:
    """Give numbers as they are and categories one-hot. Missing numbers stay so if the estimator accepts that."""
    numbers = x[:, design.numeric]
    accepts_nan = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan
    if not accepts_nan:
        numbers = np.where(np.isnan(numbers), design.means, numbers)
    matrix = design.matrix(x).astype(np.float64)
    matrix[:, : len(design.numeric)] = numbers
    return matrix


@storable("foreign")
@dataclass
class UserModel:
    """A user's fitted classifier. It knows the classes that it saw as 0, 1, ..., since XGBoost allows no gap."""

    design: Design
    estimator: Any
    seen_classes: Array
    n_classes: int

    def probabilities(self, x: Array) -> Array:
        """Give its probabilities, or else its votes."""
        matrix = unscaled_matrix(self.design, x, self.estimator)
        probabilities = np.zeros((len(x), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.seen_classes[self.estimator.classes_]] = self.estimator.predict_proba(matrix)
        else:
            probabilities[np.arange(len(x)), self.seen_classes[self.estimator.predict(matrix)]] = 1
        return probabilities


def fit_plain_model(estimator: Classifier | None, rows: Rows, seed: int, **gbdt_settings: Any) -> Model:
    """Fit the user's estimator, or gradient boosting if that is None, without tuning or calibration."""
    if np.count_nonzero(rows.counts()) == 1:
        return Constant(rows.priors())
    if estimator is None:
        return fit_gbdt(rows, seed, **gbdt_settings).model
    design = Design.of(rows)
    seen_classes, labels = np.unique(rows.y, return_inverse=True)
    fitted = fit_clone(
        estimator, unscaled_matrix(design, rows.x, estimator), labels, rows, seed, scale_weights(rows.weight)
    )
    return UserModel(design, fitted, seen_classes, rows.n_classes)
