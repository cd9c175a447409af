"""The nearest neighbour for a grid of windows, with distances shared between folds."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from tsclab.data.dataset import Series
from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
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
        checksum = sha256(self.series.points.data)
        checksum.update(self.series.starts.data)
        return checksum.hexdigest()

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
