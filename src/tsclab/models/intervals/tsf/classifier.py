"""The time series forest as an estimator."""

from collections.abc import Sequence
from math import log2
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.errors import InputError
from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.intervals.tsf.algorithm import Spans, TimeSeriesForest
from tsclab.models.trees.nodes import tree_bytes
from tsclab.models.trees.tiers import plan_tiers, vote_seconds

SHORTEST_INTERVAL = 3


class TimeSeriesForestClassifier(StagedClassifier):
    """Entropy trees on the mean, standard deviation and slope of random intervals.

    Parameters
    ----------
    n_estimators : int, default=200
        The number of trees. Each is unpruned, and sees all cases through its own intervals.
    n_intervals : int or "sqrt", default="sqrt"
        How many intervals a tree draws. "sqrt" is the square root of the number of values in a
        case, over all its channels.
    min_interval_length : int, default=3
        At least 3. On shorter series, an interval is the whole series.
    random_state : int, RandomState or None, default=None
        An integer gives the intervals that aeon draws for it.
    n_jobs : int, default=1
        The number of threads that grow trees. -1 uses all cores.
    rescale : bool, default=True
        Scale channels whose size or offset in the training cases is too extreme for float32.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> model = TimeSeriesForestClassifier(random_state=0).fit(*load_gunpoint(split="train"))
    >>> model.score(*load_gunpoint(split="test")) > 0.9
    True
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "interval"}

    algorithm = TimeSeriesForest

    def __init__(
        self,
        n_estimators: int = 200,
        n_intervals: int | str = "sqrt",
        min_interval_length: int = 3,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
        rescale: bool = True,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_intervals = n_intervals
        self.min_interval_length = min_interval_length
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.rescale = rescale
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
        require_count("n_estimators", self.n_estimators)
        require_count("min_interval_length", self.min_interval_length, SHORTEST_INTERVAL)
        if not isinstance(self.n_intervals, str):
            require_count("n_intervals", self.n_intervals)
        elif self.n_intervals != "sqrt":
            raise InputError(
                f"n_intervals = {self.n_intervals!r} is not valid: give 'sqrt' or a whole number."
            )

    def min_length(self) -> int:
        return SHORTEST_INTERVAL

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        families = [Spans.of(setting, n_channels, n_timepoints) for setting in settings]
        tiers = plan_tiers(families, [setting.n_estimators for setting in settings])
        n_trees = sum(len(tier.trees) for tier in tiers)
        n_intervals = sum(len(tier.trees) * tier.family.n_intervals for tier in tiers)
        per_case = (9.6e-9 * n_intervals + 8.9e-9 * n_trees * log2(n_classes)) * log2(n_cases)
        growing = 1.6e-5 * n_trees + n_cases * per_case
        voting = vote_seconds(n_trees, n_cases) + 1.4e-8 * n_intervals
        most = max(family.n_intervals for family in families)
        peak = n_cases * (6 * n_channels * n_timepoints + 48 * most)
        peak += int(n_trees * tree_bytes(n_cases, n_classes))
        return Cost(0.0, 1.4e-6 * n_intervals + growing, 16 * n_cases * n_channels, peak, voting)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_estimators": 10}  # the size for which aeon stores expected results
