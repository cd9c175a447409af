"""MiniRocket's 84 kernels, with the dilations, channels and biases at which they are applied.

Even and odd kernels take turns to be padded, so they are kept apart, as two halves of 42.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from tsclab.models.convolution.dilated import (
    N_TAPS,
    N_WEIGHTS,
    Lanes,
    mix_channels,
    output,
    take_steps,
    taps_of,
    widest_dilation,
)
from tsclab.models.kernels import inlined, thread_map
from tsclab.models.simd import LANES, aligned_zeros, broadcast, load_rows, store, vector_kernel

N_KERNELS = 84
HALF = N_KERNELS // 2
N_VECTORS = -(-HALF // LANES)
"""Vectors in a half. The last overlaps the one before it, and repeats some of its results."""
MOST_CHANNELS = 9

ORDER = np.r_[0:N_KERNELS:2, 1:N_KERNELS:2]
"""The place of each of our kernels in the paper's order."""
_RAISED = np.array(list(combinations(range(N_WEIGHTS), 3)))[ORDER]
WEIGHTS = np.where((np.arange(N_WEIGHTS)[:, None, None] == _RAISED).any(axis=2), 2, -1)
TAPS = taps_of(WEIGHTS)


class FixedKernels(NamedTuple):
    """Dilation j has rows ``first_bias[j]:first_bias[j + 1]`` of the biases."""

    dilations: np.ndarray
    channels: np.ndarray
    """(dilation, channel, kernel): 1 where the kernel takes the channel."""
    first_bias: np.ndarray
    biases: np.ndarray
    """(row, kernel)"""

    @classmethod
    def learn(
        cls, X: np.ndarray, n_biases: int, max_dilations: int, seed: int, n_threads: int = 1
    ) -> Self:
        """At each dilation, a kernel's biases are quantiles of its outputs on one case of `X`."""
        dilations, counts = share_dilations(X.shape[2], n_biases, max_dilations)
        first_bias = np.append(0, np.cumsum(counts))
        channels = _draw_channels(len(dilations), X.shape[1], np.random.default_rng(seed))
        # The older generator picks the cases that aeon picks.
        cases = np.random.RandomState(seed).randint(len(X), size=(len(dilations), N_KERNELS))
        levels = (np.arange(1, N_KERNELS * first_bias[-1] + 1) * (np.sqrt(5) + 1) / 2) % 1
        levels_at = np.split(levels, N_KERNELS * first_bias[1:-1])

        def biases_at(j: int) -> np.ndarray:
            halves = _example_outputs(X, cases[j, ORDER], channels[j], dilations[j])
            own = levels_at[j].reshape(N_KERNELS, -1)[ORDER].reshape(2, HALF, -1)
            return np.vstack(list(map(_quantiles, halves, own))).T

        biases = np.vstack(thread_map(biases_at, range(len(dilations)), n_threads))
        return cls(dilations, channels, first_bias, biases.astype(np.float32, order="C"))


def biases_per_kernel(n_biases: int) -> int:
    return max(n_biases // N_KERNELS, 1)


def share_dilations(
    n_timepoints: int, n_biases: int, max_dilations: int
) -> tuple[np.ndarray, np.ndarray]:
    """Dilations spaced evenly on a log scale, and how many biases a kernel has at each."""
    total = biases_per_kernel(n_biases)
    n_draws = min(total, max_dilations)
    spaced = np.logspace(0, np.log2(widest_dilation(n_timepoints)), n_draws, base=2)
    dilations, draws = np.unique(spaced.astype(np.int64), return_counts=True)
    counts = (draws * (total / n_draws)).astype(np.int64)
    counts[: total - counts.sum()] += 1
    return dilations, counts


def _draw_channels(n_dilations: int, n_channels: int, rng: np.random.Generator) -> np.ndarray:
    """Each kernel takes up to nine channels, and more often few than many."""
    exponents = rng.uniform(
        0, np.log2(min(n_channels, MOST_CHANNELS) + 1), (n_dilations, N_KERNELS)
    )
    taken = np.arange(n_channels)[:, None] < (2**exponents).astype(int)[:, None]
    return rng.permuted(taken, axis=1).astype(np.float32, order="C")


def _example_outputs(
    X: np.ndarray, cases: np.ndarray, channels: np.ndarray, dilation: int
) -> Iterator[np.ndarray]:
    """For each half in turn, the (kernel, time) outputs of each kernel on its own case.

    Those cases' channels pose as one case, so the outputs are rounded as the transform's will be.
    """
    _, n_channels, n_timepoints = X.shape
    channel, kernel = np.nonzero(channels)
    used, place = np.unique(cases[kernel] * n_channels + channel, return_inverse=True)
    series = X.reshape(-1, n_timepoints)[used]
    own = np.zeros((len(used), N_KERNELS), np.float32)
    own[place, kernel] = 1
    lanes, outputs = Lanes.allocate(n_timepoints, dilation), allocate_outputs(n_timepoints)
    by_kernel = np.empty((HALF, n_timepoints), np.float32)
    for half in range(2):
        convolve(series, own, dilation, half, 0, lanes, outputs)
        for v, filled in enumerate(outputs):
            by_kernel[first_kernel.py_func(v) :][:LANES] = filled.T
        yield by_kernel


def _quantiles(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each row's quantiles at its own levels. This sorts `values`."""
    values.sort()
    below, fraction = np.divmod(levels * (values.shape[1] - 1), 1)
    rows, below = np.arange(len(values))[:, None], below.astype(np.intp)
    low, high = values[rows, below], values[rows, below + (fraction > 0)]
    return low + fraction * (high - low)


def allocate_outputs(n_timepoints: int) -> np.ndarray:
    """Room for the outputs of a half, as (vector, time, lane)."""
    return aligned_zeros(N_VECTORS, n_timepoints, LANES)


@inlined
def first_kernel(vector: int) -> int:
    """Where in its half a vector starts."""
    return min(vector * LANES, HALF - LANES)


@vector_kernel
def convolve(
    case: np.ndarray,
    channels: np.ndarray,
    dilation: int,
    half: int,
    trimmed: int,
    lanes: Lanes,
    outputs: np.ndarray,
) -> None:
    """Fill `outputs`, but for `trimmed` at each end."""
    for v in range(N_VECTORS):
        first = half * HALF + first_kernel(v)
        mix_channels(case, channels, first, lanes)
        take_steps(dilation, lanes)
        taps, filled = load_rows(TAPS, (0, first), N_TAPS), outputs[v]
        for t in range(trimmed, case.shape[1] - trimmed):
            store(filled, (t, 0), output(lanes, taps, dilation, t, broadcast(0.0)))
