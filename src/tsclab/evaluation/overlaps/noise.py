"""How noisy and how coarsely rounded a series is. Time runs along the last axis; NaN is a gap."""

from math import comb, sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

LAGS = 6
RECURRING = 5
NORMAL_QUARTILE = 0.3186
"""The lower quartile of the size of a standard normal value."""


def centred(series: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deviations from the mean, 0 where `missing`; their root mean square; and their count."""
    count = series.shape[-1] - missing.sum(axis=-1)
    deviations = np.where(missing, 0, series)
    deviations -= (deviations.sum(axis=-1) / count)[..., None]
    deviations *= ~missing
    return deviations, np.sqrt(np.einsum("...t,...t", deviations, deviations) / count), count


def noise_floor(series: np.ndarray) -> np.ndarray:
    """A low estimate of the noise's standard deviation: what no way of predicting explains."""
    return np.fmin.reduce([roughness(series), _least_variation(series), _recurrence(series)])


def roughness(series: np.ndarray) -> np.ndarray:
    """The noise in the calmest quarter of a series, once a level, a line or a curve is removed."""
    least = np.full(series.shape[:-1], np.nan)
    for order in (1, 2, 4):
        if order < series.shape[-1]:
            gain = sqrt(comb(2 * order, order))  # of such differences, on white noise
            least = np.fmin(least, _lower_quartile(np.abs(np.diff(series, order))) / gain)
    return least / NORMAL_QUARTILE


def rounding_step(series: np.ndarray) -> np.ndarray:
    """The least distance between two values of a series that repeats a value, and else 0."""
    apart = np.diff(np.sort(series))
    least = apart.min(axis=-1, where=apart > 0, initial=np.inf)
    return np.where((apart == 0).any(axis=-1) & np.isfinite(least), least, 0)


def _least_variation(series: np.ndarray) -> np.ndarray:
    """The standard deviation of the steadiest mix of neighbouring points: Pisarenko's estimate.

    Such a mix cancels a trend and a tone or two, however fast, and leaves the noise.
    """
    lags = int(np.clip(series.shape[-1] // 4, 1, LAGS))
    level = np.fmax.reduce(series, axis=-1, keepdims=True)
    lagged = sliding_window_view(series - level, series.shape[-1] - lags + 1, axis=-1)
    whole = np.isfinite(lagged).all(axis=-2, keepdims=True)
    count = np.maximum(whole.sum(axis=-1, keepdims=True), 1)
    lagged = np.where(whole, lagged, 0)
    total = lagged.sum(axis=-1, keepdims=True)
    covariance = (lagged @ lagged.mT - total * total.mT / count) / count
    return np.sqrt(np.maximum(np.linalg.eigvalsh(np.nan_to_num(covariance))[..., 0], 0))


def _recurrence(series: np.ndarray) -> np.ndarray:
    """The distance from a few points to those most like them: the noise, where shapes recur."""
    if series.shape[-1] < 3 * RECURRING:
        return np.full(series.shape[:-1], np.nan)
    stretches = sliding_window_view(series, RECURRING, axis=-1)
    stretches = stretches - stretches.mean(axis=-1, keepdims=True)
    squares = np.square(stretches).sum(axis=-1, keepdims=True)
    distances = squares + squares.mT - 2 * stretches @ stretches.mT
    distances[..., *np.diag_indices(distances.shape[-1])] = np.nan
    nearest = np.maximum(np.fmin.reduce(distances, axis=-1), 0)
    return np.sqrt(_lower_quartile(nearest) / (RECURRING - 1))


def _lower_quartile(values: np.ndarray) -> np.ndarray:
    """Many times faster than `np.nanquantile`, which takes one series at a time."""
    rank = np.isfinite(values).sum(axis=-1, keepdims=True) // 4
    return np.take_along_axis(np.sort(values), rank, axis=-1)[..., 0]
