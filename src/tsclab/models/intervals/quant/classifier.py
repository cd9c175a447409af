"""QUANT, with the features of aeon's QUANTClassifier.

Dempster, Schmidt and Webb, "QUANT: a minimalist interval method for time series classification",
Data Mining and Knowledge Discovery 38, 2024.
"""

from collections.abc import Sequence
from math import log2
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, StagedClassifier, require_count
from tsclab.models.intervals.quant.algorithm import SCALING_CASES, FeatureSet, Quant
from tsclab.models.intervals.quant.quantiles import plan_intervals
from tsclab.models.trees.tiers import plan_tiers, vote_seconds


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
        per_value = 1.9e-11 * log2(n_cases) * log2(1 + n_classes)
        seconds = sum(len(t.trees) * (4.8e-5 + per_value * sizes[t.family]) for t in tiers)
        n_trees, total = sum(len(tier.trees) for tier in tiers), sum(sizes.values())
        trees = 16 * n_cases * n_trees
        voting = vote_seconds(n_trees, n_cases) + 2.3e-8 * total / n_cases
        peak = (5 + 24 * min(1, SCALING_CASES / n_cases)) * max(sizes.values()) + 2 * trees + 2**24
        return Cost(3.9e-4 + 2.7e-8 * total, seconds + 3.3e-9 * total, 8 * total, peak, voting)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_estimators": 10}
