"""The network's shape, and how it lies in memory.

One series goes through at a time, so that its activations stay in cache, and a vector's lanes
are consecutive *columns* of it. A column is what becomes one time step after both poolings: nine
points of the input, or three of the first layer's output. Point ``t`` of a signal with ``n``
points per column lies at ``[t % n, t // n]``. Pooling is then a sum of three rows and a filter's
taps are rows too, so nothing is ever shuffled between lanes.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tsclab.models.simd import LANES, aligned_zeros, whole_vectors

TAPS = 7
POOL = 3
FILTERS = (6, 12)
PADDED_BELOW = 60
"""Shorter series are convolved with "same" padding, and the others with none."""


class Convolution(NamedTuple):
    """A convolution, a sigmoid and an average pooling. Gradients are summed lane by lane."""

    weights: np.ndarray  # (filter, channel, tap)
    biases: np.ndarray  # (filter,)
    weight_gradients: np.ndarray  # (filter, channel, tap, lane)
    bias_gradients: np.ndarray  # (filter, lane)
    shares: np.ndarray  # (row, column): 1 / POOL where an output exists, and 0 in the padding
    activations: np.ndarray  # (filter, POOL * row, column); going back, the loss's slopes
    outputs: np.ndarray  # (filter, row, column)


class Dense(NamedTuple):
    """The output layer."""

    weights: np.ndarray  # (class, filter, column)
    biases: np.ndarray  # (class,)
    weight_gradients: np.ndarray
    bias_gradients: np.ndarray
    logits: np.ndarray  # (class,); going back, the loss's slopes


class Network(NamedTuple):
    """The layers, whose weights and gradients are views of the flat arrays beside them."""

    first: Convolution
    second: Convolution
    dense: Dense
    parameters: np.ndarray
    gradients: np.ndarray
    lane_gradients: np.ndarray  # (parameter, lane), for the convolutions, which come first


@dataclass(frozen=True)
class Layout:
    """Where the points of a series lie, layer by layer."""

    n_channels: int
    n_timepoints: int

    @property
    def padding(self) -> int:
        return TAPS // 2 if self.n_timepoints < PADDED_BELOW else 0

    @property
    def lengths(self) -> tuple[int, int]:
        """The length of each convolutional layer's output."""
        lost = TAPS - 1 - 2 * self.padding
        first = (self.n_timepoints - lost) // POOL
        return first, (first - lost) // POOL

    @property
    def n_columns(self) -> int:
        """An output reaches three columns past its own."""
        return whole_vectors(self.lengths[1] + 3)

    def fold(self, X: np.ndarray) -> np.ndarray:
        """Lay series out as (case, channel, row, column)."""
        folded = aligned_zeros(len(X), self.n_channels, POOL**2, self.n_columns)
        start = self.padding * (1 + POOL)  # room for the padding of both layers
        X = X[:, :, : POOL**2 * self.n_columns - start]
        columns, rows = np.divmod(start + np.arange(X.shape[2]), POOL**2)
        folded[:, :, rows, columns] = X
        return folded

    def network(self, n_classes: int) -> Network:
        """Allocate a network whose parameters are all zero."""
        shapes = [
            (FILTERS[0], self.n_channels, TAPS),
            (FILTERS[0],),
            (FILTERS[1], FILTERS[0], TAPS),
            (FILTERS[1],),
            (n_classes, FILTERS[1], self.n_columns),
            (n_classes,),
        ]
        sizes = [whole_vectors(math.prod(shape)) for shape in shapes]
        parameters, gradients = aligned_zeros(sum(sizes)), aligned_zeros(sum(sizes))
        lane_gradients = aligned_zeros(sum(sizes[:4]), LANES)

        def views(flat: np.ndarray, *parts: int) -> list[np.ndarray]:
            return [
                flat[sum(sizes[:i]) :][: math.prod(shapes[i])].reshape(shapes[i] + flat.shape[1:])
                for i in parts
            ]

        def convolution(layer: int, n_rows: int, start: int) -> Convolution:
            shares = aligned_zeros(n_rows, self.n_columns)
            shares.T.flat[start : start + self.lengths[layer]] = 1 / POOL
            return Convolution._make([
                *views(parameters, 2 * layer, 2 * layer + 1),
                *views(lane_gradients, 2 * layer, 2 * layer + 1),
                shares,
                aligned_zeros(FILTERS[layer], POOL * n_rows, self.n_columns),
                aligned_zeros(FILTERS[layer], n_rows, self.n_columns),
            ])  # fmt: skip

        first, second = convolution(0, POOL, self.padding), convolution(1, 1, 0)
        logits = aligned_zeros(n_classes)
        dense = Dense._make([*views(parameters, 4, 5), *views(gradients, 4, 5), logits])
        return Network(first, second, dense, parameters, gradients, lane_gradients)

    def weights(self, network: Network) -> list[np.ndarray]:
        """Views of each layer's weights and biases, without the padding that depends on the CPU."""
        first, second, dense = network.first, network.second, network.dense
        used = dense.weights[:, :, : self.lengths[1]]
        return [first.weights, first.biases, second.weights, second.biases, used, dense.biases]

    def initialise(self, network: Network, rng: np.random.Generator) -> None:
        """Draw Glorot-uniform weights."""

        def draw(weights: np.ndarray, fan_in_and_out: int) -> None:
            limit = math.sqrt(6 / fan_in_and_out)
            weights[...] = rng.uniform(-limit, limit, weights.shape)

        first, second, dense = self.weights(network)[::2]
        draw(first, TAPS * (self.n_channels + FILTERS[0]))
        draw(second, TAPS * sum(FILTERS))
        draw(dense, dense[0].size + len(dense))
