"""Ways to make any dataset harder, generated or loaded.

Each corruption has a random stream of its own that does not depend on its level. A higher level
therefore adds to a lower one, and a curve over the levels is smooth.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from tsclab.data.dataset import Dataset, Series
from tsclab.data.factors import Factors
from tsclab.hashing import seeded


class Corruptions(Factors):
    """What is done to a dataset before models see it. The defaults do nothing."""

    added_noise: float = Field(
        0, ge=0, description="Normal noise to add, in units of each channel's standard deviation."
    )
    noise_on: Literal["both", "test"] = Field(
        "both", description="Whether added_noise hits both training and test, or test alone."
    )
    train_fraction: float = Field(
        1, gt=0, le=1, description="Share of each class's training cases to keep."
    )
    length_fraction: float = Field(
        1, gt=0, le=1, description="Share of each series to keep, from its start."
    )
    label_noise: float = Field(
        0, ge=0, le=1, description="Share of training labels changed to another class."
    )
    outliers: float = Field(0, ge=0, le=1, description="Share of values thrown up or down.")
    outlier_size: float = Field(
        5, gt=0, description="How far an outlier is thrown, in the channel's standard deviations."
    )
    missing: float = Field(0, ge=0, lt=1, description="Share of values replaced by gaps.")
    missing_block: int = Field(
        1,
        ge=1,
        le=10**9,
        description="Gaps come in blocks of this many time points; 1 scatters them.",
    )

    def apply(self, data: Dataset, seed: int) -> tuple[Dataset, Dataset]:
        """The view of `data` to train on, and the view to test on.

        Both hold the same cases in the same order. They are one object where they do not differ,
        and share their ``X`` where only the labels differ. `data` is left as it was.
        """
        test = train = self._corrupt_series(data, seed, self.added_noise)
        if self.added_noise and self.noise_on == "test":
            train = self._corrupt_series(data, seed, 0)
        if self.label_noise:
            train = replace(train, y=self._mislabel(data.y, seeded("label_noise", seed)))
        return train, test

    def thin(self, rows: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
        """The training `rows` that `train_fraction` keeps, given the labels `y` of all cases.

        Each class keeps its share, and at least two cases where it has two. A smaller fraction
        keeps a subset of what a larger one keeps.
        """
        if self.train_fraction == 1:
            return rows
        codes = np.unique(y[rows], return_inverse=True)[1]
        ranks = _rank_in_class(codes, seeded("train_fraction", seed).random(len(y))[rows])
        quota = np.maximum(2, np.round(self.train_fraction * np.bincount(codes)))
        return rows[ranks < quota[codes]]

    def length_after(self, length: int) -> int:
        """The time points that `length_fraction` leaves of a series: at least one."""
        return max(1, round(self.length_fraction * length))

    def gaps(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Which values go missing, with time on the last axis.

        Each channel is cut into blocks, from a random offset, and loses each block with
        probability `missing`.
        """
        if self.missing_block == 1:
            return rng.random(shape) < self.missing
        *rows, length = shape
        offsets = rng.integers(self.missing_block, size=(*rows, 1))
        lost = rng.random((*rows, length // self.missing_block + 2)) < self.missing
        return np.take_along_axis(lost, (offsets + np.arange(length)) // self.missing_block, -1)

    def _corrupt_series(self, data: Dataset, seed: int, added_noise: float) -> Dataset:
        if not (added_noise or self.outliers or self.missing or self.length_fraction < 1):
            return data
        sd = channel_sd(data.X)[:, None] if added_noise or self.outliers else 0.0
        noise, outliers, gaps = (seeded(name, seed) for name in ("noise", "outliers", "missing"))

        def corrupt(series: np.ndarray) -> np.ndarray:
            # Draws cover the whole series, so that length_fraction does not change them.
            values = series.astype(float)
            if added_noise:
                values += added_noise * sd * noise.standard_normal(values.shape)
            if self.outliers:
                draw = outliers.uniform(-1, 1, values.shape)
                values += np.copysign(self.outlier_size * sd, draw) * (abs(draw) < self.outliers)
            if self.missing:
                values[self.gaps(values.shape, gaps)] = np.nan
            return values[..., : self.length_after(values.shape[-1])]

        if isinstance(data.X, list):
            return replace(data, X=[corrupt(case) for case in data.X])
        X = np.empty((*data.X.shape[:2], self.length_after(data.X.shape[2])))
        for rows in _blocks(data.X):
            X[rows] = corrupt(data.X[rows])
        return replace(data, X=X)

    def _mislabel(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        labels, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        ranks = _rank_in_class(codes, rng.random(len(y)))
        # A random offset per class rounds its count up or down without bias.
        wrong = (ranks + rng.random(len(labels))[codes]) / sizes[codes] < self.label_noise
        others = (codes + rng.integers(1, max(2, len(labels)), len(y))) % len(labels)
        return labels[np.where(wrong, others, codes)]


def channel_sd(X: Series) -> np.ndarray:
    """The standard deviation of each channel over all cases and time points, without the gaps."""
    blocks = [case[None] for case in X] if isinstance(X, list) else [X[rows] for rows in _blocks(X)]
    count = np.maximum(1, sum((~np.isnan(block)).sum(axis=(0, 2)) for block in blocks))
    mean = sum(np.nansum(block, axis=(0, 2)) for block in blocks) / count
    squares = sum(np.nansum((block - mean[:, None]) ** 2, axis=(0, 2)) for block in blocks)
    return np.sqrt(squares / count)


def _blocks(X: np.ndarray) -> list[slice]:
    """A few cases at a time, so that temporaries stay small."""
    step = max(1, 2**18 // X[0].size)
    return [slice(start, start + step) for start in range(0, len(X), step)]


def _rank_in_class(codes: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """Each case's place, from 0, when its class is sorted by `priority`."""
    order = np.lexsort((priority, codes))
    ranks = np.empty(len(codes), dtype=int)
    ranks[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return ranks
