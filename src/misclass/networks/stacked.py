"""The torch engine: many networks at once as stacked tensors, on any device, with the gradient written out.

Tensors are `[network, row, unit]`. Networks with fewer rows or inputs are padded with zeros, which carry
no weight and get no gradient.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from misclass.arrays import Array
from misclass.networks import model
from misclass.networks.model import Settings, Start

_CPU_TILE_CELLS = 500_000  # inputs of one tile of the whole stack; a GPU takes all rows at once


def gradients(layers: list[Tensor], x: Tensor, targets: Tensor, weight: Tensor, settings: Settings) -> list[Tensor]:
    """The gradient of each network's summed, weighted loss by each of its layers."""
    relu, values = settings.activation == "relu", [x]
    for layer in layers:
        sums = torch.baddbmm(layer[:, None, :, -1], values[-1], layer[:, :, :-1].mT)
        if layer is not layers[-1]:
            values.append(sums.relu_() if relu else _logistic(sums))
    delta = _output_deltas(sums, targets, settings.loss) * weight
    found: list[Tensor] = []
    for layer, below in zip(reversed(layers), reversed(values), strict=True):
        found.insert(0, torch.cat([delta.mT @ below, delta.sum(dim=1)[:, :, None]], dim=2))
        if below is not x:
            delta = (delta @ layer[:, :, :-1]) * (below > 0 if relu else below * (1 - below))
    return found


def _logistic(sums: Tensor) -> Tensor:
    return sums.clamp_(-model.SATURATION, model.SATURATION).sigmoid_()


def _output_deltas(sums: Tensor, targets: Tensor, loss: str) -> Tensor:
    if loss == "squared":
        outputs = _logistic(sums)
        return (outputs - targets) * outputs * (1 - outputs)
    outputs = sums.softmax(dim=2)
    if loss == "cross-entropy":
        return outputs - targets
    return outputs * (targets - (outputs * targets).sum(dim=2, keepdim=True))


def _stack(arrays: Sequence[Array], device: str, rows: int = 0) -> Tensor:
    shape = np.max([(rows, 0), *(array.shape for array in arrays)], axis=0)
    stack = np.zeros((len(arrays), *shape), np.float32)
    for slot, array in zip(stack, arrays, strict=True):
        slot[: len(array), shape[1] - array.shape[1] :] = array  # padded in front, so the bias stays last
    return torch.from_numpy(stack).to(device)


def train(starts: Sequence[Start], settings: Settings, device: str) -> list[list[Array]]:
    """The trained layers of networks with the same outputs and, under Adam, the same number of batches."""
    adam = settings.optimiser == "adam"
    batches = len(starts[0].visits) // settings.epochs if adam else 1
    parts = [(x, targets, weight[:, None] * batches / len(x)) for (x, targets, weight), _, _ in starts]
    data = [_stack(arrays, device, adam * batches * settings.batch) for arrays in zip(*parts, strict=True)]
    layers = [_stack(arrays, device) for arrays in zip(*(start.layers for start in starts), strict=True)]
    if adam:
        visits = torch.from_numpy(np.stack([start.visits for start in starts], axis=1)).to(device)
        _adam(layers, [tensor.unflatten(1, (batches, -1)) for tensor in data], visits, settings)
    else:
        count, rows, inputs = data[0].shape
        tile = max(256, _CPU_TILE_CELLS // (count * inputs)) if device == "cpu" else rows
        _rprop(layers, list(zip(*(tensor.split(tile, dim=1) for tensor in data), strict=True)), settings)
    trained = [layer.cpu().numpy() for layer in layers]
    return [
        [stack[place, :, -own.shape[1] :].copy() for stack, own in zip(trained, start.layers, strict=True)]
        for place, start in enumerate(starts)
    ]


def _set_gradients(layers: list[Tensor], tiles: Sequence[Sequence[Tensor]], settings: Settings) -> None:
    for layer in layers:
        layer.grad = layer * settings.weight_decay
        layer.grad[:, :, -1] = 0
    for x, targets, weight in tiles:
        for layer, gradient in zip(layers, gradients(layers, x, targets, weight, settings), strict=True):
            layer.grad = layer.grad + gradient  # type: ignore[operator]


def _rprop(layers: list[Tensor], tiles: Sequence[Sequence[Tensor]], settings: Settings) -> None:
    factors, bounds = (model.RPROP_SHRINK, model.RPROP_GROW), (model.RPROP_LEAST, model.RPROP_MOST)
    optimiser = torch.optim.Rprop(layers, settings.step, factors, bounds)
    for _ in range(settings.epochs):
        _set_gradients(layers, tiles, settings)
        for layer in layers:
            layer.grad = layer.grad.sign()  # type: ignore[union-attr]  # products of tiny gradients underflow
        optimiser.step()


def _adam(layers: list[Tensor], data: list[Tensor], visits: Tensor, settings: Settings) -> None:
    optimiser = torch.optim.Adam(layers, settings.step, (model.ADAM_MEAN, model.ADAM_SQUARE), model.ADAM_FLOOR)
    networks = torch.arange(len(layers[0]), device=visits.device)
    for step, batch in enumerate(visits):
        _set_gradients(layers, [[tensor[networks, batch] for tensor in data]], settings)
        optimiser.param_groups[0]["lr"] = settings.step * (1 - step / len(visits))
        optimiser.step()
