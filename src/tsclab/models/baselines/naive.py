"""Baselines that guess."""

import zlib
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.algorithm import Algorithm
from tsclab.models.base import Cost, StagedClassifier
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


class NaiveClassifier(StagedClassifier):
    """Guesses each class equally often.

    Parameters
    ----------
    random_state : int, RandomState or None
    """

    _tags: ClassVar[dict[str, Any]] = {"capability:multithreading": False}

    algorithm = Guessing
    guesses = True
    weighted = False
    n_jobs = 1

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state
        super().__init__()

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        return Cost(
            3e-9 * float(np.prod(shape)), 1e-4, 4 * shape[0], shape[0] * (48 + 8 * n_classes)
        )


class WeightedNaiveClassifier(NaiveClassifier):
    """Guesses each class as often as it occurs in training.

    Parameters
    ----------
    random_state : int, RandomState or None
    """

    weighted = True
