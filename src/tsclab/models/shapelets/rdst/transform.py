"""RDST's features: each shapelet's least L1 distance, where that is, and how often it is close.

A vector's lanes are shapelets, so one series already fills the vector, and the shapelets of a
group share its windows. Since |s - w| = 2 max(s, w) - s - w, the distance from a shapelet s to a
window w is ``2 * gap - sum(s)``, where ``gap = sum(max(s, w)) - sum(w) / 2``. The kernels work in
gaps, which take two operations per point where distances take three.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import int64, uint64

from tsclab.models.kernels import inlined
from tsclab.models.simd import (
    LANES,
    Vector,
    aligned_zeros,
    broadcast,
    fma,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    vector_kernel,
    where_greater,
)

STRIDE = 8
"""Windows measured together: enough independent sums to keep the CPU busy."""
MARGIN = 16
"""Spare columns, so that the widest vector can be read from the last real one."""
FLAT_VARIANCE = 1e-8


class Shapelets(NamedTuple):
    """Group g is shapelets ``edges[g]:edges[g + 1]``, which share a dilation and a scaling."""

    values: np.ndarray  # (channel and point, shapelet and margin), float32
    close_gaps: np.ndarray  # (shapelet and margin): a window is close if its gap is below this
    edges: np.ndarray
    dilations: np.ndarray
    normalised: np.ndarray

    @property
    def n_features(self) -> int:
        return 3 * int(self.edges[-1])


class Windows(NamedTuple):
    """Working space for the windows of one series."""

    values: np.ndarray  # (channel and point, position)
    offsets: np.ndarray  # -sum(w) / 2 at each position, and infinity after the last

    @classmethod
    def empty(cls, n_values: int, width: int) -> Self:
        width = 16 * (-(-width // 16) | 1)  # an odd number of cache lines: rows share no set
        return cls(aligned_zeros(n_values, width), aligned_zeros(width))


def with_margin(values: np.ndarray) -> np.ndarray:
    """In float32, with `MARGIN` zeros after the last axis."""
    padded = np.zeros((*values.shape[:-1], values.shape[-1] + MARGIN), np.float32)
    with np.errstate(over="ignore"):
        padded[..., :-MARGIN] = values
    return padded


def transform(shapelets: Shapelets, X: np.ndarray) -> np.ndarray:
    """Each case's least distances, then their positions, then its numbers of close windows."""
    X = with_margin(X)
    pooled = np.empty((len(X), 3, len(shapelets.close_gaps)), np.float32)
    _transform(shapelets, X, Windows.empty(len(shapelets.values), X.shape[2]), pooled)
    return pooled[:, :, :-MARGIN].reshape(len(X), -1)


@vector_kernel
def cut_windows(
    series: np.ndarray, dilation: int, normalised: bool, start: int, stop: int, windows: Windows
) -> None:
    """Lay out the windows at positions `start:stop` of a (channel, time and margin) series."""
    length = len(windows.values) // len(series)
    for position in range(start, stop, LANES):
        total = broadcast(0.0)
        for channel in range(len(series)):
            first, mean, gain = broadcast(0.0), broadcast(0.0), broadcast(1.0)
            if normalised:
                # Moments about the window's first value lose nothing to its level.
                first, squares = load(series, (channel, position)), broadcast(0.0)
                for k in range(length):
                    change = load(series, (channel, position + k * dilation)) - first
                    mean, squares = mean + change, fma(change, change, squares)
                mean = mean / length
                variance = squares / length - mean * mean
                gain = where_greater(variance, FLAT_VARIANCE, 1.0 / sqrt(variance), 0.0)
            for k in range(length):
                value = (load(series, (channel, position + k * dilation)) - first - mean) * gain
                store(windows.values, (channel * length + k, position - start), value)
                total = total + value
        store(windows.offsets, (position - start,), total * -0.5)
    store(windows.offsets, (stop - start,), broadcast(np.inf))


@vector_kernel
def _transform(shapelets: Shapelets, X: np.ndarray, windows: Windows, pooled: np.ndarray) -> None:
    """A group's last vector runs over into the next group's columns, which that then rewrites."""
    span = len(shapelets.values) // X.shape[1] - 1
    for case in range(len(X)):
        for group, dilation in enumerate(shapelets.dilations):
            n_windows = X.shape[2] - MARGIN - span * dilation
            cut_windows(
                X[case], dilation, shapelets.normalised[group], int64(0), n_windows, windows
            )
            for first in range(shapelets.edges[group], shapelets.edges[group + 1], LANES):
                store(pooled, (case, 0, first), _pool(shapelets, first, windows, n_windows))


@inlined
def _pool(
    shapelets: Shapelets, first: int, windows: Windows, n_windows: int
) -> tuple[Vector, Vector, Vector]:
    """The three features of the shapelets from `first` on."""
    values, close = shapelets.values, load(shapelets.close_gaps, (first,))
    least, where, count, here = broadcast(np.inf), broadcast(0), broadcast(0), broadcast(0)
    for position in range(0, n_windows, STRIDE):
        for gap in _gaps(values, first, windows, uint64(position)):
            where, least = where_greater(least, gap, here, where), minimum(gap, least)
            count, here = count + where_greater(close, gap, 1.0, 0.0), here + 1.0
    least = least + least
    for k in range(len(values)):
        least = least - load(values, (k, first))
    return least, where, count


@inlined
def _gaps(values: np.ndarray, first: int, windows: Windows, position: int) -> tuple[Vector, ...]:
    """From a vector of shapelets to each of `STRIDE` windows."""
    o = windows.offsets[position:]
    a, b, c, d = broadcast(o[0]), broadcast(o[1]), broadcast(o[2]), broadcast(o[3])
    e, f, g, h = broadcast(o[4]), broadcast(o[5]), broadcast(o[6]), broadcast(o[7])
    for k in range(uint64(len(values))):
        s, w = load(values, (k, first)), windows.values[k, position:]
        a, b = a + maximum(s, w[0]), b + maximum(s, w[1])
        c, d = c + maximum(s, w[2]), d + maximum(s, w[3])
        e, f = e + maximum(s, w[4]), f + maximum(s, w[5])
        g, h = g + maximum(s, w[6]), h + maximum(s, w[7])
    return a, b, c, d, e, f, g, h
