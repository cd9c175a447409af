"""The classifiers that guess."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, StagedClassifier
from tsclab.models.baselines.naive.algorithm import Guessing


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
