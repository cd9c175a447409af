"""The two stages of MiniRocket, MultiRocket, Hydra and MR-Hydra."""

import numpy as np

from tsclab.models.clock import Clock
from tsclab.models.convolution.transform import Transform
from tsclab.models.ridge.features import ColumnScaling, Features
from tsclab.models.ridge.model import RidgeAlgorithm
from tsclab.models.scaling import Scaling


class Convolutions(RidgeAlgorithm[np.ndarray, Transform]):
    """Folds share nothing, since the channels' scales and the biases come from training cases."""

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def learn(self, setting: int, X: np.ndarray, rows: np.ndarray, y: np.ndarray, /) -> Transform:
        estimator = self.settings[setting]
        cases = X if np.array_equal(rows, np.arange(len(X))) else X[rows]
        scaling = Scaling.learn(cases) if estimator.rescale else Scaling.none()
        return Transform.learn(estimator.design(), cases, scaling, self.seed, self.n_threads)

    def features(self, transform: Transform, X: np.ndarray, /) -> Features:
        # Batches are small enough to stay in the cache, and for a few long series to fill threads.
        batch = min(max(2**19 // transform.n_features, 16), 2**13 // self.n_timepoints + 1)
        return Features(lambda rows: transform(X[rows]), transform.n_features, batch)

    def scale(self, transform: Transform, table: np.ndarray) -> ColumnScaling:
        return transform.scale_columns(table)
