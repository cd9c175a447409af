"""Kinds of noise at a given standard deviation: how to draw each, and how likely a value is."""

from dataclasses import dataclass
from math import log, sqrt
from typing import Literal

import numpy as np

NoiseType = Literal["normal", "uniform", "laplace", "student-t", "autoregressive"]


@dataclass(frozen=True)
class Noise:
    """Noise with mean 0 and standard deviation `sd`, whatever its `kind`."""

    kind: NoiseType
    sd: float
    df: float
    correlation: float

    @property
    def scale(self) -> float:
        """The scale parameter that gives this kind of noise its standard deviation."""
        ratios = {"uniform": 3, "laplace": 1 / 2, "student-t": (self.df - 2) / self.df}
        return self.sd * sqrt(ratios.get(self.kind, 1))

    def draw(
        self,
        rng: np.random.Generator | np.random.RandomState,
        shape: tuple[int, ...],
        time_axis: int = -1,
    ) -> np.ndarray:
        """An array of noise, independent along every axis but `time_axis`."""
        match self.kind:
            case "normal":
                values = rng.standard_normal(shape)
            case "uniform":
                values = rng.uniform(-1, 1, shape)
            case "laplace":
                values = rng.laplace(0, 1, shape)
            case "student-t":
                values = rng.standard_t(self.df, shape)
            case "autoregressive":
                values = correlate(rng.standard_normal(shape), self.correlation, time_axis)
        values *= self.scale
        return values

    def log_density(self, scaled: np.ndarray) -> np.ndarray:
        """The log density of each value in units of `scale`, less a constant. White noise only."""
        match self.kind:
            case "uniform":
                return np.where(np.abs(scaled) <= 1, 0, -1e6)
            case "laplace":
                return -np.abs(scaled)
            case "student-t":
                return -(self.df + 1) / 2 * np.log1p(scaled**2 / self.df)
        return -(scaled**2) / 2


def correlate(white: np.ndarray, correlation: float, axis: int = -1) -> np.ndarray:
    """The stationary AR(1) series, of variance 1, that standard normal `white` drives."""
    from scipy.signal import lfilter

    gain = sqrt(1 - correlation**2)
    start = (1 - gain) * white.take([0], axis)  # so that the first point has the full variance
    return lfilter([gain], [1, -correlation], white, axis, zi=start)[0]


def whiten(
    series: np.ndarray, correlation: float, ar_variance: float, white_variance: float
) -> tuple[np.ndarray, float]:
    """Undo Gaussian noise that is AR(1) plus white, along the last axis, by a Kalman filter.

    Returns the innovations, which are independent and standard normal when `series` is such
    noise, and the log determinant of the noise's covariance.
    """
    if ar_variance == 0:
        return series / sqrt(white_variance), series.shape[-1] * log(white_variance)
    innovations = np.moveaxis(series, -1, 0).copy()
    state, uncertainty, log_determinant = np.zeros(series.shape[:-1]), ar_variance, 0.0
    for step in innovations:
        variance = uncertainty + white_variance
        gain = uncertainty / variance
        step -= state
        state = correlation * (state + gain * step)
        step /= sqrt(variance)
        uncertainty = ar_variance + correlation**2 * (uncertainty * (1 - gain) - ar_variance)
        log_determinant += log(variance)
    return np.moveaxis(innovations, 0, -1), log_determinant
