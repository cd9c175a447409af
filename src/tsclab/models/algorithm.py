"""A model in two stages, so that a grid of settings and its folds share their work."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from tsclab.data.conform import LengthPolicy, conform, fill_gaps
from tsclab.data.dataset import Series
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

Prepared = TypeVar("Prepared")
Fitted = TypeVar("Fitted")

_ARRAY_HEADERS = 250
"""The bytes that a model file spends on naming and describing one array."""


class Goal(NamedTuple):
    """How a fit will be judged.

    `groups` has a code for each training row, shared by rows that are not independent, and is None
    if all are. `balanced` says that each class counts equally, however many cases it has.
    """

    groups: np.ndarray | None = None
    balanced: bool = False


class Algorithm(ABC, Generic[Prepared, Fitted]):
    """One model's work, for a list of settings on series of one shape.

    A setting's predictions never depend on the other settings, on the rows that were prepared
    beside the training rows, or on the number of threads. Each stage charges its work to the
    clock that it is given, so a subclass draws what depends on the seed alone in `draw`.

    Parameters
    ----------
    settings : sequence of estimators
        Unfitted, and read only for their parameters.
    shape : (n_channels, n_timepoints)
    seed : int
    n_threads : int
    """

    takes_unequal_lengths: ClassVar[bool] = False
    """Whether `prepare` takes series as long as they are: a list, if their lengths differ."""
    is_calibrated: ClassVar[bool] = False
    """Whether its probabilities are calibrated, as long as the training cases are independent."""
    holds_gil: ClassVar[bool] = False
    """Whether threads cannot share `prepare`. Then `n_jobs` uses processes, and `join`."""

    def __init__(
        self, settings: Sequence[Any], shape: tuple[int, int], seed: int, n_threads: int = 1
    ) -> None:
        self.settings = settings
        self.n_channels, self.n_timepoints = shape
        self.seed = seed
        self.n_threads = n_threads

    def draw(self, clock: Clock) -> None:
        """Set up what depends on the settings, shape and seed alone, such as random kernels."""

    def conform(self, X: Series, policy: LengthPolicy) -> Any:
        """Series as `prepare` takes them."""
        return fill_gaps(X) if self.takes_unequal_lengths else conform(X, self.n_timepoints, policy)

    @abstractmethod
    def prepare(self, X: np.ndarray, clock: Clock) -> Prepared:
        """Stage one, once per dataset: what depends on one series at a time.

        `X` is C-ordered float64 with no gaps, and is not to be changed.
        """

    def join(self, parts: list[Prepared]) -> Prepared:
        """What `prepare` gives for all of these rows together. Optional: workers can share it."""
        raise NotImplementedError

    @abstractmethod
    def fit(self, prepared: Prepared, rows: np.ndarray, y: np.ndarray, clock: Clock) -> Fitted:
        """Stage two, once per fold: fit every setting on `rows`.

        `y` holds the class code of each of `rows`: from 0, at least two, none skipped.
        """

    def fit_for(
        self, goal: Goal, prepared: Prepared, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> Fitted:
        """`fit`, given the goal. Only a model that judges its own parts has any use for it."""
        return self.fit(prepared, rows, y, clock)

    @abstractmethod
    def predict(
        self, fitted: Fitted, prepared: Prepared, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        """Predict `rows` with each setting. `prepared` need not be what was fitted on."""

    def sizes(self, fitted: Fitted) -> list[int | None]:
        """About the bytes of each setting's model file. None where settings share their arrays."""
        if len(self.settings) > 1:
            return [None] * len(self.settings)
        return [stored_bytes([self, fitted])]


def stored_bytes(state: Any) -> int:
    """About what an algorithm, or anything that it has fitted, takes in a model file."""
    if isinstance(state, np.ndarray):
        return state.nbytes + _ARRAY_HEADERS
    if isinstance(state, Algorithm) or is_dataclass(state):
        state = vars(state)
    if isinstance(state, dict):
        state = list(state.values())
    return sum(map(stored_bytes, state)) if isinstance(state, list | tuple) else 8
