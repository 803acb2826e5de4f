"""Logistic regression and a weight-decayed network, both on the network engine."""

from dataclasses import dataclass

import numpy as np

from misclass.arrays import Array, in_blocks
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.base import Candidate, Validation
from misclass.networks.engine import train
from misclass.networks.model import Examples, Job, Network, Settings
from misclass.seeds import derive


@dataclass
class Neural:
    """A network behind its design matrix."""

    design: Design
    network: Network

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        return in_blocks(lambda block: self.network.probabilities(self.design.matrix(block)), x)


def design_matrix(rows: Rows, robust: bool) -> Array:
    """The rows in their own design, computed once."""
    return rows.remember(("matrix", robust), lambda: Design.of(rows, robust).matrix(rows.x))


def fit_network(
    rows: Rows,
    settings: Settings,
    seed: int,
    device: str = "cpu",
    targets: Array | None = None,
    start: Neural | None = None,
) -> Neural:
    """One network on the robust design; by default its targets are the classes."""
    wanted = np.eye(rows.n_classes, dtype=np.float32)[rows.y] if targets is None else targets
    job = Job(
        lambda: Examples(design_matrix(rows, True), wanted, rows.weight),
        settings,
        seed,
        start.network if start else None,
    )
    train([job], device)
    return Neural(Design.of(rows, True), job.network)


def logistic(validation: Validation) -> Candidate:
    """Multinomial logistic regression, with its penalty chosen on the validation rows."""

    def fit(rows: Rows, penalty: float, _: int) -> Neural:
        settings = Settings((), loss="cross-entropy", epochs=150, step=0.02, weight_decay=penalty / len(rows))
        return fit_network(rows, settings, validation.seed)

    penalties = [100, 25, 6, 1.5, 0.4, 0.1] if len(validation.rows) < 20_000 else [10, 0.3]
    return validation.search(fit, penalties, refit=True)


def network_settings(rows: int, effort: float, penalty: float) -> Settings:
    """A ReLU network whose size and length of training suit the number of rows."""
    batch = 64 if rows < 2000 else 128 if rows < 50_000 else 256
    steps = np.clip(rows * 0.4, 400, 6000) * effort**0.7
    epochs = max(3, round(steps / np.ceil(rows / batch)))
    hidden = (60,) if rows < 600 else (80, 40) if rows < 3000 else (120, 60)
    return Settings(hidden, "relu", "cross-entropy", "adam", epochs, 0.01, penalty / rows, batch)


def network(validation: Validation, device: str = "cpu") -> Candidate:
    """A ReLU network, with its weight decay chosen on the validation rows."""

    def fit(rows: Rows, penalty: float, fold: int) -> Neural:
        settings = network_settings(len(validation.rows), validation.effort, penalty)
        return fit_network(rows, settings, derive(validation.seed, "network", fold), device)

    return validation.search(fit, [30, 10, 3, 1, 0.25])
