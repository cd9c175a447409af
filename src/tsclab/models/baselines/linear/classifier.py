"""The estimator of the ridge on a series' values."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from tsclab.models.base import Cost
from tsclab.models.baselines.linear.algorithm import Linear
from tsclab.models.ridge.cost import ridge_cost
from tsclab.models.ridge.estimator import RidgeEstimator


class LinearClassifier(RidgeEstimator):
    """A ridge classifier on the standardised values of the series.

    It weighs single points, and so needs series that are aligned, such as spectra.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        Has no effect: the fit is deterministic.
    n_jobs : int, default=1
        Threads.
    """

    algorithm = Linear

    def __init__(
        self, random_state: int | np.random.RandomState | None = None, n_jobs: int = 1
    ) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_values = shape[0], shape[1] * shape[2]
        ridge = ridge_cost(n_cases, n_values, n_classes, 1.2e-8 * n_values, np.float64)
        return Cost.in_turn([ridge] * len(settings)).plus(fit_bytes=24 * n_cases * n_values)
