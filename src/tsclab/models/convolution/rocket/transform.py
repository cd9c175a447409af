"""ROCKET's features: each kernel's share of positive outputs, and its largest output.

Series are interleaved, as (channel and time, series) with zeros around each channel. Padding then
needs no test, and a kernel of any length over any channels is just a list of taps: a weight and an
offset. A vector holds one time of `LANES` series, so that every load is aligned, or else several
times of fewer series, so that one long series wastes no lanes.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from tsclab.models.kernels import inlined
from tsclab.models.simd import (
    LANES,
    Block,
    Vector,
    aligned_zeros,
    broadcast,
    correlate,
    lane_numbers,
    load_rows,
    maximum,
    store,
    vector_kernel,
    where_greater,
    whole_vectors,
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
def _outputs(kernels: Kernels, k: int, series: np.ndarray, width: int, row: int) -> Block:
    """`STRIDE` vectors of kernel k's outputs, from `row` on."""
    bias = broadcast(kernels.biases[k])
    sums = (bias, bias, bias, bias, bias, bias, bias, bias)
    for tap in range(kernels.first_tap[k], kernels.first_tap[k + 1]):
        at = np.uintp(tap)
        points = load_rows(series, (row, kernels.offsets[at] * width), STRIDE)
        sums = correlate(sums, points, (kernels.weights[at],))
    return sums


@inlined
def _pool(count: Vector, peak: Vector, output: Vector) -> tuple[Vector, Vector]:
    """Take an output into the count of positive ones and the largest so far."""
    return count + where_greater(output, 0.0, 1.0, 0.0), maximum(peak, output)


@vector_kernel
def _apply(kernels: Kernels, series: np.ndarray, width: int, pooled: np.ndarray) -> None:
    """Fill `pooled`, which is (2 * kernel, lane), from `width` interleaved series."""
    for k in range(len(kernels.biases)):
        count, peak = broadcast(0.0), broadcast(-np.inf)
        whole, left = divmod(kernels.n_outputs[k] * width, STRIDE * LANES)
        for row in range(0, whole * STRIDE, STRIDE):
            outputs = _outputs(kernels, k, series, width, row)
            for i in range(STRIDE):
                count, peak = _pool(count, peak, outputs[i])
        if left:
            outputs = _outputs(kernels, k, series, width, whole * STRIDE)
            for i in range(STRIDE):
                wanted = where_greater(left, lane_numbers() + i * LANES, outputs[i], -np.inf)
                count, peak = _pool(count, peak, wanted)
        store(pooled, (2 * k, 0), (count, peak))


def transform(kernels: Kernels, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The features of some rows of normalised series."""
    _, n_channels, n_timepoints = X.shape
    features = np.empty((len(rows), kernels.n_features), np.float32)
    starts = [_start_of(channel, n_timepoints) for channel in range(n_channels + 1)]
    pooled = aligned_zeros(kernels.n_features, LANES)
    for first in range(0, len(rows), LANES):
        cases, filled = X[rows[first : first + LANES]], features[first : first + LANES]
        width = 1 << (len(cases) - 1).bit_length()
        series = aligned_zeros(whole_vectors(starts[-1] * width) // LANES + STRIDE, LANES)
        lines = series.reshape(-1, width)
        for channel, start in enumerate(starts[:-1]):
            lines[start : start + n_timepoints, : len(cases)] = cases[:, channel].T
        _apply(kernels, series, width, pooled)
        filled[:] = pooled.T[: len(cases)]
        for lane in range(width, LANES, width):
            filled[:, ::2] += pooled[::2].T[lane : lane + len(cases)]
            peaks = pooled[1::2].T[lane : lane + len(cases)]
            np.maximum(filled[:, 1::2], peaks, out=filled[:, 1::2])
    features[:, ::2] /= kernels.n_outputs.astype(np.float32)
    return features
