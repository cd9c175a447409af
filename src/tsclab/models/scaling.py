"""Remove the units and the offset in which channels, or features of them, happen to come."""

from typing import NamedTuple, Self

import numpy as np

ORDINARY_SPREADS = (1e-2, 1e6)
ORDINARY_OFFSET = 1e3
"""In spreads. Float32 still tells ten thousand values apart within one spread."""


class Scaling(NamedTuple):
    """`(values - offsets) * gains`, with an offset and a gain for each index of axis 1.

    That is each channel of (n_cases, n_channels, n_timepoints), or each column of a table. It is
    learnt from a fold's training cases, and so belongs in an algorithm's `fit`.
    """

    offsets: np.ndarray
    gains: np.ndarray

    @classmethod
    def learn(cls, values: np.ndarray) -> Self:
        """To mean 0 and SD 1. What never varies in training becomes 0."""
        mean, sd = _moments(values)
        return cls(mean, 1 / np.where(sd > 0, sd, np.inf))

    @classmethod
    def of_extremes(cls, values: np.ndarray, ordinary_offset: float = ORDINARY_OFFSET) -> Self:
        """Only as far as float32 and fixed tolerances need it: ordinary values stay as they are."""
        mean, sd = _moments(values)
        low, high = ORDINARY_SPREADS
        far, odd = (np.abs(mean) / ordinary_offset > sd) & (sd > 0), (sd < low) | (sd > high)
        return cls(mean * far, np.ldexp(1.0, -np.frexp(sd)[1] * odd))

    @classmethod
    def of_features(cls, table: np.ndarray, channel_extents: np.ndarray) -> Self:
        """For trees, standardise a table of features if they come from some extreme channel.

        Scaling the features, rather than the series, lets the folds share them.
        """
        offsets, gains = cls.of_extremes(channel_extents)
        return cls.learn(table) if offsets.any() or (gains != 1).any() else cls.none()

    @classmethod
    def none(cls) -> Self:
        """Change nothing."""
        return cls(np.zeros(1), np.ones(1))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """A scaled float64 copy."""
        shape = (-1, *(1,) * (values.ndim - 2))
        scaled = values - self.offsets.reshape(shape)
        with np.errstate(over="ignore"):
            scaled *= self.gains.reshape(shape)
        return scaled


def extents(X: np.ndarray) -> np.ndarray:
    """Each series' least and greatest value: enough to tell whether a channel is extreme."""
    return np.stack([X.min(axis=2), X.max(axis=2)], axis=2)


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and SD, taken within the range so that no square overflows or vanishes."""
    axes = (0, *range(2, values.ndim))
    low, high = (np.asarray(f(values, axes, keepdims=True), float) for f in (np.min, np.max))
    middle, reach = low / 2 + high / 2, high / 2 - low / 2
    unit = values - middle
    unit /= np.where(reach > 0, reach, 1)
    mean = unit.mean(axes, keepdims=True)
    unit -= mean
    sd = reach * np.sqrt(np.square(unit, out=unit).mean(axes, keepdims=True))
    return (middle + reach * mean).ravel(), np.where(sd > 1e-300, sd, 0).ravel()
