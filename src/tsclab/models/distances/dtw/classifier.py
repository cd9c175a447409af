"""One nearest neighbour under dynamic time warping, as aeon's KNeighborsTimeSeriesClassifier.

Sakoe and Chiba, "Dynamic programming algorithm optimization for spoken word recognition", IEEE
Transactions on Acoustics, Speech, and Signal Processing 26, 1978.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tsclab.data.dataset import Series
from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.base import Cost, StagedClassifier, require_flag, require_share
from tsclab.models.clock import Clock
from tsclab.models.distances.dtw.search import Packed, find_nearest
from tsclab.models.kernels import thread_map
from tsclab.models.prediction import Prediction
from tsclab.models.scaling import Scaling

MOST_REMEMBERED = 4096
"""Folds share distances between up to this many cases (64 MB)."""
BATCH = 16


class Neighbours(NamedTuple):
    """One setting, fitted: the training series, and where they came from."""

    scaling: Scaling
    series: Packed
    sketches: np.ndarray
    y: np.ndarray
    source: str
    rows: np.ndarray


@dataclass
class Memory:
    """What searches have learnt of the distance between any two cases, under one scaling."""

    scaling: Scaling
    bounds: np.ndarray
    seconds_per_pair: float = 0.0
    """That of the first search, which had nothing to go on."""


@dataclass
class Collection:
    """The prepared series, and each setting's memory of them."""

    series: Packed
    memories: dict[int, Memory] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        return sha256(b"".join(array.data for array in self.series)).hexdigest()

    def memory(self, setting: int, model: Neighbours) -> Memory | None:
        """None unless the model's training series are among these."""
        n = len(self.series.starts) - 1
        if n > MOST_REMEMBERED or model.source != self.key:
            return None
        known = self.memories.get(setting)
        if known is None or not np.array_equal(known.scaling, model.scaling):
            self.memories[setting] = Memory(model.scaling, np.zeros((n, n), np.float32))
        return self.memories[setting]


class NearestNeighbour(Algorithm[Collection, list[Neighbours]]):
    """A fold skips the pairs that an earlier fold found to be too far apart."""

    takes_unequal_lengths = True

    def prepare(self, X: Series, clock: Clock) -> Collection:
        with clock.charge():
            return Collection(Packed.of(X))

    def fit(
        self, prepared: Collection, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> list[Neighbours]:
        fitted = []
        for i, setting in enumerate(self.settings):
            with clock.charge([i]):
                series = prepared.series.take(rows)
                if setting.rescale and self.n_channels > 1:
                    scaling = Scaling.learn(series.points)
                else:  # one unit for all channels, which changes no neighbour
                    scaling = Scaling.of_extremes(series.points.reshape(-1, 1))
                series = _scaled(series, scaling)
                fitted.append(Neighbours(scaling, series, series.sketches(), y, prepared.key, rows))
        return fitted

    def predict(
        self, fitted: list[Neighbours], prepared: Collection, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        predictions = []
        for i, model in enumerate(fitted):
            memory, spent = prepared.memory(i, model), Clock(1)
            with spent.charge():
                nearest = self._search(self.settings[i].window, model, prepared, rows, memory)
            seconds, n_pairs = spent.seconds[0], len(rows) * len(model.y)
            if memory is not None:
                memory.seconds_per_pair = memory.seconds_per_pair or seconds / n_pairs
                seconds = max(seconds, memory.seconds_per_pair * n_pairs)
            clock.seconds[i] += seconds
            if nearest.min() < 0:
                raise InputError("Some series are too large in scale beside the training series.")
            predictions.append(Prediction(model.y[nearest]))
        return predictions

    def _search(
        self,
        window: float | None,
        model: Neighbours,
        prepared: Collection,
        rows: np.ndarray,
        memory: Memory | None,
    ) -> np.ndarray:
        """The position among the training series of each row's nearest."""
        half_norms = np.square(model.sketches).sum(axis=1) / 2

        def search(batch: np.ndarray) -> np.ndarray:
            queries = _scaled(prepared.series.take(batch), model.scaling)
            with np.errstate(over="ignore", invalid="ignore"):
                guesses = half_norms - queries.sketches() @ model.sketches.T
            pairs = np.ix_(batch, model.rows)
            bounds = np.zeros(guesses.shape, np.float32)
            if memory is not None:
                np.maximum(memory.bounds[pairs], memory.bounds.T[pairs], out=bounds)
            share = 1.0 if window is None else window
            nearest = find_nearest(queries, model.series, share, guesses.argsort(axis=1), bounds)
            if memory is not None:
                memory.bounds[pairs] = bounds
            return nearest

        batches = np.array_split(rows, -(-len(rows) // BATCH))
        return np.concatenate(thread_map(search, batches, self.n_threads))


def _scaled(series: Packed, scaling: Scaling) -> Packed:
    with np.errstate(over="ignore"):
        return series._replace(points=scaling(series.points).astype(np.float32))


class DTWClassifier(StagedClassifier):
    """The nearest training series under dynamic time warping.

    The cost is the squared difference, and all channels follow one warping path. Series of
    unequal lengths are warped as they are. It gives labels alone: `predict_proba` is 1 for the
    predicted class and 0 for the others.

    Parameters
    ----------
    window : float or None, default=None
        How far apart two matched points may be, as a share of the shorter series, beyond any
        difference in length. None sets no limit, and 0 gives the Euclidean distance.
    rescale : bool, default=True
        Give each channel the same SD in training, so that none prevails through its units.
    random_state : int, RandomState or None, default=None
        Nothing is random.
    n_jobs : int, default=1
        The number of threads that search. -1 uses all cores.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "distance"}

    algorithm = NearestNeighbour

    def __init__(
        self,
        window: float | None = None,
        rescale: bool = True,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.window = window
        self.rescale = rescale
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
        if self.window is not None:
            require_share("window", self.window)

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        size, seconds = n_cases * n_channels * n_timepoints, 0.0
        for setting in settings:
            band = 1 if setting.window is None else min(1, 3 * setting.window)
            per_pair = (1 + n_channels) * n_timepoints * (5e-10 + 2e-11 * band * n_timepoints)
            seconds += n_cases * n_cases / 4 * (3e-8 + per_pair)  # with a quarter as many to test
        memories = len(settings) * 4 * n_cases**2 * (n_cases <= MOST_REMEMBERED)
        peak = (24 + 4 * len(settings)) * size + n_cases * (1000 + 600 * n_channels)
        return Cost(5e-9 * size + 1e-6 * n_cases, seconds, 16 * size + memories, peak)
