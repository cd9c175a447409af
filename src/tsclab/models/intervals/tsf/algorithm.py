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
from tsclab.models.scaling import Scaling, extents
from tsclab.models.trees.columns import sort_columns
from tsclab.models.trees.grow import draw_seeds, first_draw, grow_entropy_tree
from tsclab.models.trees.nodes import add_votes
from tsclab.models.trees.tiers import ForestAlgorithm, Tier

MAX_MAGNITUDE = 1e38  # the statistics must fit in float32


class Spans(NamedTuple):
    """How many intervals a tree draws, and how short they may be, and whether on scaled series."""

    n_intervals: int
    min_length: int
    rescale: bool

    @classmethod
    def of(cls, setting: Any, n_channels: int, n_timepoints: int) -> "Spans":
        """What a setting asks for on series of one shape."""
        count = setting.n_intervals
        if count == "sqrt":
            count = isqrt(n_channels * n_timepoints)
        return cls(int(count), min(int(setting.min_interval_length), n_timepoints), setting.rescale)


class Series(NamedTuple):
    """The cases as given, and their `extents`."""

    X: np.ndarray
    extents: np.ndarray


@dataclass(frozen=True)
class Batch:
    """Trees whose features are computed together, in one pass over the series."""

    seeds: list[int]
    intervals: list[np.ndarray]

    def columns(self, X: np.ndarray, rows: np.ndarray, scaling: Scaling) -> Iterator[np.ndarray]:
        """Each tree's features of `rows`."""
        offsets, gains = (np.resize(part, X.shape[1]) for part in scaling)
        columns = interval_features(X, rows, np.concatenate(self.intervals), offsets, gains)
        start = 0
        for intervals in self.intervals:
            end = start + N_STATISTICS * len(intervals)
            yield columns[start:end]
            start = end


class IntervalTrees(NamedTuple):
    """One tier's trees, batch by batch, and the scaling of the channels."""

    batches: list[list[np.ndarray]]
    scaling: Scaling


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
            return Series(X, extents(X))

    def grow(
        self, tier: Tier[Spans], prepared: Series, rows: np.ndarray, y: np.ndarray
    ) -> IntervalTrees:
        seen = prepared.extents[rows]
        scaling = Scaling.of_extremes(seen) if tier.family.rescale else Scaling.none()
        if (largest := np.abs(scaling(seen)).max()) > MAX_MAGNITUDE:
            raise InputError(
                f"The time series forest takes values up to {MAX_MAGNITUDE:g} in size, and these "
                f"reach {largest:.3g}. Rescale them."
            )
        codes, n_classes = y.astype(np.uint32), int(y.max()) + 1

        def grow_batch(batch: Batch) -> list[np.ndarray]:
            return [
                grow_entropy_tree(columns, sort_columns(columns), codes, n_classes, seed)
                for columns, seed in zip(
                    batch.columns(prepared.X, rows, scaling), batch.seeds, strict=True
                )
            ]

        return IntervalTrees(thread_map(grow_batch, self.batches[tier], self.n_threads), scaling)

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
                batch.columns(prepared.X, rows, trees.scaling), grown, strict=True
            ):
                add_votes(tree, columns, votes)

    def _draw_batches(self, tier: Tier[Spans]) -> list[Batch]:
        """Batches whose features take at most half the memory of the series, or one tree's."""
        shape = self.n_channels, self.n_timepoints
        size = max(1, shape[0] * shape[1] // (N_STATISTICS * tier.family.n_intervals))
        seeds = draw_seeds(self.seed, tier.trees.stop)[tier.trees.start :]
        n_intervals, min_length, _ = tier.family
        intervals = [draw_intervals(seed, n_intervals, min_length, *shape) for seed in seeds]
        tree_seeds = [first_draw(seed) for seed in seeds]
        return [
            Batch(tree_seeds[i : i + size], intervals[i : i + size])
            for i in range(0, len(seeds), size)
        ]
