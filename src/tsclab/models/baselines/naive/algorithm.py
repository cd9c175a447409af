"""Baselines that guess."""

import zlib

import numpy as np

from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction


class Guessing(Algorithm[np.ndarray, np.ndarray]):
    """Seeds its guesses with checksums of the series, so that no two folds repeat one draw."""

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        with clock.charge():
            return np.array([zlib.crc32(series.data) for series in X], dtype=np.uint32)

    def fit(
        self, prepared: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> np.ndarray:
        with clock.charge():
            counts = np.bincount(y)
            weights = counts if self.settings[0].weighted else np.ones(len(counts))
            return weights / weights.sum()

    def predict(
        self, fitted: np.ndarray, prepared: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        with clock.charge():
            rng = np.random.default_rng([self.seed, zlib.crc32(prepared[rows].data)])
            guesses = rng.multinomial(1, fitted, size=len(rows)).astype(float)
        return [Prediction.from_probabilities(guesses)] * len(self.settings)
