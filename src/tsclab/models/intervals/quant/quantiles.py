"""QUANT's features: quantiles of dyadic intervals of four views of each channel."""

from collections import defaultdict
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from tsclab.models.kernels import thread_map

BATCH_VALUES = 2**16


def views(X: np.ndarray) -> list[np.ndarray]:
    """The series, its difference smoothed over 5 points, its second difference and its spectrum."""
    steps = np.diff(X)
    padded = steps.take(np.arange(-2, steps.shape[-1] + 2), axis=-1, mode="clip")
    smoothed = reduce(np.add, (padded[..., i : i + steps.shape[-1]] for i in range(5))) / 5
    return [X, smoothed, np.diff(steps), np.abs(rfft(X))]


class Intervals(NamedTuple):
    """The intervals of one view that have one length, and so are sorted together."""

    view: int
    starts: np.ndarray
    length: int
    below: np.ndarray  # each quantile lies between this rank
    above: np.ndarray  # and this one,
    weights: np.ndarray  # this far along

    @classmethod
    def of(cls, view: int, starts: list[int], length: int, divisor: int) -> Self:
        n_quantiles = 1 + (length - 1) // divisor
        ranks = (length - 1) * (np.linspace(0, 1, n_quantiles) if n_quantiles > 1 else np.r_[0.5])
        below, above = ranks.astype(np.intp), np.ceil(ranks).astype(np.intp)
        return cls(view, np.array(starts), length, below, above, ranks - below)

    def quantiles(self, view: np.ndarray) -> np.ndarray:
        """(case, channel, interval, quantile), with every second one less its interval's mean."""
        values = sliding_window_view(view, self.length, axis=-1)[:, :, self.starts]
        values = np.ascontiguousarray(values)
        values.sort()
        low = values.take(self.below, axis=-1)
        quantiles = low + (values.take(self.above, axis=-1) - low) * self.weights
        if len(self.weights) > 1:
            quantiles[..., 1::2] -= np.einsum("...i->...", values)[..., None] / self.length
        return quantiles


def plan_intervals(n_timepoints: int, depth: int, divisor: int) -> list[Intervals]:
    """Each view whole, in halves, quarters and so on, and those parts moved on by half a part."""
    plan = []
    for view, example in enumerate(views(np.zeros(n_timepoints))):
        n, starts = len(example), defaultdict(list)
        for level in range(min(depth, n.bit_length())):
            n_parts = 2**level
            edges = np.arange(n_parts + 1) * n // n_parts
            lengths, shift = np.diff(edges), -(-n // (2 * n_parts))
            parts = list(zip(edges[:-1], lengths, strict=True))
            if np.sort(lengths)[(n_parts - 1) // 2] > 1:
                parts += [(start + shift, length) for start, length in parts[:-1]]
            for start, length in parts:
                starts[int(length)].append(start)
        plan += [Intervals.of(view, starts[length], length, divisor) for length in starts]
    return plan


def transform(plan: list[Intervals], X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """The (n_cases, n_features) table."""
    edges = np.cumsum([0, *(len(each.starts) * len(each.weights) for each in plan)])
    features = np.empty((*X.shape[:2], edges[-1]))
    step = max(1, BATCH_VALUES // X[0].size)

    def fill(start: int) -> None:
        batch, seen = features[start : start + step], views(X[start : start + step])
        for intervals, first, last in zip(plan, edges, edges[1:], strict=False):
            quantiles = intervals.quantiles(seen[intervals.view])
            batch[..., first:last] = quantiles.reshape(*batch.shape[:2], -1)

    thread_map(fill, range(0, len(X), step), n_threads)
    return features.reshape(len(X), -1)
