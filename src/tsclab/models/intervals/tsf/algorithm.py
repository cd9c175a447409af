"""A time series forest: entropy trees, each on the statistics of its own random intervals."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from tsclab.errors import InputError
from tsclab.models.clock import Clock
from tsclab.models.intervals.tsf.intervals import N_STATISTICS, draw_intervals, interval_features
from tsclab.models.kernels import thread_map
from tsclab.models.trees.columns import sort_columns
from tsclab.models.trees.grow import draw_seeds, first_draw, grow_entropy_tree
from tsclab.models.trees.nodes import add_votes
from tsclab.models.trees.tiers import ForestAlgorithm, Tier

MAX_MAGNITUDE = 1e38  # the statistics must fit in float32


class Spans(NamedTuple):
    """How many intervals a tree draws, and how short they may be."""

    n_intervals: int
    min_length: int

    @classmethod
    def of(cls, setting: Any, n_channels: int, n_timepoints: int) -> "Spans":
        """What a setting asks for on series of one shape."""
        count = setting.n_intervals
        if count == "sqrt":
            count = isqrt(n_channels * n_timepoints)
        return cls(int(count), min(int(setting.min_interval_length), n_timepoints))


class Series(NamedTuple):
    """The cases as given, and the largest absolute value of each case in each channel."""

    X: np.ndarray
    magnitudes: np.ndarray


@dataclass(frozen=True)
class Batch:
    """Trees whose features are computed together, in one pass over the series."""

    seeds: list[int]
    intervals: list[np.ndarray]

    def columns(self, X: np.ndarray, rows: np.ndarray, gains: np.ndarray) -> Iterator[np.ndarray]:
        """Each tree's features of `rows`."""
        columns = interval_features(X, rows, np.concatenate(self.intervals), gains)
        start = 0
        for intervals in self.intervals:
            end = start + N_STATISTICS * len(intervals)
            yield columns[start:end]
            start = end


class IntervalTrees(NamedTuple):
    """One tier's trees, batch by batch, and the gain of each channel."""

    batches: list[list[np.ndarray]]
    gains: np.ndarray


class TimeSeriesForest(ForestAlgorithm[Series, Spans, IntervalTrees]):
    """Features are computed anew for each fold: all trees' together are far larger than X."""

    def family(self, setting: Any) -> Spans:
        return Spans.of(setting, self.n_channels, self.n_timepoints)

    def draw(self, clock: Clock) -> None:
        self.batches: dict[Tier[Spans], list[Batch]] = {}
        for tier in self.tiers:
            with clock.charge(tier.payers):
                self.batches[tier] = self._draw_batches(tier)

    def prepare(self, X: np.ndarray, clock: Clock) -> Series:
        with clock.charge():
            magnitudes = np.maximum(-X.min(axis=2), X.max(axis=2))
        if magnitudes.max() > MAX_MAGNITUDE:
            raise InputError(
                f"The time series forest takes values up to {MAX_MAGNITUDE:g} in size, and these "
                f"reach {magnitudes.max():.3g}. Rescale them."
            )
        return Series(X, magnitudes)

    def grow(
        self, tier: Tier[Spans], prepared: Series, rows: np.ndarray, y: np.ndarray
    ) -> IntervalTrees:
        gains = _gains(prepared.magnitudes[rows].max(axis=0))
        codes, n_classes = y.astype(np.uint32), int(y.max()) + 1

        def grow_batch(batch: Batch) -> list[np.ndarray]:
            return [
                grow_entropy_tree(columns, sort_columns(columns), codes, n_classes, seed)
                for columns, seed in zip(
                    batch.columns(prepared.X, rows, gains), batch.seeds, strict=True
                )
            ]

        return IntervalTrees(thread_map(grow_batch, self.batches[tier], self.n_threads), gains)

    def vote(
        self,
        tier: Tier[Spans],
        trees: IntervalTrees,
        prepared: Series,
        rows: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        for batch, grown in zip(self.batches[tier], trees.batches, strict=True):
            for columns, tree in zip(
                batch.columns(prepared.X, rows, trees.gains), grown, strict=True
            ):
                add_votes(tree, columns, votes)

    def _draw_batches(self, tier: Tier[Spans]) -> list[Batch]:
        """Batches whose features take at most half the memory of the series, or one tree's."""
        shape = self.n_channels, self.n_timepoints
        size = max(1, shape[0] * shape[1] // (N_STATISTICS * tier.family.n_intervals))
        seeds = draw_seeds(self.seed, tier.trees.stop)[tier.trees.start :]
        intervals = [draw_intervals(seed, *tier.family, *shape) for seed in seeds]
        tree_seeds = [first_draw(seed) for seed in seeds]
        return [
            Batch(tree_seeds[i : i + size], intervals[i : i + size])
            for i in range(0, len(seeds), size)
        ]


def _gains(magnitudes: np.ndarray) -> np.ndarray:
    """Powers of two that lift small channels to a size near 1, above the trees' tolerance."""
    _, exponents = np.frexp(magnitudes)
    return np.ldexp(1.0, np.clip(-exponents, 0, 1000))
