"""ROCKET's features: each kernel's share of positive outputs, and its largest output.

A vector's lanes are series, laid out as (channel and time, lane) with zeros around each channel.
Every load is then aligned whatever the dilation, padding needs no test, and a kernel of any
length over any channels is just a list of taps: a weight and an offset.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from tsclab.models.kernels import inlined, thread_map
from tsclab.models.simd import (
    LANES,
    Block,
    Vector,
    aligned_zeros,
    broadcast,
    correlate,
    load_rows,
    store,
    vector_kernel,
    where_greater,
)

STRIDE = 8
"""Outputs computed together: enough independent sums to keep the CPU busy."""


class Kernels(NamedTuple):
    """Kernel k has taps ``first_tap[k]:first_tap[k + 1]`` of `weights` and `offsets`."""

    weights: np.ndarray
    offsets: np.ndarray
    first_tap: np.ndarray
    biases: np.ndarray
    n_outputs: np.ndarray

    @property
    def n_features(self) -> int:
        return 2 * len(self.biases)

    @classmethod
    def draw(cls, n_kernels: int, n_channels: int, n_timepoints: int, seed: int) -> Self:
        """The kernels that aeon draws for this seed."""
        from aeon.transformations.collection.convolution_based import Rocket

        example = np.tile(np.arange(float(n_timepoints)), (1, n_channels, 1))
        drawn = Rocket(int(n_kernels), random_state=seed).fit(example).kernels
        weights, lengths, biases, dilations, paddings, n_used, channels = drawn

        # aeon lists weights by kernel, then channel, then position.
        taps_per_channel = np.repeat(lengths, n_used)
        owner = np.repeat(np.arange(n_kernels), lengths * n_used)
        first_tap = np.searchsorted(owner, np.arange(n_kernels + 1))
        position = (np.arange(len(weights)) - first_tap[owner]) % lengths[owner]
        start = _start_of(np.repeat(channels, taps_per_channel).astype(np.intp), n_timepoints)
        offsets = start - paddings[owner] + position * dilations[owner]
        n_outputs = n_timepoints + 2 * paddings - (lengths - 1) * dilations
        return cls(weights, offsets, first_tap, biases, n_outputs)


def _start_of(channel: Any, n_timepoints: int) -> Any:
    """The line at which a channel starts. No kernel pads by more than half the series."""
    margin = n_timepoints // 2 + STRIDE
    return margin + channel * (n_timepoints + margin)


def normalise(X: np.ndarray) -> np.ndarray:
    """Each channel of each series with mean 0 and SD 1 (or all zeros), as float32."""
    X = np.ldexp(X, -np.frexp(np.abs(X).max(axis=2, keepdims=True))[1])  # squares stay finite
    spread = np.where(np.ptp(X, axis=2, keepdims=True) > 0, X.std(axis=2, keepdims=True), np.inf)
    X -= X.mean(axis=2, keepdims=True)
    X /= spread
    return X.astype(np.float32)


@inlined
def _outputs(kernels: Kernels, k: int, series: np.ndarray, time: int) -> Block:
    """Kernel k's `STRIDE` outputs from `time` on."""
    bias = broadcast(kernels.biases[k])
    sums = (bias, bias, bias, bias, bias, bias, bias, bias)
    for tap in range(kernels.first_tap[k], kernels.first_tap[k + 1]):
        at = np.uintp(tap)
        points = load_rows(series, (time + kernels.offsets[at], 0), STRIDE)
        sums = correlate(sums, points, (kernels.weights[at],))
    return sums


@inlined
def _pool(count: Vector, peak: Vector, outputs: Block, n: int) -> tuple[Vector, Vector]:
    """Take the first `n` outputs into the count of positive ones and the largest so far."""
    for i in range(STRIDE):
        if i < n:
            count = where_greater(outputs[i], 0.0, count + 1.0, count)
            peak = where_greater(peak, outputs[i], peak, outputs[i])
    return count, peak


@vector_kernel
def _apply(kernels: Kernels, first: int, series: np.ndarray, features: np.ndarray) -> None:
    """Fill `features`, which is (2 * kernel, lane), for the kernels from `first` on."""
    for i in range(len(features) // 2):
        n_outputs = kernels.n_outputs[first + i]
        count, peak = broadcast(0.0), broadcast(-np.inf)
        whole = n_outputs - n_outputs % STRIDE
        for time in range(0, whole, STRIDE):
            count, peak = _pool(count, peak, _outputs(kernels, first + i, series, time), STRIDE)
        if whole < n_outputs:
            last = _outputs(kernels, first + i, series, whole)
            count, peak = _pool(count, peak, last, n_outputs - whole)
        store(features, (2 * i, 0), (count / n_outputs, peak))


def transform(
    kernels: Kernels, n_threads: int, X: np.ndarray, rows: np.ndarray, columns: slice
) -> np.ndarray:
    """Some rows and columns of the features of normalised series. `columns` splits no kernel's."""
    _, n_channels, n_timepoints = X.shape
    first, last, _ = columns.indices(kernels.n_features)
    features = np.empty((len(rows), last - first), np.float32)
    starts = [_start_of(channel, n_timepoints) for channel in range(n_channels + 1)]

    def fill(row: int) -> None:
        cases = X[rows[row : row + LANES]]
        series = aligned_zeros(starts[-1] + STRIDE, LANES)
        for channel, start in enumerate(starts[:-1]):
            series[start : start + n_timepoints, : len(cases)] = cases[:, channel].T
        by_lane = aligned_zeros(last - first, LANES)
        _apply(kernels, first // 2, series, by_lane)
        features[row : row + LANES] = by_lane.T[: len(cases)]

    thread_map(fill, range(0, len(rows), LANES), n_threads)
    return features
