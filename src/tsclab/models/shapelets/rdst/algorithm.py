"""RDST's two stages: a fold draws shapelets, and fits the ridge on their features."""

from typing import NamedTuple

import numpy as np

from tsclab.models.clock import Clock
from tsclab.models.ridge.features import Features
from tsclab.models.ridge.model import RidgeAlgorithm
from tsclab.models.scaling import Scaling
from tsclab.models.shapelets.rdst.sampling import draw_shapelets
from tsclab.models.shapelets.rdst.transform import Shapelets, transform

BATCH_VALUES = 2**14


class Transform(NamedTuple):
    """What a fold learns before its ridge."""

    scaling: Scaling
    shapelets: Shapelets


class RDST(RidgeAlgorithm[np.ndarray, Transform]):
    """Folds share nothing: shapelets come from the training cases and their labels."""

    penalties = np.logspace(-4, 4, 20)

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def learn(self, setting: int, X: np.ndarray, rows: np.ndarray, y: np.ndarray) -> Transform:
        chosen, X = self.settings[setting], X[rows]
        scaling = Scaling.learn(X) if chosen.rescale else Scaling.none()
        n, share = chosen.max_shapelets, chosen.proba_normalization
        shapelets, _ = draw_shapelets(scaling(X), y, n, share, self.seed, self.n_threads)
        return Transform(scaling, shapelets)

    def features(self, learnt: Transform, X: np.ndarray) -> Features:
        def read(rows: np.ndarray) -> np.ndarray:
            return transform(learnt.shapelets, learnt.scaling(X[rows]))

        batch = min(max(BATCH_VALUES // X[0].size, 1), 16)
        return Features(read, learnt.shapelets.n_features, batch)
