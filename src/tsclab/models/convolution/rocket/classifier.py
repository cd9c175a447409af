"""ROCKET, with the kernels, features and ridge of aeon's RocketClassifier.

Dempster, Petitjean and Webb, "ROCKET: exceptionally fast and accurate time series classification
using random convolutional kernels", Data Mining and Knowledge Discovery 34, 2020.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from tsclab.models.base import Cost, require_count
from tsclab.models.clock import Clock
from tsclab.models.convolution.rocket.transform import Kernels, normalise, transform
from tsclab.models.ridge.classifier import ridge_cost
from tsclab.models.ridge.features import Features
from tsclab.models.ridge.model import RidgeAlgorithm, RidgeEstimator

LARGEST_TABLE = 2**27
"""Features beyond this many (512 MB) are not stored, but computed as they are read."""


class Prepared(NamedTuple):
    """Normalised series, and the features of each setting whose table is small enough."""

    series: np.ndarray
    tables: dict[int, np.ndarray]


class Rocket(RidgeAlgorithm[Prepared, int]):
    """Features are shared between folds. Settings share none: each has kernels of its own."""

    dtype = np.float64

    def draw(self, clock: Clock) -> None:
        # The import is no part of any setting's cost.
        from aeon.transformations.collection import convolution_based  # noqa: F401

        self.kernels = []
        for i, setting in enumerate(self.settings):
            with clock.charge([i]):
                shape = self.n_channels, self.n_timepoints
                self.kernels.append(Kernels.draw(setting.n_kernels, *shape, self.seed))

    def prepare(self, X: np.ndarray, clock: Clock) -> Prepared:
        with clock.charge():
            prepared = Prepared(normalise(X), {})
        for i in self._stored(len(X)):
            with clock.charge([i]):
                features = self.features(i, prepared)
                prepared.tables[i] = features.table(np.arange(len(X)), self.n_threads)
        return prepared

    def join(self, parts: list[Prepared]) -> Prepared:
        series = np.concatenate([part.series for part in parts])
        tables = {
            i: np.vstack([part.tables[i] for part in parts]) for i in self._stored(len(series))
        }
        return Prepared(series, tables)

    def learn(self, setting: int, prepared: Prepared, rows: np.ndarray, y: np.ndarray) -> int:
        return setting

    def features(self, setting: int, prepared: Prepared) -> Features:
        if setting in prepared.tables:
            return Features.of(prepared.tables[setting])
        kernels = self.kernels[setting]
        return Features(partial(transform, kernels, prepared.series), kernels.n_features)

    def _stored(self, n_cases: int) -> list[int]:
        sizes = [n_cases * kernels.n_features for kernels in self.kernels]
        return [i for i, size in enumerate(sizes) if size <= LARGEST_TABLE]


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
        prepare = fit = kept = peak = 0.0
        for setting in settings:
            n_features = 2 * setting.n_kernels
            size = n_cases * n_features
            convolve = size * (2e-9 + 7e-11 * n_timepoints * min(n_channels, 9) ** 0.6)
            prepare += 1e-6 * n_features + convolve * (size <= LARGEST_TABLE)
            seconds, memory = ridge_cost(
                n_cases, n_features, convolve * (size > LARGEST_TABLE), float
            )
            fit += seconds
            kept += 4 * size * (size <= LARGEST_TABLE)
            peak = max(peak, memory)
        return Cost(prepare, fit, kept + 8 * n_cases * n_channels * n_timepoints, peak)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_kernels": 20}
