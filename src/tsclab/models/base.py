"""The estimator face of an `Algorithm`: the same two stages, run with one setting."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from aeon.classification import BaseClassifier
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import clone
from sklearn.utils import check_random_state

from tsclab.data.conform import conform, fill_gaps
from tsclab.data.dataset import Series
from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

WORTH_PROCESSES = 6.0
"""Seconds of work that repay the imports of a new process."""


class Cost(NamedTuple):
    """What the first stage takes and keeps, and what one fit of a grid takes and adds at its peak.

    Seconds are those of one core of the machine that `machine.pace` refers to. Bytes leave out the
    series themselves, and err high.
    """

    prepare_seconds: float
    fit_seconds: float
    prepared_bytes: float
    fit_bytes: float
    predict_seconds: float = 0.0
    """What the fitted grid takes for one further case, after that case's first stage."""

    @classmethod
    def in_turn(cls, costs: Iterable["Cost"]) -> Self:
        """The cost of settings that share nothing, and are fitted one after another."""
        prepare, fit, kept, peaks, predict = zip(*costs, strict=True)
        return cls(sum(prepare), sum(fit), sum(kept), max(peaks), sum(predict))

    def plus(self, **more: float) -> Self:
        """Add to some of the fields."""
        return self._replace(**{name: getattr(self, name) + more[name] for name in more})


class StagedClassifier(BaseClassifier):
    """Base of the built-in classifiers.

    A subclass names its `algorithm`, and its constructor stores its parameters, among them
    `random_state` and `n_jobs`. Series of unequal lengths come as a list. Unless the algorithm
    takes them as they are, each is continued with its mean, or cut, to the longest in training.
    """

    _tags: ClassVar[dict[str, Any]] = {
        "capability:multivariate": True,
        "capability:multithreading": True,
        "capability:unequal_length": True,
        "X_inner_type": ["numpy3D", "np-list"],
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

    def members(self) -> dict[str, "StagedClassifier"]:
        """The models that it combines. Its algorithm takes them as further settings of its grid."""
        return {}

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        """Roughly what a grid costs on series of `shape`: (n_cases, n_channels, n_timepoints)."""
        raise NotImplementedError

    def _fit(self, X: Series, y: np.ndarray) -> Self:
        self.check_parameters()
        n_cases, n_channels, n_timepoints = len(X), len(X[0]), max(x.shape[1] for x in X)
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

    def _predict(self, X: Series) -> np.ndarray:
        return self.classes_[self._prediction(X).labels]

    def _predict_proba(self, X: Series) -> np.ndarray:
        return self._scores(X)

    def _scores(self, X: Series) -> np.ndarray:
        """A model that has none scores 1 for the class that it predicts, and 0 for the others."""
        prediction = self._prediction(X)
        if prediction.scores is None:
            return np.eye(self.n_classes_)[prediction.labels]
        return prediction.scores

    def _prediction(self, X: Series) -> Prediction:
        rows = np.arange(len(X))
        return self._algorithm.predict(self._fitted, self._prepare(X), rows, Clock(1))[0]

    def _prepare(self, X: Series) -> Any:
        algorithm, length = self._algorithm, self.metadata_["n_timepoints"]
        if algorithm.takes_unequal_lengths:
            return algorithm.prepare(cast(Any, fill_gaps(X)), Clock(1))
        # One length in training and another here is more often a mistake than a short recording.
        if isinstance(X, np.ndarray) and length not in (None, X.shape[2]):
            raise InputError(
                f"The training series all had {length} points, and these have {X.shape[2]}. To "
                "have them padded or cut, give them as a list of (n_channels, length) arrays."
            )
        X = conform(X, algorithm.n_timepoints, "pad")
        n_parts = min(algorithm.n_threads, len(X)) if algorithm.holds_gil else 1
        if n_parts > 1 and self.estimate_cost([self], X.shape, 2).prepare_seconds > WORTH_PROCESSES:
            jobs = (delayed(algorithm.prepare)(x, Clock(1)) for x in np.array_split(X, n_parts))
            return algorithm.join(Parallel(n_parts, max_nbytes=None)(jobs))
        return algorithm.prepare(X, Clock(1))

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def require_count(name: str, value: object, minimum: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} = {value!r} is not valid: give a whole number from {minimum}.")


def require_share(name: str, value: object) -> None:
    """Refuse a parameter that is not a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} = {value!r} is not valid: give a share, from 0 to 1.")


def require_flag(name: str, value: object) -> None:
    """Refuse a parameter that is neither true nor false."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} = {value!r} is not valid: give true or false.")
