"""Turning scores into calibrated probabilities, by the log score on rows that the models never saw."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from misclass.arrays import Array, normalised, softmax
from misclass.features.rows import Rows


def fit_scores(scores: Array, rows: Rows, pull: float, bias_pull: float) -> tuple[float, Array]:
    """The slope and the biases that make `softmax(slope * scores + bias)` fit the classes.

    The slope is not negative and is pulled towards 1, the biases towards 0. The pulls are fixed, so the rows
    outweigh them as they grow in number.
    """
    weight, truth = rows.weight / rows.weight.mean(), (np.arange(len(rows)), rows.y)
    start, pulls = np.append(1.0, np.zeros(rows.n_classes)), np.append(pull, np.full(rows.n_classes, bias_pull))

    def objective(values: Array) -> tuple[float, Array]:
        error = softmax(values[0] * scores + values[1:])
        loss = -np.log(error[truth] + 1e-300) @ weight + pulls @ (values - start) ** 2 / 2
        error[truth] -= 1
        error *= weight[:, None]
        return loss, np.append((scores * error).sum(), error.sum(axis=0)) + pulls * (values - start)

    bounds = [(0, None), *[(None, None)] * rows.n_classes]
    found = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-7}).x
    return float(found[0]), found[1:]


@dataclass
class Sigmoid:
    """Platt scaling of the log odds; with many classes, a temperature and a bias for each."""

    slope: float
    bias: Array
    floor: float  # added to each probability, so that a zero can be overruled

    @classmethod
    def learn(cls, probabilities: Array, rows: Rows, pull: float = 5.0, floor: float = 1e-3) -> "Sigmoid":
        """Fit to validation probabilities. With few rows, little is changed."""
        floor = min(floor, 3 / len(rows)) / rows.n_classes
        return cls(*fit_scores(np.log(probabilities + floor), rows, pull, pull), floor)

    def __call__(self, probabilities: Array) -> Array:
        """The calibrated probabilities."""
        return softmax(np.log(probabilities + self.floor) * self.slope + self.bias)


@dataclass
class Isotonic:
    """A rising curve for each class, as its corners."""

    corners: list[Array]

    @classmethod
    def learn(cls, probabilities: Array, rows: Rows) -> "Isotonic":
        """Fit to validation probabilities."""
        from sklearn.isotonic import IsotonicRegression

        fits = [IsotonicRegression().fit(own, rows.y == k, rows.weight) for k, own in enumerate(probabilities.T)]
        return cls([np.array([fit.X_thresholds_, fit.y_thresholds_]) for fit in fits])

    def __call__(self, probabilities: Array) -> Array:
        """The calibrated probabilities."""
        pairs = zip(probabilities.T, self.corners, strict=True)
        return normalised(np.column_stack([np.interp(own, *corners) for own, corners in pairs]))


CALIBRATIONS: dict[str, type[Sigmoid] | type[Isotonic]] = {"sigmoid": Sigmoid, "isotonic": Isotonic}
