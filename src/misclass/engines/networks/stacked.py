"""The torch engine: many networks at once as stacked tensors, on any device, with the gradient written out.

Layers are indexed `[network, unit, input]`, and all else `[network, row, unit]`. Networks with fewer rows or inputs
are padded with zeros, which carry no weight and get no gradient.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from misclass._utils.arrays import Array
from misclass.engines.networks import model
from misclass.engines.networks.model import NetworkSettings, TrainingStart

# A CPU takes the rows in tiles that stay in its cache; a GPU takes all at once.
_CPU_TILE_CELLS = 500_000
_FEWEST_TILE_ROWS = 256


class StackedExamples(NamedTuple):
    """Training rows of each network of a stack."""

    x: Tensor
    targets: Tensor
    weight: Tensor  # its last axis has length 1


def train(starts: Sequence[TrainingStart], settings: NetworkSettings, device: str) -> list[list[Array]]:
    """Train networks together.

    Parameters
    ----------
    starts : sequence of TrainingStart
        Networks with the same number of outputs and, under Adam, of batches.
    settings : NetworkSettings
        Of all the networks.
    device : str
        A torch device.

    Returns
    -------
    list of list of ndarray
        Each network's layers.
    """
    n_layers = len(settings.hidden) + 1
    layers = [_stack([start.layers[depth] for start in starts], device) for depth in range(n_layers)]

    if settings.optimiser == "adam":
        _adam(layers, starts, settings, device)
    else:
        _rprop(layers, starts, settings, device)

    trained = [layer.cpu().numpy() for layer in layers]
    return [_unstack(trained, network, start) for network, start in enumerate(starts)]


def compute_gradients(layers: list[Tensor], examples: StackedExamples, settings: NetworkSettings) -> list[Tensor]:
    """Compute the gradient of each network's summed, weighted loss by each of its layers."""
    relu = settings.activation == "relu"
    *hidden_layers, output_layer = layers

    inputs_by_layer = [examples.x]
    for layer in hidden_layers:
        sums = _weighted_sums(layer, inputs_by_layer[-1])
        inputs_by_layer.append(sums.relu_() if relu else _logistic(sums))
    output_sums = _weighted_sums(output_layer, inputs_by_layer[-1])

    # A unit's delta is the loss's derivative by its weighted sum.
    deltas = _output_deltas(output_sums, examples.targets, settings.loss) * examples.weight
    layer_gradients: list[Tensor] = []
    for depth in reversed(range(len(layers))):
        inputs = inputs_by_layer[depth]
        by_weights = deltas.mT @ inputs
        by_biases = deltas.sum(dim=1)[:, :, None]
        layer_gradients.insert(0, torch.cat([by_weights, by_biases], dim=2))
        if depth > 0:
            slopes = inputs > 0 if relu else inputs * (1 - inputs)
            deltas = (deltas @ layers[depth][:, :, :-1]) * slopes
    return layer_gradients


def _weighted_sums(layer: Tensor, inputs: Tensor) -> Tensor:
    weights = layer[:, :, :-1]
    biases = layer[:, None, :, -1]
    return torch.baddbmm(biases, inputs, weights.mT)


def _logistic(sums: Tensor) -> Tensor:
    return sums.clamp_(-model.SATURATION, model.SATURATION).sigmoid_()


def _output_deltas(sums: Tensor, targets: Tensor, loss: str) -> Tensor:
    if loss == "squared":
        outputs = _logistic(sums)
        return (outputs - targets) * outputs * (1 - outputs)

    outputs = sums.softmax(dim=2)
    if loss == "cross-entropy":
        return outputs - targets
    expected_cost = (outputs * targets).sum(dim=2, keepdim=True)
    return outputs * (targets - expected_cost)


def _total_gradients(layers: list[Tensor], tiles: Sequence[StackedExamples], settings: NetworkSettings) -> list[Tensor]:
    """For each layer, its weight decay plus its gradient on all the tiles."""
    totals = [layer * settings.weight_decay for layer in layers]
    for total in totals:
        total[:, :, -1] = 0  # biases do not decay

    for tile in tiles:
        for total, gradient in zip(totals, compute_gradients(layers, tile, settings), strict=True):
            total += gradient
    return totals


def _rprop(layers: list[Tensor], starts: Sequence[TrainingStart], settings: NetworkSettings, device: str) -> None:
    examples = _stack_examples(starts, device)
    n_networks, n_rows, n_inputs = examples.x.shape
    tile_size = max(_FEWEST_TILE_ROWS, _CPU_TILE_CELLS // (n_networks * n_inputs)) if device == "cpu" else n_rows
    tiles = [
        StackedExamples(*(tensor[:, first_row : first_row + tile_size] for tensor in examples))
        for first_row in range(0, n_rows, tile_size)
    ]

    # Written out, since `torch.optim.Rprop` always rests after a change of sign.
    rule = settings.rprop
    n_outputs = examples.targets.shape[2]
    step_sizes = [torch.full_like(layer, settings.step) for layer in layers]
    last_signs = [torch.zeros_like(layer) for layer in layers]
    for _ in range(settings.epochs):
        layer_gradients = _total_gradients(layers, tiles, settings)
        # A network that has stopped keeps its gradient, and so stays stopped while the others go on.
        norms = torch.cat([gradient.flatten(1) for gradient in layer_gradients], dim=1).norm(dim=1)
        stopped = norms < rule.negligible_gradient * n_outputs / 2

        for depth, gradient in enumerate(layer_gradients):
            signs = gradient.sign().masked_fill_(stopped[:, None, None], 0)
            agreement = signs * last_signs[depth]
            factors = torch.where(agreement > 0, model.RPROP_GROWTH, 1.0)
            factors.masked_fill_(agreement < 0, model.RPROP_SHRINKAGE)
            step_sizes[depth].mul_(factors).clamp_(rule.smallest_step, model.RPROP_LARGEST_STEP)
            if rule.rests:
                signs.masked_fill_(agreement < 0, 0)

            layers[depth] -= signs * step_sizes[depth]
            last_signs[depth] = signs


def _adam(layers: list[Tensor], starts: Sequence[TrainingStart], settings: NetworkSettings, device: str) -> None:
    batch_order = torch.from_numpy(np.stack([start.batch_order for start in starts], axis=1)).to(device)
    n_steps, n_networks = batch_order.shape
    n_batches = n_steps // settings.epochs
    networks = torch.arange(n_networks, device=device)

    examples = _stack_examples(starts, device, n_batches, min_rows=n_batches * settings.batch)
    batched = [tensor.unflatten(1, (n_batches, settings.batch)) for tensor in examples]

    optimiser = torch.optim.Adam(
        layers, lr=settings.step, betas=(model.ADAM_MEAN_DECAY, model.ADAM_SQUARE_DECAY), eps=model.ADAM_EPSILON
    )
    for step, batch_of_each_network in enumerate(batch_order):
        batch = StackedExamples(*(tensor[networks, batch_of_each_network] for tensor in batched))
        for layer, gradient in zip(layers, _total_gradients(layers, [batch], settings), strict=True):
            layer.grad = gradient
        optimiser.param_groups[0]["lr"] = settings.step * (1 - step / n_steps)
        optimiser.step()


def _stack_examples(
    starts: Sequence[TrainingStart], device: str, n_batches: int = 1, min_rows: int = 0
) -> StackedExamples:
    """Stack the examples, with weights that turn the sum over a batch into a mean."""
    all_examples = [start.examples for start in starts]
    weights = [examples.weight[:, None] * n_batches / len(examples.x) for examples in all_examples]
    return StackedExamples(
        x=_stack([examples.x for examples in all_examples], device, min_rows),
        targets=_stack([examples.targets for examples in all_examples], device, min_rows),
        weight=_stack(weights, device, min_rows),
    )


def _stack(matrices: Sequence[Array], device: str, min_rows: int = 0) -> Tensor:
    """Stack matrices of unequal shapes. Zeros are added below, and on the left so that a bias stays last."""
    n_rows = max(min_rows, *(matrix.shape[0] for matrix in matrices))
    n_columns = max(matrix.shape[1] for matrix in matrices)

    stack = np.zeros((len(matrices), n_rows, n_columns), np.float32)
    for padded, matrix in zip(stack, matrices, strict=True):
        padded[: len(matrix), n_columns - matrix.shape[1] :] = matrix
    return torch.from_numpy(stack).to(device)


def _unstack(stacked_layers: list[Array], network: int, start: TrainingStart) -> list[Array]:
    """One network's layers, without the padding."""
    widths = [layer.shape[1] for layer in start.layers]
    return [stack[network, :, -width:].copy() for stack, width in zip(stacked_layers, widths, strict=True)]
