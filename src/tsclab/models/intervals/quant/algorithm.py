"""QUANT for a grid: one table for each set of features, and extra trees on it."""

from typing import Any, NamedTuple

import numpy as np

from tsclab.errors import InputError
from tsclab.models.clock import Clock
from tsclab.models.intervals.quant.quantiles import plan_intervals, transform
from tsclab.models.kernels import thread_map
from tsclab.models.ridge.features import blocks
from tsclab.models.scaling import Scaling
from tsclab.models.trees.extra import grow_extra_trees
from tsclab.models.trees.forest import Forest
from tsclab.models.trees.tiers import ForestAlgorithm, Tier

SHARE_TRIED = 0.1
SCALING_CASES = 64
"""The trees need only the rough size of each feature, which so many training cases give."""
SCALING_FEATURES = 1024
BATCH_VALUES = 2**19
MAX_MAGNITUDE = 1e290


class FeatureSet(NamedTuple):
    """The parameters that decide the features."""

    interval_depth: int
    quantile_divisor: int

    @classmethod
    def of(cls, setting: Any) -> "FeatureSet":
        """What a setting asks for."""
        return cls(int(setting.interval_depth), int(setting.quantile_divisor))


class Trees(NamedTuple):
    """One tier's trees, and the scaling that brings their features within float32."""

    scaling: Scaling
    forest: Forest


Features = dict[FeatureSet, np.ndarray]


class Quant(ForestAlgorithm[Features, FeatureSet, Trees]):
    """Features depend on one series alone, so every fold and every forest shares them."""

    def family(self, setting: Any) -> FeatureSet:
        return FeatureSet.of(setting)

    def draw(self, clock: Clock) -> None:
        self.plans = {}
        for tier in self.tiers:
            if tier.trees.start == 0:
                with clock.charge(tier.payers):
                    self.plans[tier.family] = plan_intervals(self.n_timepoints, *tier.family)

    def prepare(self, X: np.ndarray, clock: Clock) -> Features:
        if max(-X.min(), X.max()) > MAX_MAGNITUDE:
            raise InputError(f"QUANT takes values up to {MAX_MAGNITUDE:g} in size. Rescale them.")
        features = {}
        for tier in self.tiers:
            if tier.trees.start == 0:
                with clock.charge(tier.payers):
                    features[tier.family] = transform(self.plans[tier.family], X, self.n_threads)
        return features

    def join(self, parts: list[Features]) -> Features:
        return {family: np.concatenate([part[family] for part in parts]) for family in parts[0]}

    def grow(
        self, tier: Tier[FeatureSet], prepared: Features, rows: np.ndarray, y: np.ndarray
    ) -> Trees:
        features = prepared[tier.family]
        sample = rows[:: -(-len(rows) // SCALING_CASES)]
        parts = blocks(features.shape[1], SCALING_FEATURES)
        by_part = [Scaling.of_extremes(features[sample, part]) for part in parts]
        scaling = Scaling(*np.concatenate(by_part, axis=1))

        def read(part: slice) -> np.ndarray:
            return scaling(features[rows[part]])

        forest = grow_extra_trees(read, y, SHARE_TRIED, tier.trees, self.seed, self.n_threads)
        return Trees(scaling, forest)

    def vote(
        self,
        tier: Tier[FeatureSet],
        trees: Trees,
        prepared: Features,
        rows: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        features = prepared[tier.family]
        step = max(1, BATCH_VALUES // features.shape[1])

        def vote(start: int) -> None:
            batch = slice(start, start + step)
            trees.forest.vote(trees.scaling(features[rows[batch]]), votes[batch])

        thread_map(vote, range(0, len(rows), step), self.n_threads)
