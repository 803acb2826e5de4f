"""Turning scores into calibrated probabilities, by the log score on rows that the models never saw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from misclass._utils.arrays import Array, normalise, softmax
from misclass._utils.storable import storable
from misclass.data.rows import Rows


def fit_scores(scores: Array, rows: Rows, pull: float, bias_pull: float) -> tuple[float, Array]:
    """Find the slope and the biases that make ``softmax(slope * scores + bias)`` fit the classes.

    Parameters
    ----------
    scores : ndarray of shape (n_rows, n_classes)
        Such as log probabilities.
    rows : Rows
        Their classes and weights.
    pull, bias_pull : float
        The L2 penalties that pull the slope towards 1 and the biases towards 0. They are fixed, so they matter less
        the more rows there are.

    Returns
    -------
    slope : float
        Never negative.
    bias : ndarray of shape (n_classes,)
        For each class.
    """
    weight = rows.weight / rows.weight.mean()
    truth = (np.arange(len(rows)), rows.y)
    start = np.append(1.0, np.zeros(rows.n_classes))
    pulls = np.append(pull, np.full(rows.n_classes, bias_pull))

    def loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        probabilities = softmax(parameters[0] * scores + parameters[1:])
        moved = parameters - start
        loss = -np.log(probabilities[truth] + 1e-300) @ weight + pulls @ moved**2 / 2

        residuals = probabilities
        residuals[truth] -= 1
        residuals *= weight[:, None]
        gradient = np.append((scores * residuals).sum(), residuals.sum(axis=0))
        return loss, gradient + pulls * moved

    bounds = [(0, None)] + [(None, None)] * rows.n_classes
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-7}).x
    return float(best[0]), best[1:]


@storable("sigmoid")
@dataclass
class Sigmoid:
    """Platt scaling of the log odds; with many classes, a temperature and a bias for each."""

    slope: float
    bias: Array
    floor: float  # added to each probability, so that a zero can be overruled

    @classmethod
    def learn(cls, probabilities: Array, rows: Rows, pull: float = 5.0, floor: float = 1e-3) -> Self:
        """Fit to validation probabilities. With few rows, little is changed."""
        floor = min(floor, 3 / len(rows)) / rows.n_classes
        slope, bias = fit_scores(np.log(probabilities + floor), rows, pull, pull)
        return cls(slope, bias, floor)

    def __call__(self, probabilities: Array) -> Array:
        """Calibrate probabilities."""
        return softmax(np.log(probabilities + self.floor) * self.slope + self.bias)


@storable("isotonic")
@dataclass
class Isotonic:
    """A rising curve for each class."""

    corners: list[Array]  # of each curve: a row of stated probabilities, and a row of calibrated ones

    @classmethod
    def learn(cls, probabilities: Array, rows: Rows) -> Self:
        """Fit to validation probabilities."""
        from sklearn.isotonic import IsotonicRegression

        corners = []
        for label, stated in enumerate(probabilities.T):
            curve = IsotonicRegression().fit(stated, rows.y == label, rows.weight)
            corners.append(np.array([curve.X_thresholds_, curve.y_thresholds_]))
        return cls(corners)

    def __call__(self, probabilities: Array) -> Array:
        """Calibrate probabilities."""
        pairs = zip(probabilities.T, self.corners, strict=True)
        return normalise(np.column_stack([np.interp(stated, *corners) for stated, corners in pairs]))


Calibrator = Sigmoid | Isotonic
CALIBRATIONS: dict[str, type[Calibrator]] = {"sigmoid": Sigmoid, "isotonic": Isotonic}
