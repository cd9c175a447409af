"""Hydra's features: at each time, the random kernels of a group compete.

The largest output adds to its kernel's total, and the smallest adds 1 to its kernel's count. A
lane is a group, whose kernels take their turns over a stretch of time that stays in the cache.
"""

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
)
from tsclab.models.kernels import inlined
from tsclab.models.simd import (
    LANES,
    aligned_zeros,
    broadcast,
    count_greater,
    counted,
    load,
    load_rows,
    maximum,
    minimum,
    sqrt,
    store,
    vector_kernel,
    where_greater,
)

MOST_CHANNELS = 8
WIDEST_VECTOR = 16
STRETCH = 544 // LANES
"""Times taken together: an even number."""
TIE_BREAK = 2.0**-100
"""Kernel k starts from k times this, so that on a flat stretch only the first is the smallest."""


class CompetingKernels(NamedTuple):
    """Dilation j is ``2**j``. Zeros follow the groups, to fill a vector on any processor."""

    taps: np.ndarray
    """(dilation, kernel, tap, group)"""
    channels: np.ndarray
    """(dilation, channel, group): how many times the group takes the channel."""
    n_groups: int

    @property
    def n_features(self) -> int:
        return 2 * self.taps.shape[0] * self.taps.shape[1] * self.n_groups

    @classmethod
    def draw(cls, shape: tuple[int, int, int], n_channels: int, rng: np.random.Generator) -> Self:
        """Normal weights that add up to 0, and in size to 1, for (dilations, kernels, groups)."""
        n_dilations, n_kernels, n_groups = shape
        weights = rng.normal(size=(n_dilations, n_kernels, N_WEIGHTS, n_groups))
        weights -= weights.mean(axis=2, keepdims=True)
        weights /= np.abs(weights).sum(axis=2, keepdims=True)
        n_taken = 1 if n_channels == 1 else np.clip(n_channels // 2, 2, MOST_CHANNELS)
        taken = rng.multinomial(
            n_taken, np.full(n_channels, 1 / n_channels), (n_dilations, n_groups)
        )
        taps, channels = taps_of(weights), taken.transpose(0, 2, 1).astype(np.float32, order="C")
        filler = (0, -n_groups % WIDEST_VECTOR)
        return cls(
            np.pad(taps, [(0, 0)] * 3 + [filler]),
            np.pad(channels, [(0, 0)] * 2 + [filler]),
            n_groups,
        )


def compete(kernels: CompetingKernels, X: np.ndarray, features: np.ndarray) -> None:
    """Fill each row of `features`, as (dilation, kernel, total or count, group), with roots."""
    n_dilations, n_kernels, _, width = kernels.taps.shape
    lanes = Lanes.allocate(X.shape[2], 2 ** (n_dilations - 1))
    outputs = aligned_zeros(n_kernels + 2, STRETCH, LANES)
    sums = aligned_zeros(n_dilations, n_kernels, 2, width)
    real = sums[..., : kernels.n_groups]
    for case, row in zip(X, features, strict=True):
        sums.fill(0)
        _compete_case(kernels, case, lanes, outputs, sums)
        row.reshape(real.shape)[:] = real


@vector_kernel
def _compete_case(
    kernels: CompetingKernels, case: np.ndarray, lanes: Lanes, outputs: np.ndarray, sums: np.ndarray
) -> None:
    n_timepoints = case.shape[1]
    for j in range(len(kernels.taps)):
        for group in range(0, kernels.n_groups, LANES):
            if len(case) > 1 or group == 0:
                mix_channels(case, kernels.channels[j], group, lanes)
                take_steps(1 << j, lanes)
            for start in range(0, n_timepoints, STRETCH):
                n = min(STRETCH, n_timepoints - start)
                _respond(kernels.taps[j], group, 1 << j, lanes, start, n, outputs)
                _award(outputs, n, sums[j], group)
            _take_roots(sums[j], group, n_timepoints)


@inlined
def _respond(
    taps: np.ndarray,
    group: int,
    dilation: int,
    lanes: Lanes,
    start: int,
    n: int,
    outputs: np.ndarray,
) -> None:
    """Set `n` outputs of each kernel, and after the last kernel's, the largest and smallest."""
    largest, smallest = outputs[-2], outputs[-1]
    for t in range(n):
        store(largest, (t, 0), broadcast(-np.inf))
        store(smallest, (t, 0), broadcast(np.inf))
    for k in range(len(taps)):
        own, head_start = load_rows(taps, (k, 0, group), N_TAPS), broadcast(k * TIE_BREAK)
        for t in range(n):
            value = output(lanes, own, dilation, start + t, head_start)
            store(outputs, (k, t, 0), value)
            store(largest, (t, 0), maximum(value, load(largest, (t, 0))))
            store(smallest, (t, 0), minimum(value, load(smallest, (t, 0))))


@inlined
def _award(outputs: np.ndarray, n: int, sums: np.ndarray, group: int) -> None:
    """Add to each kernel's total, and count the times at which it is not the smallest.

    Times go in pairs, so that no addition waits for the last. No kernel wins a spare time.
    """
    largest, smallest = outputs[-2], outputs[-1]
    if n % 2:
        store(largest, (n, 0), broadcast(np.inf))
        store(smallest, (n, 0), broadcast(np.inf))
    for k in range(len(sums)):
        total, losses = load_rows(sums, (k, 0, group), 2)
        for t in range(0, n, 2):
            a, b = load(outputs, (k, t, 0)), load(outputs, (k, t + 1, 0))
            won = where_greater(load(largest, (t, 0)), a, 0.0, a)
            total = total + (won + where_greater(load(largest, (t + 1, 0)), b, 0.0, b))
            losses = count_greater(losses, a, load(smallest, (t, 0)))
            losses = count_greater(losses, b, load(smallest, (t + 1, 0)))
        store(sums, (k, 0, group), (total, losses))


@inlined
def _take_roots(sums: np.ndarray, group: int, n_timepoints: int) -> None:
    """A total that is negative, or made of tie breaks alone, counts as 0."""
    for k in range(len(sums)):
        total, losses = load_rows(sums, (k, 0, group), 2)
        total = where_greater(total, 2.0**32 * TIE_BREAK, total, 0.0)
        store(sums, (k, 0, group), (sqrt(total), sqrt(n_timepoints - counted(losses))))
