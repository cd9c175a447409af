"""The centroid classifier."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, StagedClassifier
from tsclab.models.baselines.centroid.algorithm import CentroidAlgorithm


class CentroidClassifier(StagedClassifier):
    """The nearest class mean, on denoised Fourier coefficients.

    A linear baseline with nothing to tune. It comes near the best possible accuracy when each
    class is one wave, in the same phase in every case, plus noise. It cannot see a pattern that
    moves from case to case. Its probabilities take the training shares of the classes as priors.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        Has no effect: the fit is deterministic.
    """

    _tags: ClassVar[dict[str, Any]] = {"capability:multithreading": False}

    algorithm = CentroidAlgorithm
    n_jobs = 1

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state
        super().__init__()

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        n_values = float(np.prod(shape))
        fit = 2.2e-3 + 1.4e-8 * n_values + 7e-7 * n_channels * n_timepoints
        n_frequencies = n_channels * (n_timepoints // 2 + 1)
        peak = n_frequencies * (48 * n_cases + 100 * n_classes + 500)
        return Cost(
            9.1e-9 * n_values, fit, 16 * n_cases * n_frequencies, peak, 6.9e-9 * n_frequencies
        )
