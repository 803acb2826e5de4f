"""Logistic regression, plain and on splines, and a weight-decayed network."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from misclass._utils.arrays import Array, in_blocks
from misclass._utils.storable import storable
from misclass.data.features.design import Design, design_matrix
from misclass.data.features.splines import LinearSplines, spline_matrix
from misclass.data.rows import Rows
from misclass.engines.networks.engine import train
from misclass.engines.networks.model import RESTING_RPROP, Examples, Job, Network, NetworkSettings
from misclass.learners.base import DesignLearner
from misclass.learners.monotone_logistic import fit_monotone_logistic
from misclass.learners.validation import Candidate, Fold, Validation

_ROWS_AT_ONCE = 1024
_NEGLIGIBLE_LOSS = 1e-3  # of the loss of the classes' shares alone


@storable("neural")
@dataclass
class Neural:
    """A network behind its design matrix."""

    design: Design | LinearSplines
    network: Network

    def probabilities(self, x: Array) -> Array:
        """Give the network's outputs, divided by their sum."""
        return in_blocks(lambda block: self.network.probabilities(self.design.matrix(block)), x, _ROWS_AT_ONCE)


def fit_network(
    rows: Rows,
    settings: NetworkSettings,
    seed: int,
    device: str = "cpu",
    targets: Array | None = None,
    start: Neural | None = None,
    on_splines: bool = False,
) -> Neural:
    """Train one network on the robust design.

    Parameters
    ----------
    rows : Rows
        The training rows.
    settings : NetworkSettings
        The network and its training.
    seed : int
        Of the first weights and the order of the batches.
    device : str
        The engine.
    targets : ndarray of shape (n_rows, n_outputs), optional
        By default the classes, one-hot.
    start : Neural, optional
        A network to carry on from.
    on_splines : bool
        Whether it also reads each number as linear splines.

    Returns
    -------
    Neural
        The trained network.
    """
    if targets is None:
        targets = np.eye(rows.n_classes, dtype=np.float32)[rows.y]
    examples = Examples(spline_matrix(rows) if on_splines else design_matrix(rows, robust=True), targets, rows.weight)
    job = Job(lambda: examples, settings, seed, start.network if start else None)
    train([job], device)
    return Neural(LinearSplines.of(rows) if on_splines else Design.of(rows, robust=True), job.network)


class LogisticLearner(DesignLearner):
    """Multinomial logistic regression, with its penalty chosen on the validation rows."""

    can_be_monotone = True
    _on_splines = False

    def may_pay(self, validation: Validation) -> bool:
        """Stay out where the splines, which have the same columns and more, are in."""
        return not LinearSplines.suit(validation.rows)

    def fit(self, validation: Validation) -> Candidate:
        """Try weaker and weaker penalties, each from the weights of the one before."""
        latest: dict[int, Neural] = {}

        def fit_fold(fold: Fold, penalty: float) -> Neural:
            start = latest.get(fold.number)
            if fold.train.monotone:
                latest[fold.number] = _fit_monotone(fold.train, penalty, start, self._on_splines)
            else:
                settings = _logistic_settings(fold.train, penalty)
                latest[fold.number] = fit_network(
                    fold.train, settings, validation.seed, start=start, on_splines=self._on_splines
                )
            return latest[fold.number]

        penalties = [100, 25, 6, 1.5, 0.4, 0.1] if len(validation.rows) < 20_000 else [10, 0.3]
        return validation.search(fit_fold, penalties, refit=True)


def _fit_monotone(rows: Rows, penalty: float, start: Neural | None, on_splines: bool) -> Neural:
    """Give a monotone number's column, and each piece of its spline, a weight of the number's sign."""
    design = Design.of(rows, robust=True)
    signs = np.zeros(design.width)
    signs[: len(design.numeric)] = [rows.monotone.get(feature, 0) for feature in design.numeric.tolist()]
    if on_splines:
        signs = np.append(signs, signs[LinearSplines.of(rows).columns])

    matrix = spline_matrix(rows) if on_splines else design_matrix(rows, robust=True)
    network = fit_monotone_logistic(matrix, rows, signs, penalty, start.network if start else None)
    return Neural(LinearSplines.of(rows) if on_splines else design, network)


def _logistic_settings(rows: Rows, penalty: float) -> NetworkSettings:
    """Stop when little is left to gain: at most the squared gradient over twice the least curvature."""
    weight_decay = penalty / len(rows)
    priors = rows.priors()[rows.counts() > 0]
    curvature = min(weight_decay, priors.min())  # of a weight, and of the rarest class's bias
    longest_gradient = math.sqrt(2 * curvature * _NEGLIGIBLE_LOSS * entr(priors).sum())
    rule = RESTING_RPROP._replace(negligible_gradient=2 * longest_gradient / rows.n_classes)
    return NetworkSettings(
        hidden=(), loss="cross-entropy", epochs=150, step=0.02, weight_decay=weight_decay, rprop=rule
    )


class SplinesLearner(LogisticLearner):
    """Logistic regression in which each number has a piecewise linear curve of its own."""

    _on_splines = True

    def may_pay(self, validation: Validation) -> bool:
        """Stay out where there are no numbers, or very many."""
        return LinearSplines.suit(validation.rows)


class NetworkLearner(DesignLearner):
    """A ReLU network, with its weight decay chosen on the validation rows."""

    def fit(self, validation: Validation) -> Candidate:
        """Try weaker and weaker decay."""

        def fit_fold(fold: Fold, penalty: float) -> Neural:
            settings = network_settings(len(validation.rows), validation.effort, penalty)
            return fit_network(fold.train, settings, validation.seed_for("network", fold), validation.device)

        return validation.search(fit_fold, [30, 10, 3, 1, 0.25])


def network_settings(n_rows: int, effort: float, penalty: float) -> NetworkSettings:
    """Describe a ReLU network whose size and length of training suit the number of rows."""
    batch = _batch_size(n_rows)
    steps = np.clip(n_rows * 0.4, 400, 6000) * effort**0.7
    return NetworkSettings(
        hidden=_hidden_units(n_rows),
        activation="relu",
        loss="cross-entropy",
        optimiser="adam",
        epochs=max(3, round(steps / math.ceil(n_rows / batch))),
        step=0.01,
        weight_decay=penalty / n_rows,
        batch=batch,
    )


def _batch_size(n_rows: int) -> int:
    if n_rows < 2000:
        return 64
    return 128 if n_rows < 50_000 else 256


def _hidden_units(n_rows: int) -> tuple[int, ...]:
    if n_rows < 600:
        return (60,)
    return (80, 40) if n_rows < 3000 else (120, 60)
