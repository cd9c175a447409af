"""Random intervals, and the mean, standard deviation and slope of series over them.

Running sums give each statistic in constant time. They are held for one case at a time, as
(channel, time, sum), so they stay in cache and need little memory.
"""

import numpy as np
from numba import uint64

from tsclab.models.kernels import inlined, kernel
from tsclab.models.trees.grow import SEED_LIMIT

N_STATISTICS = 3
CANCELLATION = 1e-8  # a difference below this share of a running sum has too few digits left


@kernel
def draw_intervals(
    seed: int, n_intervals: int, min_length: int, n_channels: int, n_timepoints: int
) -> np.ndarray:
    """The distinct rows of (channel, start, end) that aeon draws for a tree with this seed."""
    np.random.seed(seed)
    seeds = [np.random.randint(0, SEED_LIMIT) for _ in range(n_intervals)]
    intervals = np.empty((n_intervals, 3), np.uint32)
    n_distinct = 0
    for interval_seed in seeds:
        np.random.seed(interval_seed)
        channel = np.random.randint(0, n_channels)
        start, end = _draw_span(min_length, n_timepoints)
        for i in range(n_distinct):
            if (intervals[i, 0], intervals[i, 1], intervals[i, 2]) == (channel, start, end):
                break
        else:
            intervals[n_distinct] = channel, start, end
            n_distinct += 1
    return intervals[:n_distinct]


@kernel
def _draw_span(min_length: int, n_timepoints: int) -> tuple[int, int]:
    """Place the shortest span, then stretch it in the direction that a coin has chosen."""
    forwards = np.random.random() < 0.5
    slack = n_timepoints - min_length
    start = np.random.randint(0, slack + 1)
    end = start + min_length
    if forwards:
        return start, end + np.random.randint(0, max(1, min(slack + 1 - start, slack)))
    return start - np.random.randint(0, max(1, start)), end


@kernel
def interval_features(
    X: np.ndarray, rows: np.ndarray, intervals: np.ndarray, offsets: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """Float32 columns, (3 * n_intervals, n_rows), of the channels once they are scaled."""
    columns = np.empty((N_STATISTICS * len(intervals), len(rows)), np.float32)
    sums = np.zeros((X.shape[1], X.shape[2] + 1, 3))
    for case, row in enumerate(rows):
        _accumulate(X[row], gains, sums)
        _describe(X[row], offsets, gains, sums, intervals, columns, uint64(case))
    return columns


@inlined
def _accumulate(series: np.ndarray, gains: np.ndarray, sums: np.ndarray) -> None:
    """Running sums of x, x * x and t * x, where x is a channel less its first value."""
    for channel, gain in enumerate(gains):
        origin, total, squares, moment = series[channel, 0], 0.0, 0.0, 0.0
        for t in range(series.shape[1]):
            x = gain * (series[channel, t] - origin)
            total, squares, moment = total + x, squares + x * x, moment + t * x
            sums[channel, t + 1, 0] = total
            sums[channel, t + 1, 1] = squares
            sums[channel, t + 1, 2] = moment


@inlined
def _describe(
    series: np.ndarray,
    offsets: np.ndarray,
    gains: np.ndarray,
    sums: np.ndarray,
    intervals: np.ndarray,
    columns: np.ndarray,
    case: int,
) -> None:
    """Write one case's statistics, summing an interval afresh where the running sums cancel."""
    for i in range(len(intervals)):
        channel, start, end = intervals[i, 0], intervals[i, 1], intervals[i, 2]
        gain, origin, length = gains[channel], series[channel, 0], float(end - start)
        total = sums[channel, end, 0] - sums[channel, start, 0]
        squares = sums[channel, end, 1] - sums[channel, start, 1]
        moment = sums[channel, end, 2] - sums[channel, start, 2]
        if length * squares - total**2 < length * CANCELLATION * sums[channel, end, 1]:
            origin, total, squares, moment = series[channel, start], 0.0, 0.0, 0.0
            for t in range(start, end):
                x = gain * (series[channel, t] - origin)
                total, squares, moment = total + x, squares + x * x, moment + t * x
        mean, middle = total / length, start + (length - 1) / 2
        columns[3 * i, case] = gain * (origin - offsets[channel]) + mean
        columns[3 * i + 1, case] = np.sqrt(squares / length - mean**2)
        columns[3 * i + 2, case] = 12 * (moment - middle * total) / (length**3 - length)
