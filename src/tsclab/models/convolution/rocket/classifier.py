"""ROCKET, with the kernels, features and ridge of aeon's RocketClassifier.

Dempster, Petitjean and Webb, "ROCKET: exceptionally fast and accurate time series classification
using random convolutional kernels", Data Mining and Knowledge Discovery 34, 2020.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from tsclab.models.algorithm import Algorithm
from tsclab.models.base import Cost, StagedClassifier, require_count
from tsclab.models.clock import Clock
from tsclab.models.convolution.rocket.transform import Kernels, normalise, transform
from tsclab.models.prediction import Prediction
from tsclab.models.ridge import Features, Ridge, fit_ridge

LARGEST_TABLE = 2**27
"""Features beyond this many (512 MB) are not stored, but computed in blocks as they are read."""


class Rocket(Algorithm[list[Features], list[Ridge]]):
    """Features are shared between folds. Settings share none: each has kernels of its own."""

    def draw(self, clock: Clock) -> None:
        # The import is no part of any setting's cost.
        from aeon.transformations.collection import convolution_based  # noqa: F401

        self.kernels = []
        for i, setting in enumerate(self.settings):
            with clock.charge([i]):
                shape = self.n_channels, self.n_timepoints
                self.kernels.append(Kernels.draw(setting.n_kernels, *shape, self.seed))

    def prepare(self, X: np.ndarray, clock: Clock) -> list[Features]:
        with clock.charge():
            X = normalise(X)
        prepared: list[Features] = []
        for i, kernels in enumerate(self.kernels):
            with clock.charge([i]):
                features = partial(transform, kernels, self.n_threads, X)
                if len(X) * kernels.n_features <= LARGEST_TABLE:
                    features = partial(_look_up, features(np.arange(len(X)), slice(None)))
                prepared.append(features)
        return prepared

    def fit(
        self, prepared: list[Features], rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> list[Ridge]:
        ridges = []
        for i, kernels in enumerate(self.kernels):
            with clock.charge([i]):
                ridges.append(fit_ridge(prepared[i], kernels.n_features, rows, y))
        return ridges

    def predict(
        self, fitted: list[Ridge], prepared: list[Features], rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        predictions = []
        for i, ridge in enumerate(fitted):
            with clock.charge([i]):
                predictions.append(Prediction.from_decisions(ridge.scores(prepared[i], rows)))
        return predictions


def _look_up(table: np.ndarray, rows: np.ndarray, columns: slice) -> np.ndarray:
    return table[rows, columns]


class RocketClassifier(StagedClassifier):
    """Random convolutional kernels, then a ridge classifier.

    Each kernel gives two features of the z-scored series: its share of positive outputs, and its
    largest output. The ridge's penalty is chosen by leave-one-out error. `predict_proba` is the
    softmax of the decision scores: it orders a case's classes as they do, but is not calibrated.

    Parameters
    ----------
    n_kernels : int, default=10000
    random_state : int, RandomState or None, default=None
        Seeds the kernels. A whole number gives the same ones as in aeon.
    n_jobs : int, default=1
        Threads for the convolutions.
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

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """The ridge's scores, near 1 for a case's class and near -1 for the others.

        Parameters
        ----------
        X : ndarray of shape (n_cases, n_channels, n_timepoints)

        Returns
        -------
        ndarray of shape (n_cases, n_classes)
            With two classes only the second column, of shape (n_cases,), as scikit-learn's
            scorers expect.
        """
        self._check_is_fitted()
        X = self._preprocess_collection(X, store_metadata=False)
        self._check_shape(X)
        scores = self._scores(X)
        return scores[:, 1] if self.n_classes_ == 2 else scores

    def _predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self._scores(X), axis=1)

    def check_parameters(self) -> None:
        require_count("n_kernels", self.n_kernels)

    def min_length(self) -> int:
        return 7  # the shortest kernel

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        prepare = fit = kept = peak = 0.0
        for setting in settings:
            n_features = 2 * setting.n_kernels
            size, side = n_cases * n_features, min(n_cases, n_features)
            convolve = size * (2e-9 + 7e-11 * n_timepoints * min(n_channels, 9) ** 0.6)
            prepare += 1e-6 * n_features + convolve * (size <= LARGEST_TABLE)
            fit += 2 * convolve * (size > LARGEST_TABLE)
            fit += 2e-3 + size * (3e-9 + 2e-11 * side) + 1.3e-10 * side**3
            kept += 4 * size * (size <= LARGEST_TABLE)
            peak = max(peak, 32 * side**2 + 8 * min(size, LARGEST_TABLE))
        return Cost(prepare, fit, kept + 8 * n_cases * n_channels * n_timepoints, peak)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_kernels": 20}
