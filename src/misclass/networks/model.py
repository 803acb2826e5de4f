"""What a network is, how it is asked for, and how it predicts."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from misclass.arrays import Array, in_blocks, softmax
from misclass.errors import require_between, require_count, require_known
from misclass.storable import storable

ACTIVATIONS = ("logistic", "relu")
LOSSES = ("squared", "cross-entropy", "expected-cost")
OPTIMISERS = ("rprop", "adam")
RPROP_GROW, RPROP_SHRINK, RPROP_LEAST, RPROP_MOST = 1.2, 0.5, 1e-6, 50.0
ADAM_MEAN, ADAM_SQUARE, ADAM_FLOOR = 0.9, 0.99, 1e-8
SATURATION = 20.0  # logistic inputs are clipped here in training, which keeps 32-bit gradients normal


@dataclass(frozen=True)
class Settings:
    """The defaults are the first paper's network.

    `squared` is half the squared error of logistic outputs. The other losses have softmax outputs, and for
    `expected-cost` the targets are each answer's cost. Rprop takes the whole batch; Adam takes fixed
    batches in a new order each epoch, at a rate that falls linearly to zero.
    """

    hidden: tuple[int, ...] = (10,)
    activation: str = "logistic"
    loss: str = "squared"
    optimiser: str = "rprop"
    epochs: int = 200
    step: float = 0.07
    weight_decay: float = 0.0
    batch: int = 128

    def __post_init__(self) -> None:
        for units in self.hidden:
            require_count("hidden_units", units)
        require_known("activation", [self.activation], ACTIVATIONS)
        require_known("loss", [self.loss], LOSSES)
        require_known("optimiser", [self.optimiser], OPTIMISERS)
        require_count("epochs", self.epochs)
        require_between("learning_rate", self.step, 1e-12, RPROP_MOST)
        require_between("weight_decay", self.weight_decay, 0)


@storable("network")
@dataclass
class Network:
    """Trained weights. A layer has a row for each unit, whose last entry is the bias."""

    layers: list[Array]
    activation: str
    logistic_outputs: bool

    def probabilities(self, x: Array) -> Array:
        """The outputs, divided by their sum."""
        return in_blocks(self._block, x)

    def _block(self, x: Array) -> Array:
        values = x.astype(np.float64)
        for depth, layer in enumerate(self.layers):
            if depth:
                values = expit(values) if self.activation == "logistic" else np.maximum(values, 0)
            values = values @ layer[:, :-1].T + layer[:, -1]
        return softmax(log_expit(values) if self.logistic_outputs else values)


class Examples(NamedTuple):
    """Training rows. A weight of 2 is the row twice."""

    x: Array
    targets: Array
    weight: Array


@dataclass(eq=False)
class Job:
    """A network to train. The examples are built when its turn comes, which bounds memory."""

    examples: Callable[[], Examples]
    settings: Settings
    seed: int
    start: Network | None = None
    trained: Network | None = None

    @property
    def network(self) -> Network:
        """The result, once an engine has trained it."""
        assert self.trained is not None
        return self.trained


class Start(NamedTuple):
    """All that an engine needs, with every random choice made."""

    examples: Examples  # with weights whose mean is 1
    layers: list[Array]
    visits: Array  # for Adam, the order of the batches over all epochs


def begin(job: Job) -> Start:
    """Build a job's examples and draw its first weights."""
    (x, targets, weight), settings = job.examples(), job.settings
    rng = np.random.default_rng(job.seed)
    sizes = [x.shape[1], *settings.hidden, targets.shape[1]]
    drawn = [rng.uniform(-1, 1, (units, inputs + 1)) / inputs**0.5 for inputs, units in pairwise(sizes)]
    layers = [layer.astype(np.float32) for layer in (job.start.layers if job.start else drawn)]
    visits = np.zeros(0, np.int64)
    if settings.optimiser == "adam":
        order = rng.permutation(len(x))
        x, targets, weight = x[order], targets[order], weight[order]
        batches = np.arange(-(-len(x) // settings.batch))
        visits = rng.permuted(np.tile(batches, (settings.epochs, 1)), axis=1).ravel()
    return Start(Examples(x, targets, (weight / weight.mean()).astype(np.float32)), layers, visits)
