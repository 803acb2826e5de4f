"""Logistic regression of two classes in which some weights have a given sign. The network engine has no bounds."""

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_expit

from misclass._utils.arrays import Array
from misclass._utils.deadlines import checkpoint
from misclass.data.rows import Rows
from misclass.engines.networks.model import Network

_STOPPING = {"maxiter": 200, "ftol": 1e-7}


def fit_monotone_logistic(
    matrix: Array, rows: Rows, signs: Array, penalty: float, start: Network | None = None
) -> Network:
    """Minimise the penalised log loss by L-BFGS-B. Each step keeps to the signs, so they hold however it ends.

    Parameters
    ----------
    matrix : ndarray of shape (n_rows, n_columns)
        The inputs, in 32-bit floats.
    rows : Rows
        Their classes and weights.
    signs : ndarray of shape (n_columns,)
        1 where a column may speak only for the second class, -1 only for the first, and 0 for either.
    penalty : float
        The weight decay times the number of rows, as for the engine's logistic regression.
    start : Network, optional
        An earlier result to carry on from.

    Returns
    -------
    Network
        Without hidden layers. Each class has half of the log odds, as the engine's weight decay would leave it.
    """
    weight = rows.relative_weight()
    class_signs = 2.0 * rows.y - 1

    def loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        checkpoint()
        slopes, bias = parameters[:-1], parameters[-1]
        log_odds = (matrix @ slopes.astype(np.float32)).astype(float) + bias
        loss = -log_expit(class_signs * log_odds) @ weight + penalty * slopes @ slopes / 4
        residuals = (expit(log_odds) - rows.y) * weight
        return loss, np.append(residuals.astype(np.float32) @ matrix + penalty * slopes / 2, residuals.sum())

    with_bias = np.append(signs, 0)
    bounds = Bounds(np.where(with_bias > 0, 0, -np.inf), np.where(with_bias < 0, 0, np.inf))
    first = 2.0 * start.layers[0][1].astype(float) if start else np.zeros(len(with_bias))
    best = minimize(loss_and_gradient, first, jac=True, bounds=bounds, method="L-BFGS-B", options=_STOPPING).x
    return Network([np.outer([-0.5, 0.5], best).astype(np.float32)], "logistic", logistic_outputs=False)
