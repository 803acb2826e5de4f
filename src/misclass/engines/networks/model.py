"""What a network is, how it is asked for, and how it predicts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from misclass._utils.arrays import Array, in_blocks, softmax
from misclass._utils.storable import storable
from misclass.engines.networks.initialisation import draw_nguyen_widrow_layer, draw_uniform_layer, find_ranges
from misclass.errors import MisclassError, require_between, require_count, require_known

ACTIVATIONS = ("logistic", "relu")
LOSSES = ("squared", "cross-entropy", "expected-cost")
OPTIMISERS = ("rprop", "adam")
FIRST_WEIGHTS = ("nguyen-widrow", "uniform")

# Rprop keeps a step size for each weight. It grows while the gradient keeps its sign, and else shrinks.
RPROP_GROWTH = 1.2
RPROP_SHRINKAGE = 0.5
RPROP_LARGEST_STEP = 50.0

# Adam keeps running means of each weight's gradient and of its square.
ADAM_MEAN_DECAY = 0.9
ADAM_SQUARE_DECAY = 0.99
ADAM_EPSILON = 1e-8

_ROWS_IN_THE_CACHE = 256

SATURATION = 20.0  # logistic inputs are clipped here in training, which keeps 32-bit gradients normal
_BATCH_MULTIPLE = 16  # the fewest rows that the fused engine takes at once


class RpropRule(NamedTuple):
    """Where the variants of Rprop differ.

    Attributes
    ----------
    rests : bool
        Whether a weight stays for one epoch after its gradient changed sign, instead of taking the shorter step.
    smallest_step : float
        No step size falls below this.
    negligible_gradient : float
        Training ends once the gradient's norm is below this. The norm is that of the mean squared error over rows
        and outputs, and so 2 / n_outputs times that of the mean loss.
    """

    rests: bool
    smallest_step: float
    negligible_gradient: float


# MATLAB's, which Zhou and Liu used. It has no smallest step; this one only keeps 32-bit floats normal.
TRAINRP = RpropRule(rests=False, smallest_step=1e-30, negligible_gradient=1e-6)
RESTING_RPROP = RpropRule(rests=True, smallest_step=1e-6, negligible_gradient=0.0)


@dataclass(frozen=True)
class NetworkSettings:
    """The shape of a network and how it is trained. The defaults are Zhou & Liu's network.

    Attributes
    ----------
    hidden : tuple of int
        The number of units in each hidden layer; empty for a linear model.
    activation : {"logistic", "relu"}
        Of the hidden units.
    loss : {"squared", "cross-entropy", "expected-cost"}
        `squared` is half the squared error of logistic outputs. The other losses have softmax outputs, and for
        `expected-cost` the targets are each answer's cost.
    optimiser : {"rprop", "adam"}
        Rprop takes all rows in each step. Adam takes fixed batches, in a new order each epoch.
    epochs : int
        The number of passes over the rows.
    step : float
        Rprop's first step, or Adam's first learning rate, which falls linearly to zero.
    weight_decay : float
        This times a weight is added to the gradient of the mean loss. Biases do not decay.
    batch : int
        The number of rows in each of Adam's batches, a multiple of 16.
    first_weights : {"nguyen-widrow", "uniform"}
        Of the layers of logistic units. Other layers always start uniform.
    rprop : RpropRule
        The variant of Rprop.
    """

    hidden: tuple[int, ...] = (10,)
    activation: str = "logistic"
    loss: str = "squared"
    optimiser: str = "rprop"
    epochs: int = 200
    step: float = 0.07
    weight_decay: float = 0.0
    batch: int = 128
    first_weights: str = "nguyen-widrow"
    rprop: RpropRule = TRAINRP

    def __post_init__(self) -> None:
        for units in self.hidden:
            require_count("hidden_units", units)
        require_known("activation", [self.activation], ACTIVATIONS)
        require_known("loss", [self.loss], LOSSES)
        require_known("optimiser", [self.optimiser], OPTIMISERS)
        require_known("first weights", [self.first_weights], FIRST_WEIGHTS)
        require_count("epochs", self.epochs)
        require_between("learning_rate", self.step, 1e-12, RPROP_LARGEST_STEP)
        require_between("weight_decay", self.weight_decay, 0)
        require_count("batch", self.batch)
        if self.batch % _BATCH_MULTIPLE:
            raise MisclassError(f"batch must be a multiple of {_BATCH_MULTIPLE}, not {self.batch}.")


@storable("network")
@dataclass
class Network:
    """Trained weights.

    Attributes
    ----------
    layers : list of ndarray of shape (n_units, n_inputs + 1)
        A layer has a row for each unit, whose last entry is the bias.
    activation : {"logistic", "relu"}
        Of the hidden units.
    logistic_outputs : bool
        Whether the outputs are logistic units, and not a softmax.
    """

    layers: list[Array]
    activation: str
    logistic_outputs: bool

    def probabilities(self, x: Array) -> Array:
        """Compute the outputs for each row, divided by their sum."""
        sums = in_blocks(self._output_sums, x, _ROWS_IN_THE_CACHE)
        # Through their logarithms, logistic outputs can be divided by their sum even if all of them underflow.
        return softmax(log_expit(sums) if self.logistic_outputs else sums)

    @cached_property
    def _weights_and_biases(self) -> list[tuple[Array, Array]]:
        """In 64-bit floats, so that a row's outputs do not depend on its batch."""
        return [(np.array(layer[:, :-1].T, np.float64, order="C"), layer[:, -1].astype(float)) for layer in self.layers]

    def _output_sums(self, x: Array) -> Array:
        values = x.astype(np.float64)
        for depth, (weights, biases) in enumerate(self._weights_and_biases):
            if depth:
                values = expit(values) if self.activation == "logistic" else values.clip(0, np.inf, out=values)
            values = values @ weights
            values += biases
        return values


class Examples(NamedTuple):
    """Training rows.

    Attributes
    ----------
    x : ndarray of shape (n_rows, n_inputs)
        The inputs, none of them missing.
    targets : ndarray of shape (n_rows, n_outputs)
        The wanted outputs or, for the loss `expected-cost`, each answer's cost.
    weight : ndarray of shape (n_rows,)
        A weight of 2 is the row twice.
    """

    x: Array
    targets: Array
    weight: Array


@dataclass(eq=False)
class Job:
    """A network to train.

    Attributes
    ----------
    examples : callable
        Builds the `Examples`. It is called when the job's turn comes, which bounds memory.
    settings : NetworkSettings
        The network's shape and training.
    seed : int
        Decides the first weights and Adam's batches.
    start : Network, optional
        A network to carry on from, instead of random weights.
    trained : Network, optional
        Set by `misclass.engines.networks.engine.train`.
    """

    examples: Callable[[], Examples]
    settings: NetworkSettings
    seed: int
    start: Network | None = None
    trained: Network | None = None

    @property
    def network(self) -> Network:
        """The result, once an engine has trained it."""
        assert self.trained is not None
        return self.trained


class TrainingStart(NamedTuple):
    """All that an engine needs. Every random choice is already made, so both engines give the same result."""

    examples: Examples  # with weights whose mean is 1
    layers: list[Array]
    batch_order: Array  # the batch of each of Adam's steps, over all epochs; empty for Rprop


def draw_start(job: Job) -> TrainingStart:
    """Build a job's examples, and draw its first weights and its batches."""
    x, targets, weight = job.examples()
    settings = job.settings
    rng = np.random.default_rng(job.seed)

    # Drawn even if they are not used, so that a seed gives the same batches with and without `job.start`.
    layers = _draw_layers(x, targets.shape[1], settings, rng)
    if job.start:
        layers = job.start.layers

    batch_order = np.zeros(0, np.int64)
    if settings.optimiser == "adam":
        shuffled = rng.permutation(len(x))
        x, targets, weight = x[shuffled], targets[shuffled], weight[shuffled]
        batch_order = _draw_batch_order(len(x), settings, rng)

    relative_weight = (weight / weight.mean()).astype(np.float32)
    return TrainingStart(
        Examples(x, targets, relative_weight), [layer.astype(np.float32) for layer in layers], batch_order
    )


def _draw_layers(x: Array, n_outputs: int, settings: NetworkSettings, rng: np.random.Generator) -> list[Array]:
    layers: list[Array] = []
    n_inputs = x.shape[1]
    for depth, n_units in enumerate([*settings.hidden, n_outputs]):
        is_hidden = depth < len(settings.hidden)
        is_logistic = settings.activation == "logistic" if is_hidden else settings.loss == "squared"

        if settings.first_weights == "uniform" or not is_logistic:
            layers.append(draw_uniform_layer(n_units, n_inputs, rng))
        elif depth == 0:
            layers.append(draw_nguyen_widrow_layer(n_units, *find_ranges(x), rng))
        else:
            layers.append(draw_nguyen_widrow_layer(n_units, np.zeros(n_inputs), np.ones(n_inputs), rng))
        n_inputs = n_units
    return layers


def _draw_batch_order(n_rows: int, settings: NetworkSettings, rng: np.random.Generator) -> Array:
    batches = np.arange(math.ceil(n_rows / settings.batch))
    batches_by_epoch = np.tile(batches, (settings.epochs, 1))
    return rng.permuted(batches_by_epoch, axis=1).ravel()
