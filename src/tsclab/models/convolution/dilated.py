"""Dilated convolution with kernels of 9 weights that add up to 0, a kernel in each lane.

Lanes are kernels, so one series is as quick as one of many, and its features come out side by
side. Each lane first adds up its own channels, then takes the steps between points one dilation
apart. A kernel is 8 taps on those steps, so a flat stretch gives exactly 0 at any level.

Steps keep 16 significant bits and taps 8. Every product is then exact in float32, and results are
the same whether or not the processor fuses a multiplication with an addition.
"""

from typing import NamedTuple, Self

import numpy as np

from tsclab.models.kernels import inlined
from tsclab.models.simd import (
    LANES,
    Block,
    Vector,
    aligned_zeros,
    all_greater,
    broadcast,
    fma,
    load,
    store,
    vector_kernel,
)

N_WEIGHTS = 9
N_TAPS = N_WEIGHTS - 1
REACH = N_WEIGHTS // 2
"""A kernel reaches this many dilations to each side."""


def taps_of(weights: np.ndarray) -> np.ndarray:
    """The taps of kernels whose weights run along the last axis but one."""
    fractions, exponents = np.frexp(-np.cumsum(weights, axis=-2)[..., :N_TAPS, :])
    return np.ldexp(np.round(fractions * 2**8), exponents - 8).astype(np.float32, order="C")


def widest_dilation(n_timepoints: int) -> float:
    """The dilation at which a kernel spans the series, or 1 if it overhangs even then."""
    return max((n_timepoints - 1) / N_TAPS, 1.0)


class Lanes(NamedTuple):
    """Room for each lane's series and its steps, as (time, lane) between margins of zeros.

    If all lanes have the same series, a width of 1 holds it once.
    """

    series: np.ndarray
    steps: np.ndarray
    margin: int

    @classmethod
    def allocate(cls, n_timepoints: int, largest_dilation: int, width: int = LANES) -> Self:
        margin = REACH * int(largest_dilation)
        n_lines = n_timepoints + 2 * margin
        return cls(aligned_zeros(n_lines, width), aligned_zeros(n_lines, width), margin)


@vector_kernel
def mix_channels(case: np.ndarray, channels: np.ndarray, first: int, lanes: Lanes) -> None:
    """Give lane i the sum of the channels of `case`, each taken `channels[:, first + i]` times."""
    series = lanes.series[lanes.margin :]
    for t in range(case.shape[1]):
        store(series, (t, 0), broadcast(0.0))
    for channel in range(len(case)):
        times = load(channels, (channel, first))
        if not all_greater(0.5, times):
            for t in range(case.shape[1]):
                store(series, (t, 0), load(series, (t, 0)) + times * case[channel, t])


@vector_kernel
def take_steps(dilation: int, lanes: Lanes, lines_per_vector: int = 1) -> None:
    """Set the steps, rounded by Veltkamp's splitting."""
    stop = len(lanes.series) - lanes.margin
    for t in range(lanes.margin - REACH * dilation, stop, lines_per_vector):
        step = load(lanes.series, (t + dilation, 0)) - load(lanes.series, (t, 0))
        spread = step * (2.0**8 + 1)
        store(lanes.steps, (t, 0), spread - (spread - step))


@inlined
def output(lanes: Lanes, taps: Block, dilation: int, time: int, bias: Vector) -> Vector:
    """Each lane's output at `time`, as two sums that the processor can work on together."""
    middle = lanes.margin + time
    before = fma(taps[0], load(lanes.steps, (middle - REACH * dilation, 0)), bias)
    after = taps[REACH] * load(lanes.steps, (middle, 0))
    for k in range(1, REACH):
        before = fma(taps[k], load(lanes.steps, (middle + (k - REACH) * dilation, 0)), before)
        after = fma(taps[REACH + k], load(lanes.steps, (middle + k * dilation, 0)), after)
    return before + after
