"""QUANT, with the features of aeon's QUANTClassifier.

Dempster, Schmidt and Webb, "QUANT: a minimalist interval method for time series classification",
Data Mining and Knowledge Discovery 38, 2024.
"""

from collections.abc import Sequence
from math import log2
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tsclab.errors import InputError
from tsclab.models.base import Cost, StagedClassifier, require_count
from tsclab.models.clock import Clock
from tsclab.models.intervals.quant.quantiles import plan_intervals, transform
from tsclab.models.kernels import thread_map
from tsclab.models.scaling import Scaling
from tsclab.models.trees.extra import grow_extra_trees
from tsclab.models.trees.forest import Forest
from tsclab.models.trees.tiers import ForestAlgorithm, Tier, plan_tiers

SHARE_TRIED = 0.1
SCALING_CASES = 64
"""The trees need only the rough size of each feature, which so many training cases give."""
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
        scaling = Scaling.of_extremes(features[rows[:: -(-len(rows) // SCALING_CASES)]])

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


class QUANTClassifier(StagedClassifier):
    """Extra trees on quantiles of fixed intervals.

    The intervals are those of each channel, of its first and second differences, and of its
    Fourier magnitudes.

    Parameters
    ----------
    interval_depth : int, default=6
        The number of sizes of interval: the whole series, its halves, its quarters and so on.
    quantile_divisor : int, default=4
        An interval gives one quantile for so many points.
    n_estimators : int, default=200
        The number of trees.
    random_state : int, RandomState or None, default=None
    n_jobs : int, default=1
        The number of threads. -1 uses all cores.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "interval"}

    algorithm = Quant

    def __init__(
        self,
        interval_depth: int = 6,
        quantile_divisor: int = 4,
        n_estimators: int = 200,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.interval_depth = interval_depth
        self.quantile_divisor = quantile_divisor
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        for name in (*FeatureSet._fields, "n_estimators"):
            require_count(name, getattr(self, name))

    def min_length(self) -> int:
        return 3  # for a second difference

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        families = [FeatureSet.of(setting) for setting in settings]
        sizes = {}
        for family in set(families):
            plan = plan_intervals(max(n_timepoints, 3), *family)
            sizes[family] = n_cases * n_channels * sum(len(i.starts) * len(i.weights) for i in plan)
        tiers = plan_tiers(families, [setting.n_estimators for setting in settings])
        per_value = 1.2e-11 * log2(n_cases) * log2(1 + n_classes)
        seconds = sum(len(t.trees) * (2e-5 + per_value * sizes[t.family]) for t in tiers)
        trees = 16 * n_cases * sum(len(tier.trees) for tier in tiers)
        total = sum(sizes.values())
        peak = (5 + 24 * min(1, SCALING_CASES / n_cases)) * max(sizes.values()) + 2 * trees + 2**24
        return Cost(2e-3 + 4e-8 * total, seconds, 8 * total, peak)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_estimators": 10}
