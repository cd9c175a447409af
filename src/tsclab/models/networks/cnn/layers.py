"""The forward and backward pass of one series, in the layout that `network` describes.

Every convolution, forward or back, is `correlate` on a window of nine consecutive points, which
is what seven taps need for one pool of three. Filters go two or three at a time: they share the
window's loads, and give the CPU enough independent sums to stay busy.
"""

import math

import numpy as np

from tsclab.models.kernels import inlined
from tsclab.models.networks.cnn.network import POOL, TAPS, Convolution, Dense, Network
from tsclab.models.simd import (
    LANES,
    Block,
    Vector,
    broadcast,
    correlate,
    fma,
    load,
    load_rows,
    sigmoid,
    store,
    total,
    where_greater,
)

NEGLIGIBLE = 1e-15
"""A gradient below this moves no float32 weight under Adam, and its products would be subnormal,
which many CPUs handle slowly."""


@inlined
def flush(gradient: Vector) -> Vector:
    """Zero the negligible lanes."""
    return where_greater(NEGLIGIBLE**2, gradient * gradient, 0.0, gradient)


@inlined
def _window(signal: np.ndarray, n_pools: int, channel: int, pool: int, column: int) -> Block:
    """The nine points from the start of `pool`, of a signal with `n_pools` pools per column."""
    b, c = pool + 1, pool + 2
    return (
        load_rows(signal, (channel, POOL * pool, column), POOL)
        + load_rows(signal, (channel, POOL * (b % n_pools), column + b // n_pools), POOL)
        + load_rows(signal, (channel, POOL * (c % n_pools), column + c // n_pools), POOL)
    )


@inlined
def _three(number: float) -> Block:
    vector = broadcast(number)
    return vector, vector, vector


@inlined
def _activate(layer: Convolution, f: int, pool: int, column: int, sums: Block) -> None:
    a, b, c = sigmoid(sums[0]), sigmoid(sums[1]), sigmoid(sums[2])
    store(layer.activations, (f, POOL * pool, column), (a, b, c))
    store(layer.outputs, (f, pool, column), (a + b + c) * load(layer.shares, (pool, column)))


@inlined
def _convolve(layer: Convolution, signal: np.ndarray, n_pools: int) -> None:
    weights, biases = layer.weights, layer.biases
    for pool in range(n_pools):
        for f in range(0, len(weights), 3):
            for column in range(0, signal.shape[2], LANES):
                a, b, c = _three(biases[f]), _three(biases[f + 1]), _three(biases[f + 2])
                for channel in range(len(signal)):
                    window = _window(signal, n_pools, channel, pool, column)
                    a = correlate(a, window, weights[f, channel])
                    b = correlate(b, window, weights[f + 1, channel])
                    c = correlate(c, window, weights[f + 2, channel])
                _activate(layer, f, pool, column, a)
                _activate(layer, f + 1, pool, column, b)
                _activate(layer, f + 2, pool, column, c)


@inlined
def _classify(dense: Dense, features: np.ndarray) -> None:
    for k in range(len(dense.logits)):
        a, b, c = _three(0.0)
        for f in range(0, len(features), 3):
            for column in range(0, features.shape[2], LANES):
                weights = load_rows(dense.weights, (k, f, column), 3)
                a = fma(weights[0], load(features, (f, 0, column)), a)
                b = fma(weights[1], load(features, (f + 1, 0, column)), b)
                c = fma(weights[2], load(features, (f + 2, 0, column)), c)
        dense.logits[k] = dense.biases[k] + total(a + b + c)


@inlined
def forward(network: Network, series: np.ndarray) -> None:
    """Leave the logits of `series` in the network."""
    _convolve(network.first, series, POOL)
    _convolve(network.second, network.first.outputs, 1)
    _classify(network.dense, network.second.outputs)


@inlined
def _squared_error(dense: Dense, label: int, batch_size: int) -> float:
    """The series' loss. Each logit becomes the slope of the batch's mean loss against it."""
    n_classes = len(dense.logits)
    loss = 0.0
    for k in range(n_classes):
        output = 1 / (1 + math.exp(-np.float64(dense.logits[k])))
        error = output - (k == label)
        slope = 2 * error * output * (1 - output) / (n_classes * batch_size)
        dense.logits[k] = slope if abs(slope) > NEGLIGIBLE else 0.0
        dense.bias_gradients[k] += dense.logits[k]
        loss += error * error
    return loss / n_classes


@inlined
def _deactivate(layer: Convolution, f: int, pool: int, column: int, slope: Vector) -> None:
    """Carry an output's slope back through the pooling and the sigmoid, and into the bias."""
    slope = flush(slope) * load(layer.shares, (pool, column))
    a, b, c = load_rows(layer.activations, (f, POOL * pool, column), POOL)
    a, b, c = slope * a * (1.0 - a), slope * b * (1.0 - b), slope * c * (1.0 - c)
    store(layer.activations, (f, POOL * pool, column), (a, b, c))
    store(layer.bias_gradients, (f, 0), load(layer.bias_gradients, (f, 0)) + (a + b + c))


@inlined
def _back_through_dense(dense: Dense, below: Convolution) -> None:
    for f in range(0, len(below.outputs), 3):
        for column in range(0, dense.weights.shape[2], LANES):
            features, slopes = load_rows(below.outputs[:, 0], (f, column), 3), _three(0.0)
            for k in range(len(dense.logits)):
                at, error = (k, f, column), (dense.logits[k],)
                slopes = correlate(slopes, load_rows(dense.weights, at, 3), error)
                gradients = load_rows(dense.weight_gradients, at, 3)
                store(dense.weight_gradients, at, correlate(gradients, features, error))
            for i in range(3):
                _deactivate(below, f + i, 0, column, slopes[i])


@inlined
def _back_through_convolution(layer: Convolution, below: Convolution) -> None:
    """Reversed taps look two columns back: before a row, at the zeros that end the last."""
    weights, slopes = layer.weights, layer.activations
    for channel in range(0, weights.shape[1], 3):
        for column in range(0, slopes.shape[2], LANES):
            a = b = c = _three(0.0)
            for f in range(len(weights)):
                window = _window(slopes, 1, f, 0, column - 2)
                a = correlate(a, window, weights[f, channel, ::-1])
                b = correlate(b, window, weights[f, channel + 1, ::-1])
                c = correlate(c, window, weights[f, channel + 2, ::-1])
            for pool in range(POOL):
                _deactivate(below, channel, pool, column, a[pool])
                _deactivate(below, channel + 1, pool, column, b[pool])
                _deactivate(below, channel + 2, pool, column, c[pool])


@inlined
def _add_weight_gradients(layer: Convolution, signal: np.ndarray, n_pools: int) -> None:
    gradients, slopes = layer.weight_gradients, layer.activations
    for f in range(0, len(gradients), 2):
        for channel in range(len(signal)):
            a = load_rows(gradients, (f, channel, 0, 0), TAPS)
            b = load_rows(gradients, (f + 1, channel, 0, 0), TAPS)
            for pool in range(n_pools):
                for column in range(0, signal.shape[2], LANES):
                    window = _window(signal, n_pools, channel, pool, column)
                    a = correlate(a, window, load_rows(slopes, (f, POOL * pool, column), POOL))
                    b = correlate(b, window, load_rows(slopes, (f + 1, POOL * pool, column), POOL))
            store(gradients, (f, channel, 0, 0), a)
            store(gradients, (f + 1, channel, 0, 0), b)


@inlined
def backward(network: Network, series: np.ndarray, label: int, batch_size: int) -> float:
    """After `forward`, add the series' part of its batch's gradients, and return its loss."""
    loss = _squared_error(network.dense, label, batch_size)
    _back_through_dense(network.dense, network.second)
    _add_weight_gradients(network.second, network.first.outputs, 1)
    _back_through_convolution(network.second, network.first)
    _add_weight_gradients(network.first, series, POOL)
    return loss
