"""A series' values as the features of the ridge."""

import numpy as np

from tsclab.models.clock import Clock
from tsclab.models.ridge.features import Features
from tsclab.models.ridge.model import RidgeAlgorithm
from tsclab.models.scaling import Scaling

LARGEST_VALUE = 1e6
"""In SDs of the channel. Values are cut off here, which keeps their scores within float32."""


class Linear(RidgeAlgorithm[np.ndarray, Scaling]):
    """Channels are scaled before they become float32, and the ridge then scales each point."""

    penalties = np.logspace(-3, 5, 17)
    dtype = np.float64

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def learn(self, setting: int, X: np.ndarray, rows: np.ndarray, y: np.ndarray, /) -> Scaling:
        return Scaling.learn(X[rows])

    def features(self, scaling: Scaling, X: np.ndarray, /) -> Features:
        def read(rows: np.ndarray) -> np.ndarray:
            values = scaling(X[rows]).clip(-LARGEST_VALUE, LARGEST_VALUE)
            return values.reshape(len(rows), -1).astype(np.float32)

        return Features(read, X[0].size, 256)
