"""Draw shapelets from the training series, and decide for each what counts as close."""

from typing import NamedTuple

import numpy as np
from numba import int64

from tsclab.models.kernels import kernel, thread_map
from tsclab.models.shapelets.rdst.transform import (
    MARGIN,
    Shapelets,
    Windows,
    cut_windows,
    with_margin,
)
from tsclab.models.simd import LANES, load, maximum, store, vector_kernel, whole_vectors

LONGEST = 11
CLOSE_QUANTILES = (0.05, 0.10)
BATCH_VALUES = 2**18


class Origins(NamedTuple):
    """Where each shapelet was cut, and the case of the same class that set its threshold."""

    cases: np.ndarray
    positions: np.ndarray
    partners: np.ndarray


def shapelet_length(n_timepoints: int) -> int:
    """Half the series, within 2 and `LONGEST`."""
    return min(max(2, n_timepoints // 2), LONGEST)


def draw_shapelets(
    X: np.ndarray, y: np.ndarray, n: int, share_normalised: float, seed: int, n_threads: int = 1
) -> tuple[Shapelets, Origins]:
    """Up to `n`: fewer where the series have no more that differ enough."""
    n_cases, n_channels, n_timepoints = X.shape
    X, length, rng = with_margin(X), shapelet_length(n_timepoints), np.random.default_rng(seed)
    widest = (n_timepoints - 1) // (length - 1)
    kinds = 2 * (widest ** rng.random(n)).astype(int) + (rng.random(n) < share_normalised)
    kinds, sizes = np.unique(kinds, return_counts=True)
    dilations, normalised = kinds // 2, kinds % 2 == 1
    by_class, class_sizes = np.argsort(y, kind="stable"), np.bincount(y)
    class_starts, places = np.cumsum(class_sizes) - class_sizes, np.argsort(by_class)
    streams = rng.spawn(len(kinds))

    def draw_group(group: int) -> tuple[np.ndarray, ...]:
        rng, dilation, size = streams[group], dilations[group], sizes[group]
        n_windows, reach = n_timepoints - (length - 1) * dilation, (length - 1) // 2
        # Each one taken rules out at most 2 * reach others, so this many candidates are enough.
        n_candidates = min(n_cases * n_windows, size * (2 * reach + 1))
        candidates = rng.choice(n_cases * n_windows, n_candidates, replace=False)
        taken = np.zeros((n_cases, n_windows), np.bool_)
        n_taken = _take_unlike(candidates, size, dilation, reach, taken)
        cases, positions = np.divmod(candidates[:n_taken], n_windows)
        start, n_alike = class_starts[y[cases]], class_sizes[y[cases]]
        onward = 1 + rng.integers(np.maximum(n_alike - 1, 1))
        origins = Origins(
            cases, positions, by_class[start + (places[cases] - start + onward) % n_alike]
        )

        values = np.empty((n_taken, n_channels * length), np.float32)
        bounds = np.empty((2, n_taken))
        windows = Windows.empty(values.shape[1], X.shape[2])
        ranks = np.multiply(CLOSE_QUANTILES, n_windows - 1)
        step = max(1, BATCH_VALUES // n_windows)
        for batch in (slice(i, i + step) for i in range(0, n_taken, step)):
            gaps = np.empty((len(values[batch]), whole_vectors(n_windows)), np.float32)
            some = Origins(*(field[batch] for field in origins))
            _cut(X, some, dilation, normalised[group], windows, values[batch], gaps)
            gaps.sort()
            below, above = gaps[:, ranks.astype(int)], gaps[:, np.ceil(ranks).astype(int)]
            bounds[:, batch] = (below + (above - below) * (ranks % 1)).T
        return values, bounds[0] + rng.random(n_taken) * (bounds[1] - bounds[0]), *origins

    groups = thread_map(draw_group, range(len(kinds)), n_threads)
    values, close_gaps, *origins = map(np.concatenate, zip(*groups, strict=True))
    edges = np.cumsum([0, *(len(group[0]) for group in groups)])
    shapelets = Shapelets(
        with_margin(values.T), with_margin(close_gaps), edges, dilations, normalised
    )
    return shapelets, Origins(*origins)


@kernel
def _take_unlike(
    candidates: np.ndarray, n: int, dilation: int, reach: int, taken: np.ndarray
) -> int:
    """Move to the front up to `n` windows, no two sharing over half their points; count them."""
    n_taken, n_windows = 0, taken.shape[1]
    for candidate in candidates:
        case, position = candidate // n_windows, candidate % n_windows
        if n_taken < n and not taken[case, position]:
            candidates[n_taken] = candidate
            n_taken += 1
            for step in range(-reach, reach + 1):
                if 0 <= position + step * dilation < n_windows:
                    taken[case, position + step * dilation] = True
    return n_taken


@vector_kernel
def _cut(
    X: np.ndarray,
    origins: Origins,
    dilation: int,
    normalised: bool,
    windows: Windows,
    values: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """Set each shapelet's values, and its gap to each window of its partner.

    The sums run in the transform's order, so that a window which ties with a threshold here ties
    there too.
    """
    n_values = values.shape[1]
    n_windows = X.shape[2] - MARGIN - (n_values // X.shape[1] - 1) * dilation
    for i, position in enumerate(origins.positions):
        cut_windows(X[origins.cases[i]], dilation, normalised, position, position + 1, windows)
        for k in range(n_values):
            values[i, k] = windows.values[k, 0]
        cut_windows(X[origins.partners[i]], dilation, normalised, int64(0), n_windows, windows)
        for j in range(0, n_windows, LANES):
            gap = load(windows.offsets, (j,))
            for k in range(n_values):
                gap = gap + maximum(values[i, k], load(windows.values, (k, j)))
            store(gaps, (i, j), gap)
