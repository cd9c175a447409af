"""Bring series with gaps or unequal lengths to one shape, each from its own values alone."""

from typing import Literal, TypeAlias

import numpy as np

from tsclab.data.dataset import Series

LengthPolicy: TypeAlias = Literal["pad", "stretch"]


def conform(X: Series, length: int, policy: LengthPolicy) -> np.ndarray:
    """A (n_cases, n_channels, length) array with no gaps.

    Gaps are interpolated linearly. Under "pad", a short series is continued with its mean and a
    long one is cut; under "stretch", both are resampled.
    """
    if isinstance(X, np.ndarray) and X.shape[2] == length and not np.isnan(X).any():
        return np.ascontiguousarray(X, dtype=np.float64)
    resize = _pad if policy == "pad" else _stretch
    conformed = np.empty((len(X), len(X[0]), length))
    for case, channels in zip(conformed, X, strict=True):
        case[:] = [resize(_interpolate(values), length) for values in channels]
    return conformed


def fill_gaps(X: Series) -> Series:
    """Series with no gaps, each as long as it was."""
    if isinstance(X, np.ndarray):
        return conform(X, X.shape[2], "pad")
    return [conform(case[None], case.shape[1], "pad")[0] for case in X]


def _interpolate(values: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(values))
    if len(known) == len(values):
        return values
    if len(known) == 0:
        return np.zeros(len(values))
    return np.interp(np.arange(len(values)), known, values[known])


def _pad(values: np.ndarray, length: int) -> np.ndarray:
    return np.append(values, np.full(max(length - len(values), 0), values.mean()))[:length]


def _stretch(values: np.ndarray, length: int) -> np.ndarray:
    return np.interp(np.linspace(0, len(values) - 1, length), np.arange(len(values)), values)
