"""The ROCKET classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tsclab.models.base import Cost, require_count
from tsclab.models.convolution.rocket.algorithm import LARGEST_TABLE, Rocket
from tsclab.models.ridge.cost import ridge_cost
from tsclab.models.ridge.estimator import RidgeEstimator


class RocketClassifier(RidgeEstimator):
    """Random convolutional kernels, then a ridge classifier.

    Each kernel gives two features of the z-scored series: its share of positive outputs, and its
    largest output. The ridge's penalty is chosen by leave-one-out error, and its probabilities are
    calibrated.

    Parameters
    ----------
    n_kernels : int, default=10000
    random_state : int, RandomState or None, default=None
        Seeds the kernels. A whole number gives the same ones as in aeon.
    n_jobs : int, default=1
        Threads.
    """

    algorithm = Rocket

    def __init__(
        self,
        n_kernels: int = 10000,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.n_kernels = n_kernels
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_count("n_kernels", self.n_kernels)

    def min_length(self) -> int:
        return 7  # the shortest kernel

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        costs = []
        for setting in settings:
            n_features = 2 * setting.n_kernels
            convolve = n_features * (2.7e-9 + 1.4e-10 * n_timepoints * min(n_channels, 9) ** 0.6)
            n_stored = n_cases * (n_cases * n_features <= LARGEST_TABLE)
            read = 0 if n_stored else convolve
            ridge = ridge_cost(n_cases, n_features, n_classes, read, float, Rocket.exact_up_to)
            prepare = 5.4e-7 * n_features + n_stored * convolve
            costs.append(
                ridge.plus(prepare_seconds=prepare, prepared_bytes=4 * n_stored * n_features)
            )
        return Cost.in_turn(costs).plus(prepared_bytes=8 * n_cases * n_channels * n_timepoints)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_kernels": 20}
