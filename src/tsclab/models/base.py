"""The estimator face of an `Algorithm`: the same two stages, run with one setting."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from aeon.classification import BaseClassifier
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.utils import check_random_state

from tsclab.data.conform import conform
from tsclab.data.dataset import Series
from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock

UNEQUAL_LENGTHS = {"capability:unequal_length": True, "X_inner_type": ["np-list", "numpy3D"]}
"""The tags of an estimator that brings series to its longest training series, as a study does."""


class Cost(NamedTuple):
    """What the first stage takes and keeps, and what one fit of a grid takes and adds at its peak.

    Seconds are those of one core. Bytes leave out the series themselves, and err high.
    """

    prepare_seconds: float
    fit_seconds: float
    prepared_bytes: float
    fit_bytes: float


class StagedClassifier(BaseClassifier):
    """Base of the built-in classifiers.

    A subclass names its `algorithm`, and its constructor stores its parameters, among them
    `random_state` and `n_jobs`.
    """

    _tags: ClassVar[dict[str, Any]] = {
        "capability:multivariate": True,
        "capability:multithreading": True,
    }

    algorithm: ClassVar[type[Algorithm]]
    guesses: ClassVar[bool] = False
    """Whether it ignores the series."""
    random_state: int | np.random.RandomState | None
    n_jobs: int

    def check_parameters(self) -> None:
        """Raise `InputError` for a parameter value that cannot be used, naming the valid ones."""

    def min_length(self) -> int:
        """The shortest series that this setting can take."""
        return 1

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        """Roughly what a grid costs on series of `shape`: (n_cases, n_channels, n_timepoints)."""
        raise NotImplementedError

    def _fit(self, X: Series, y: np.ndarray) -> Self:
        self.check_parameters()
        n_cases, n_channels, n_timepoints = len(X), len(X[0]), max(case.shape[1] for case in X)
        if n_timepoints < self.min_length():
            raise InputError(
                f"{type(self).__name__} needs series of at least {self.min_length()} points, "
                f"and these have {n_timepoints}."
            )
        clock = Clock(1)
        self._algorithm = self.algorithm(
            [clone(self)], (n_channels, n_timepoints), self._seed(), effective_n_jobs(self.n_jobs)
        )
        self._algorithm.draw(clock)
        codes = np.searchsorted(self.classes_, y)
        self._fitted = self._algorithm.fit(self._prepare(X), np.arange(n_cases), codes, clock)
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self._scores(X).argmax(axis=1)]

    def _predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        rows = np.arange(len(X))
        (prediction,) = self._algorithm.predict(self._fitted, self._prepare(X), rows, Clock(1))
        return np.asarray(prediction.scores)

    def _prepare(self, X: Series) -> Any:
        return self._algorithm.prepare(conform(X, self._algorithm.n_timepoints, "pad"), Clock(1))

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def require_count(name: str, value: object, minimum: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} = {value!r} is not valid: give a whole number from {minimum}.")


def require_flag(name: str, value: object) -> None:
    """Refuse a parameter that is neither true nor false."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} = {value!r} is not valid: give true or false.")
