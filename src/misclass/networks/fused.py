"""The CPU engine: a network's whole training in one compiled call.

It computes what `stacked.py` states in torch. Rows run along the vector lanes, in tiles that stay in the
cache from the forward pass to the gradient. A layer's values are `[unit, row]`, with a last row of ones.
"""

from itertools import pairwise

import numpy as np
from numba import njit

from misclass.arrays import Array
from misclass.networks import model
from misclass.networks.model import Settings, Start
from misclass.networks.simd import LANES, above, every, exp, fma, load, load_one, store, total

_TILE = 240
_kernel = njit(cache=True, nogil=True, error_model="numpy")


def train(start: Start, settings: Settings) -> list[Array]:
    """The trained layers."""
    x, targets, weight = start.examples
    tile = settings.batch if settings.optimiser == "adam" else _TILE
    sizes = np.array([x.shape[1], *(len(layer) for layer in start.layers)])
    weights = np.concatenate([layer.ravel() for layer in start.layers])
    decay = np.concatenate([np.pad(np.ones_like(w[:, 1:]), [(0, 0), (0, 1)]).ravel() for w in start.layers])
    data = (_tiled(x, tile, 1), _tiled(targets.astype(np.float32), tile, 0), _tiled(weight[:, None], tile, 0))
    network = (sizes, settings.activation == "relu", model.LOSSES.index(settings.loss))
    steps = len(start.visits) or settings.epochs
    decay *= np.float32(settings.weight_decay)
    _train(weights, decay, network, data, len(x), start.visits, steps, float(settings.step))
    ends = np.cumsum([0, *(layer.size for layer in start.layers)])
    return [weights[a:b].reshape(w.shape) for (a, b), w in zip(pairwise(ends), start.layers, strict=True)]


@_kernel
def _aligned(size: int) -> Array:
    raw = np.zeros(size + 16, np.float32)
    skip = np.int64(raw.ctypes.data % 64) // 4
    return raw[16 - skip : 16 - skip + size]


@_kernel
def _tiled(values: Array, tile: int, ones: int) -> Array:
    count, columns = values.shape
    tiles = -(-count // tile)
    out = _aligned(tiles * (columns + ones) * tile).reshape(tiles, columns + ones, tile)
    out[:, columns:] = 1
    for t in range(tiles):
        for row in range(min(tile, count - t * tile)):
            for column in range(columns):
                out[t, column, row] = values[t * tile + row, column]
    return out


@_kernel
def _product(w: Array, unit_step: int, input_step: int, source: Array, out: Array, rows: int) -> None:
    """out[j] = sum over i of w[j * unit_step + i * input_step] * source[i], five units by 16 rows at a time."""
    (inputs, tile), last = source.shape, len(out) - 1
    for j in range(0, last + 1, 5):
        j1, j2, j3, j4 = min(j + 1, last), min(j + 2, last), min(j + 3, last), min(j + 4, last)
        for r in range(0, rows, 2 * LANES):
            a0 = a1 = a2 = a3 = a4 = b0 = b1 = b2 = b3 = b4 = every(0.0)
            for i in range(inputs):
                p, q, at = load(source, i * tile + r), load(source, i * tile + r + LANES), i * input_step
                v = load_one(w, j * unit_step + at)
                a0, b0 = fma(v, p, a0), fma(v, q, b0)
                v = load_one(w, j1 * unit_step + at)
                a1, b1 = fma(v, p, a1), fma(v, q, b1)
                v = load_one(w, j2 * unit_step + at)
                a2, b2 = fma(v, p, a2), fma(v, q, b2)
                v = load_one(w, j3 * unit_step + at)
                a3, b3 = fma(v, p, a3), fma(v, q, b3)
                v = load_one(w, j4 * unit_step + at)
                a4, b4 = fma(v, p, a4), fma(v, q, b4)
            _put(out, j * tile + r, a0, b0)
            _put(out, j1 * tile + r, a1, b1)
            _put(out, j2 * tile + r, a2, b2)
            _put(out, j3 * tile + r, a3, b3)
            _put(out, j4 * tile + r, a4, b4)


@njit(inline="always")
def _put(out: Array, at: int, first: object, second: object) -> None:
    store(out, at, first)
    store(out, at + LANES, second)


@_kernel
def _accumulate(gradient: Array, deltas: Array, source: Array, rows: int) -> None:
    """gradient[j, i] += deltas[j] . source[i], five units by two inputs at a time."""
    (inputs, tile), last = source.shape, len(deltas) - 1
    for i in range(0, inputs, 2):
        i1 = min(i + 1, inputs - 1)
        for j in range(0, last + 1, 5):
            j1, j2, j3, j4 = min(j + 1, last), min(j + 2, last), min(j + 3, last), min(j + 4, last)
            a0 = a1 = a2 = a3 = a4 = b0 = b1 = b2 = b3 = b4 = every(0.0)
            for r in range(0, rows, LANES):
                p, q = load(source, i * tile + r), load(source, i1 * tile + r)
                v = load(deltas, j * tile + r)
                a0, b0 = fma(v, p, a0), fma(v, q, b0)
                v = load(deltas, j1 * tile + r)
                a1, b1 = fma(v, p, a1), fma(v, q, b1)
                v = load(deltas, j2 * tile + r)
                a2, b2 = fma(v, p, a2), fma(v, q, b2)
                v = load(deltas, j3 * tile + r)
                a3, b3 = fma(v, p, a3), fma(v, q, b3)
                v = load(deltas, j4 * tile + r)
                a4, b4 = fma(v, p, a4), fma(v, q, b4)
            first = (total(a0), total(a1), total(a2), total(a3), total(a4))
            second = (total(b0), total(b1), total(b2), total(b3), total(b4))
            for k in range(5):
                if j + k <= last:
                    gradient[np.uint64((j + k) * inputs + i)] += first[k]
                    if i1 > i:
                        gradient[np.uint64((j + k) * inputs + i1)] += second[k]


@_kernel
def _activate(values: Array, relu: bool, rows: int) -> None:
    zero, one, low, high = every(0.0), every(1.0), every(-model.SATURATION), every(model.SATURATION)
    for j in range(len(values)):
        for at in range(j * values.shape[1], j * values.shape[1] + rows, LANES):
            z = load(values, at)
            if relu:
                store(values, at, above(z, zero, z, zero))
            else:
                z = above(z, low, z, low)
                store(values, at, one / (one + exp(zero - above(high, z, z, high))))


@_kernel
def _through_activation(deltas: Array, values: Array, relu: bool, rows: int) -> None:
    zero = every(0.0)
    for j in range(len(deltas)):
        for at in range(j * values.shape[1], j * values.shape[1] + rows, LANES):
            d, h = load(deltas, at), load(values, at)
            store(deltas, at, above(h, zero, d, zero) if relu else d * (h - h * h))


@_kernel
def _output_deltas(z: Array, targets: Array, weight: Array, loss: int, rows: int) -> None:
    """Replace the output layer's sums with the loss's derivative by them."""
    classes, tile = z.shape
    if loss == 0:
        _activate(z, False, rows)
    for r in range(0, rows, LANES):
        cells, w = range(r, classes * tile, tile), load(weight, r)
        if loss == 0:
            for at in cells:
                o = load(z, at)
                store(z, at, w * (o - load(targets, at)) * (o - o * o))
            continue
        top, mass, risk, low = load(z, r), every(0.0), every(0.0), every(-model.SATURATION)
        for at in cells:
            top = above(load(z, at), top, load(z, at), top)
        for at in cells:
            power = exp(above(load(z, at) - top, low, load(z, at) - top, low))
            mass, risk = mass + power, fma(power, load(targets, at), risk)
            store(z, at, power)
        for at in cells:
            o, target = load(z, at) / mass, load(targets, at)
            store(z, at, w * (o - target if loss == 1 else o * (target - risk / mass)))


@_kernel
def _add_gradient(
    gradient: Array, weights: Array, network: tuple, data: tuple, tiles: tuple, count: int, space: Array
) -> None:
    """Add the gradient of the summed loss of a span of tiles."""
    (sizes, relu, loss), (x, targets, weight) = network, data
    values, deltas, depth = space[0], space[1], len(sizes) - 1
    for t in range(tiles[0], tiles[1]):
        rows = min(x.shape[2], (count - t * x.shape[2] + 15) // 16 * 16)
        source, offset = x[t], 0
        for layer in range(depth):
            units, inputs = sizes[layer + 1], sizes[layer] + 1
            out = (deltas if layer == depth - 1 else values)[layer, :units]
            _product(weights[offset:], inputs, 1, source, out, rows)
            if layer < depth - 1:
                _activate(out, relu, rows)
            source, offset = values[layer, : units + 1], offset + units * inputs
        _output_deltas(deltas[depth - 1, : sizes[depth]], targets[t], weight[t], loss, rows)
        for layer in range(depth - 1, -1, -1):
            units, inputs = sizes[layer + 1], sizes[layer] + 1
            offset -= units * inputs
            source = values[layer - 1, :inputs] if layer else x[t]
            _accumulate(gradient[offset:], deltas[layer, :units], source, rows)
            if layer:
                below = deltas[layer - 1, : inputs - 1]
                _product(weights[offset:], 1, inputs, deltas[layer, :units], below, rows)
                _through_activation(below, source, relu, rows)


@_kernel
def _train(
    weights: Array,
    decay: Array,
    network: tuple,
    data: tuple,
    count: int,
    visits: Array,
    steps: int,
    rate: float,
) -> None:
    sizes, (tiles, _, tile), f = network[0], data[0].shape, np.float32
    shape = (2, len(sizes) - 1, sizes[1:].max() + 1, tile)
    space = _aligned(shape[0] * shape[1] * shape[2] * shape[3]).reshape(shape)
    space[:] = 1
    adam = len(visits) > 0
    gradient, past = np.zeros_like(weights), np.zeros_like(weights)
    size = np.full_like(weights, 0 if adam else rate)
    share = f((tiles if adam else 1) / count)
    for step in range(steps):
        gradient[:] = 0
        chosen = (visits[step], visits[step] + 1) if adam else (0, tiles)
        _add_gradient(gradient, weights, network, data, chosen, count, space)
        if adam:
            pace = f(rate * (1 - step / steps) / (1 - model.ADAM_MEAN ** (step + 1)))
            unbias = f(1 / (1 - model.ADAM_SQUARE ** (step + 1)))
            for i in range(len(weights)):
                g = gradient[i] * share + decay[i] * weights[i]
                g = g if abs(g) > f(1e-15) else f(1e-15)  # dead units would else fill with slow denormals
                past[i] += f(1 - model.ADAM_MEAN) * (g - past[i])
                size[i] += f(1 - model.ADAM_SQUARE) * (g * g - size[i])
                weights[i] -= pace * past[i] / (np.sqrt(size[i] * unbias) + f(model.ADAM_FLOOR))
        else:
            for i in range(len(weights)):
                g = gradient[i] * share + decay[i] * weights[i]
                sign = f(g > 0) - f(g < 0)
                turn = sign * past[i]
                factor = f(model.RPROP_GROW) if turn > 0 else f(model.RPROP_SHRINK) if turn < 0 else f(1)
                size[i] = min(max(size[i] * factor, f(model.RPROP_LEAST)), f(model.RPROP_MOST))
                past[i] = f(0) if turn < 0 else sign
                weights[i] -= past[i] * size[i]
