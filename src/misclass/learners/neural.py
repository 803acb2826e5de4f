"""Logistic regression, plain and on splines, and a weight-decayed network, all on the network engine."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misclass.arrays import Array, in_blocks
from misclass.features.design import Design, design_matrix
from misclass.features.ramps import Ramps, ramp_matrix
from misclass.features.rows import Rows
from misclass.learners.base import DesignLearner
from misclass.learners.validation import Candidate, Fold, Validation
from misclass.networks.engine import train
from misclass.networks.model import RESTING_RPROP, Examples, Job, Network, Settings
from misclass.storable import storable

_ROWS_AT_ONCE = 1024


@storable("neural")
@dataclass
class Neural:
    """A network behind its design matrix."""

    design: Design | Ramps
    network: Network

    def probabilities(self, x: Array) -> Array:
        """Give the network's outputs, divided by their sum."""
        return in_blocks(lambda block: self.network.probabilities(self.design.matrix(block)), x, _ROWS_AT_ONCE)


def fit_network(
    rows: Rows,
    settings: Settings,
    seed: int,
    device: str = "cpu",
    targets: Array | None = None,
    start: Neural | None = None,
    on_ramps: bool = False,
) -> Neural:
    """Train one network on the robust design.

    Parameters
    ----------
    rows : Rows
        The training rows.
    settings : Settings
        The network and its training.
    seed : int
        Of the first weights and the order of the batches.
    device : str
        The engine.
    targets : ndarray of shape (n_rows, n_outputs), optional
        By default the classes, one-hot.
    start : Neural, optional
        A network to carry on from.
    on_ramps : bool
        Whether it also reads each number as ramps.

    Returns
    -------
    Neural
        The trained network.
    """
    if targets is None:
        targets = np.eye(rows.n_classes, dtype=np.float32)[rows.y]
    examples = Examples(ramp_matrix(rows) if on_ramps else design_matrix(rows, robust=True), targets, rows.weight)
    job = Job(lambda: examples, settings, seed, start.network if start else None)
    train([job], device)
    return Neural(Ramps.of(rows) if on_ramps else Design.of(rows, robust=True), job.network)


class LogisticLearner(DesignLearner):
    """Multinomial logistic regression, with its penalty chosen on the validation rows."""

    _on_ramps = False

    def fit(self, validation: Validation) -> Candidate:
        """Try weaker and weaker penalties."""

        def fit_fold(fold: Fold, penalty: float) -> Neural:
            weight_decay = penalty / len(fold.train)
            settings = Settings(
                hidden=(), loss="cross-entropy", epochs=150, step=0.02, weight_decay=weight_decay, rprop=RESTING_RPROP
            )
            return fit_network(fold.train, settings, validation.seed, on_ramps=self._on_ramps)

        penalties = [100, 25, 6, 1.5, 0.4, 0.1] if len(validation.rows) < 20_000 else [10, 0.3]
        return validation.search(fit_fold, penalties, refit=True)


class SplinesLearner(LogisticLearner):
    """Logistic regression in which each number has a piecewise linear curve of its own."""

    _on_ramps = True

    def may_pay(self, validation: Validation) -> bool:
        """Stay out where there are no numbers, or very many."""
        return Ramps.suit(validation.rows)


class _NetworkOption(NamedTuple):
    penalty: float
    on_ramps: bool = False


class NetworkLearner(DesignLearner):
    """A ReLU network, with its weight decay and its inputs chosen on the validation rows."""

    def fit(self, validation: Validation) -> Candidate:
        """Try weaker and weaker decay, and go on from the best with ramps."""

        def fit_fold(fold: Fold, option: _NetworkOption) -> Neural:
            settings = network_settings(len(validation.rows), validation.effort, option.penalty)
            seed = validation.seed_for("network", fold)
            return fit_network(fold.train, settings, seed, validation.device, on_ramps=option.on_ramps)

        def on_ramps(option: _NetworkOption) -> _NetworkOption:
            return option._replace(on_ramps=True)

        options = [_NetworkOption(penalty) for penalty in (30, 10, 3, 1, 0.25)]
        return validation.search(fit_fold, options, vary=on_ramps if Ramps.suit(validation.rows) else None)


def network_settings(n_rows: int, effort: float, penalty: float) -> Settings:
    """Describe a ReLU network whose size and length of training suit the number of rows."""
    batch = _batch_size(n_rows)
    steps = np.clip(n_rows * 0.4, 400, 6000) * effort**0.7
    return Settings(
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
