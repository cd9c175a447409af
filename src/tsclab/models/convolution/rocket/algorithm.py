"""ROCKET, with the kernels, features and ridge of aeon's RocketClassifier.

Dempster, Petitjean and Webb, "ROCKET: exceptionally fast and accurate time series classification
using random convolutional kernels", Data Mining and Knowledge Discovery 34, 2020.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from tsclab.models.clock import Clock
from tsclab.models.convolution.rocket.transform import Kernels, normalise, transform
from tsclab.models.ridge.features import Features
from tsclab.models.ridge.model import RidgeAlgorithm

LARGEST_TABLE = 2**27
"""Features beyond this many (512 MB) are not stored, but computed as they are read."""


class Prepared(NamedTuple):
    """Normalised series, and the features of each setting whose table is small enough."""

    series: np.ndarray
    tables: dict[int, np.ndarray]


class Rocket(RidgeAlgorithm[Prepared, int]):
    """Features are shared between folds. Settings share none: each has kernels of its own."""

    dtype = np.float64
    exact_up_to = 4000  # slower, but a seed then gives the published accuracies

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
